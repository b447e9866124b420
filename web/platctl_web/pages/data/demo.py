"""The demo plant: setting it up on one click, and removing it again."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi import APIRouter
from fastapi.responses import Response

import platctl
from platctl_web.jobs.worker import Outcome
from platctl_web.shell import forms
from platctl_web.shell.visit import Visiting

routes = APIRouter(prefix="/demo")


@routes.post("")
def start_demo(visit: Visiting) -> Response:
    if visit.state.simulated:
        return forms.go("/", "The demo plant is set up already.")
    _refuse_real(visit.state)
    work = partial(_set_up, visit.workbench.folder)
    return forms.follow(visit.start("Setting up the demo plant", work))


@routes.post("/remove")
def remove_demo(visit: Visiting) -> Response:
    return forms.follow(visit.start("Removing the demo plant", _remove))


def _refuse_real(state: platctl.StoreState) -> None:
    if state.has_loads and not state.simulated:
        cause = "This store holds real data, which simulated data must not join."
        raise forms.refusal(cause, "", "store")
    if state.specs and not state.has_loads:
        cause = "This store holds limits or prices, which the demo's would join."
        raise forms.refusal(cause, "Serve another store for the demo.", "store")


def _set_up(scratch: Path, store: platctl.Store, progress: platctl.Progress) -> Outcome:
    """If it is cancelled or fails, the store is empty again."""
    progress("Simulating the plant", 0, None)
    with TemporaryDirectory(dir=scratch) as folder:
        plant = platctl.write_demo_plant(folder)
        # The job may have waited behind a load, or behind another demo.
        if (state := platctl.store_state(store)).simulated:
            return Outcome("/", "The demo plant is set up already.")
        _refuse_real(state)
        try:
            platctl.ingest_mapping(store, plant.mapping, progress=progress)
            platctl.load_specs(store, plant.specs, progress)
            platctl.train(store, platctl.Request(dimension=140), progress=progress)
        except Exception:
            with suppress(platctl.PlatctlError):
                platctl.remove_demo_plant(store)
            raise
    return Outcome("/", "The demo plant is ready, with a model for its 140 mm billets.")


def _remove(store: platctl.Store, progress: platctl.Progress) -> Outcome:
    platctl.remove_demo_plant(store, progress=progress)
    return Outcome("/data", "The demo plant is removed. The store is ready for your own data.")
