"""Promoting a model, rolling it back and refreshing it."""

from functools import partial

from fastapi import APIRouter
from fastapi.responses import Response

import platctl
from platctl_web.jobs.worker import Outcome
from platctl_web.pages.models import words
from platctl_web.shell import forms
from platctl_web.shell.short_writes import write_soon
from platctl_web.shell.visit import Visiting

routes = APIRouter(prefix="/models/{key}")


@routes.post("/promote")
def promote(visit: Visiting, key: str, form: forms.Form) -> Response:
    record = words.opened(visit, key).record
    work = partial(_promote, record.id, form.text("reason"), visit.visitor.name)
    return write_soon(visit, f"Promoting model {record.id}", work)


@routes.post("/rollback")
def roll_back(visit: Visiting, key: str, form: forms.Form) -> Response:
    """`to` is the model that the page said would come back."""
    record = words.opened(visit, key).record
    if not (back := form.text("to")):
        raise forms.refusal("The model to go back to is missing.", "Open the page afresh.", "to")
    work = partial(_roll_back, record, back, form.text("reason"), visit.visitor.name)
    return write_soon(visit, f"Rolling back model {record.id}", work)


@routes.post("/refresh")
def refresh(visit: Visiting, key: str, form: forms.Form) -> Response:
    record = words.opened(visit, key).record
    work = partial(_refresh, record.id, form.text("name"))
    return forms.follow(visit.start(f"Refreshing model {record.id}", work))


def _promote(
    key: int, reason: str | None, author: str, store: platctl.Store, progress: platctl.Progress
) -> Outcome:
    record = platctl.promote(store, key, reason=reason, author=author, progress=progress)
    return Outcome("/models", f"Model {key} is now in use for {words.steel(record)}.")


def _roll_back(
    leaving: platctl.ModelRecord,
    back: str,
    reason: str | None,
    author: str,
    store: platctl.Store,
    progress: platctl.Progress,
) -> Outcome:
    record = platctl.rollback(
        store,
        leaving.dimension,
        leaving.tested_in,
        grade=leaving.grade,
        to=back,
        reason=reason,
        author=author,
        progress=progress,
    )
    return Outcome("/models", f"Model {record.id} is back in use for {words.steel(leaving)}.")


def _refresh(
    key: int, name: str | None, store: platctl.Store, progress: platctl.Progress
) -> Outcome:
    found = platctl.refresh(store, key, name=name, progress=progress)
    new, made = found.model.record.id, {"warnings": found.notes, "changes": found.changes}
    return Outcome(words.page_of(new), f"Model {key} is refreshed, as model {new}.", made)
