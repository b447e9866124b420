"""A write that takes a moment, unless a load holds the store. It then waits as a job."""

import time

from fastapi.responses import Response

import platctl
from platctl_web.jobs.worker import Work
from platctl_web.shell import forms
from platctl_web.shell.visit import Visit

_PATIENCE_SECONDS = 1


def write_soon(visit: Visit, title: str, work: Work) -> Response:
    """`work` calls its `progress` only while it waits for the store."""
    deadline = time.monotonic() + _PATIENCE_SECONDS

    def impatient(task: str, done: int, total: int | None) -> None:
        if time.monotonic() > deadline:
            raise platctl.Cancelled

    try:
        with platctl.signed_by(visit.visitor.name):
            outcome = work(visit.store, impatient)
    except platctl.Cancelled:
        return forms.follow(visit.start(title, work))
    return forms.go(outcome.address, outcome.notice)
