"""The demo plant, on one click."""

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
    if visit.state.has_loads and not visit.state.simulated:
        cause = "This store holds real data, which simulated data must not join."
        raise forms.refusal(cause, "", "store")
    return forms.follow(visit.start("Setting up the demo plant", _set_up))


def _set_up(store: platctl.Store, progress: platctl.Progress) -> Outcome:
    progress("Simulating the plant", 0, None)
    with TemporaryDirectory(prefix="platctl-demo-") as folder:
        plant = platctl.write_demo_plant(folder)
        platctl.ingest_mapping(store, plant.mapping, progress=progress)
        platctl.load_specs(store, plant.specs, progress)
    platctl.train(store, platctl.Request(dimension=140), progress=progress)
    return Outcome("/", "The demo plant is ready, with a model for its 140 mm billets.")
