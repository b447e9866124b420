"""A write that takes a moment, unless a load holds the store. It then waits as a job."""

import time

from fastapi.responses import Response

import platctl
from platctl_web.jobs.worker import Work
from platctl_web.shell import forms
from platctl_web.shell.visit import Visit

_PATIENCE_SECONDS = 1


def write_soon(visit: Visit, title: str, work: Work, *, stay: bool = False) -> Response:
    """`work` calls its `progress` only while it waits for the store.

    With `stay`, a write that did not have to wait leaves the browser on its page.
    """
    deadline = time.monotonic() + _PATIENCE_SECONDS

    def impatient(task: str, done: int, total: int | None) -> None:
        if time.monotonic() > deadline:
            raise platctl.Cancelled

    try:
        with platctl.signed_by(visit.visitor.name):
            outcome = work(visit.store, impatient)
    except platctl.Cancelled:
        return forms.follow(visit.start(title, work))
    return forms.go("#" if stay else outcome.address, outcome.notice)
