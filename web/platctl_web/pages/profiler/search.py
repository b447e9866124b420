"""The search for an aim, as the worker process does it."""

from dataclasses import dataclass
from typing import Any

import platctl
from platctl_web.jobs.worker import Outcome


@dataclass(frozen=True)
class Searched:
    view: str  # the profiler's query when it was asked
    typed: dict[str, list[str]]  # the form's fields
    state: platctl.StoreState  # as it was searched
    found: "platctl.Proposals | None"
    obstacle: tuple[str, str] | None = None  # a cause and a remedy, where no aim will do


def search(
    arguments: dict[str, Any],
    view: str,
    typed: dict[str, list[str]],
    store: platctl.Store,
    progress: platctl.Progress,
) -> Outcome:
    asked = view, typed, platctl.store_state(store)
    try:
        searched = Searched(*asked, platctl.optimize(store, progress=progress, **arguments))
    except platctl.InfeasibleError as error:
        searched = Searched(*asked, None, (error.cause, error.remedy))
    return Outcome(f"/profiler?{view}", result=searched)
