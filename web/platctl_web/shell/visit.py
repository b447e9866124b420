"""One request for a page: who asks, what the store holds now, and how the answer is rendered."""

from collections.abc import Callable, Hashable, Iterator
from functools import cached_property
from typing import Annotated, TypeVar

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse, Response

import platctl
from platctl_web.jobs.queue import Job
from platctl_web.jobs.worker import Work
from platctl_web.shell.forms import refusal
from platctl_web.shell.rendering import TEMPLATES
from platctl_web.shell.tables import Table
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

    @cached_property
    def state(self) -> platctl.StoreState:
        return platctl.store_state(self.store)

    def remembered(self, key: Hashable, compute: Callable[[], _Answer]) -> _Answer:
        """An answer that is kept until a load, a model, a limit or an exclusion changes."""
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

    def page(self, template: str, status: int = 200, **facts: object) -> Response:
        """The page, or with `?download=KEY` that one of the tables among its facts."""
        if (key := self.query.get("download")) and status == 200:
            for table in _tables(list(facts.values())):
                if table.key == key:
                    named = {"Content-Disposition": f'attachment; filename="{table.key}.csv"'}
                    return Response(table.view(self.query).csv(), 200, named, "text/csv")
            raise refusal(f"This page has no table “{key}”.", "Open it afresh.", "download")
        return HTMLResponse(TEMPLATES.get_template(template).render(visit=self, **facts), status)


def _tables(fact: object) -> Iterator[Table]:
    if isinstance(fact, Table):
        yield fact
    elif isinstance(fact, list | tuple | dict):
        for each in fact.values() if isinstance(fact, dict) else fact:
            yield from _tables(each)


async def _visit(request: Request) -> Visit:
    return Visit(request)


Visiting = Annotated[Visit, Depends(_visit)]
