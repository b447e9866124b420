"""One request for a page: who asks, what the store holds now, and how the answer is rendered."""

from collections.abc import Callable, Hashable, Iterable
from functools import cached_property, partial
from typing import Annotated, TypeVar

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse, Response

import platctl
from platctl_web.jobs.queue import Job
from platctl_web.jobs.worker import Work
from platctl_web.shell import downloads
from platctl_web.shell.rendering import TEMPLATES
from platctl_web.shell.visitor import Visitor
from platctl_web.shell.workbench import Workbench

_Answer = TypeVar("_Answer")


class Visit:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.query = request.query_params
        self.workbench: Workbench = request.app.state.workbench
        self.store = self.workbench.store
        self.visitor: Visitor = request.state.visitor
        self._notes: list[str] = []

    @cached_property
    def state(self) -> platctl.StoreState:
        return platctl.store_state(self.store)

    def remembered(self, key: Hashable, compute: Callable[[], _Answer]) -> _Answer:
        """An answer that is kept until anything that answers rest on changes."""
        return self.workbench.remembered(key, compute, self.state)

    def models(self) -> list[platctl.ModelRecord]:
        return self.remembered("models", lambda: platctl.list_models(self.store))

    def model(self) -> platctl.StoredModel:
        """The one that the address names, else the one in use.

        Where several are in use, such as one for each dimension, it is the newest of those. So a
        page that calls this must show which model it is about.
        """
        named = self.query.get("model") or None
        return self.remembered(("model", named), lambda: self._opened({"model": named}))

    def withdrawals(self, model: platctl.ModelRecord) -> list[str]:
        key = "withdrawals", model.id
        return self.remembered(key, lambda: platctl.model_withdrawals(self.store, model.id))

    def _opened(self, wanted: dict[str, object]) -> platctl.StoredModel:
        try:
            return platctl.open_model(self.store, **wanted)  # type: ignore[arg-type]
        except platctl.UsageError as error:
            choice = error.argument or ""
            if error.code != platctl.Code.AMBIGUOUS or not error.candidates or wanted.get(choice):
                raise
            return self._opened(wanted | {choice: error.candidates[0]})

    def start(self, title: str, work: Work, *, brief: bool = False) -> Job:
        return self.workbench.jobs.start(title, work, self.visitor.name, brief=brief)

    def noting(self, messages: Iterable[str]) -> list[str]:
        """The notes that a page shows go into its workbooks too."""
        self._notes += (shown := list(messages))
        return shown

    def page(self, template: str, status: int = 200, **facts: object) -> Response:
        """The page, or with `?download=KEY` or `KEY.xlsx` that table among its facts."""
        render = partial(TEMPLATES.get_template(template).render, visit=self, **facts)
        if not (asked := self.query.get("download")) or status != 200:
            return HTMLResponse(render(), status)
        table = downloads.table_among(facts, key := asked.removesuffix(".xlsx"))
        if asked == key:
            return downloads.as_csv(table.view(self.query))
        render()  # for its notes
        view, url = table.view(self.query), self.request.url
        return downloads.as_workbook(view, self.store, url, facts, self._notes)


async def _visit(request: Request) -> Visit:
    return Visit(request)


Visiting = Annotated[Visit, Depends(_visit)]
