"""One trial: its run sheet, the assignment of its heats, and what they showed."""

import re
from functools import partial
from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response

import platctl
from platctl_web.jobs.worker import Outcome
from platctl_web.pages.practice.trials import tables
from platctl_web.shell import forms, wording
from platctl_web.shell.short_writes import write_soon
from platctl_web.shell.visit import Visiting

routes = APIRouter(prefix="/practice/trials")


@routes.get("/trial")
def trial_page(visit: Visiting, name: str) -> Response:
    trial = platctl.show_trial(visit.store, name)
    facts: dict[str, Any] = {"trial": trial, "found": None, "waiting": None}
    if "tested" in trial.heats["state"]:
        try:
            facts["found"] = found = platctl.analyse_trial(visit.store, name, save=False)
            facts |= {"effects": tables.effects(found), "landed": tables.landed(found)}
        except platctl.PlatctlError as error:
            if error.code != platctl.Code.NOT_ENOUGH_DATA:
                raise
            facts["waiting"] = error
    return visit.page(
        "practice/trials/trial.html",
        **facts,
        runs=tables.runs(trial),
        power=tables.power(trial),
        withdrawn=tables.withdrawn(trial),
    )


@routes.get("/sheet")
def sheet_page(visit: Visiting, name: str) -> Response:
    return visit.page("practice/trials/sheet.html", trial=platctl.show_trial(visit.store, name))


@routes.post("/assign")
def assign(visit: Visiting, name: str, form: forms.Form) -> Response:
    heats = [
        heat for part in re.split(r"[;,\t\n]", form.text("heats") or "") if (heat := part.strip())
    ]
    asked = {"heats": heats, "run": form.text("run"), "author": visit.visitor.name}
    work = partial(_changed, "assign_trial", name, asked)
    return write_soon(visit, f"Assigning heats to trial {name}", work)


@routes.post("/withdraw")
def withdraw(visit: Visiting, name: str, form: forms.Form) -> Response:
    asked = {key: form.text(key) or "" for key in ("heat", "reason")}
    work = partial(_changed, "withdraw_trial_heat", name, asked | {"author": visit.visitor.name})
    return write_soon(visit, f"Withdrawing a heat from trial {name}", work)


@routes.post("/analyse")
def analyse(visit: Visiting, name: str) -> Response:
    return write_soon(visit, f"Analysing trial {name}", partial(_analyse, name))


def _changed(
    function: str,
    name: str,
    asked: dict[str, Any],
    store: platctl.Store,
    progress: platctl.Progress,
) -> Outcome:
    trial = getattr(platctl, function)(store, name, progress=progress, **asked)
    return Outcome(tables.page_of(trial.name), wording.plain(" ".join(trial.notes)))


def _analyse(name: str, store: platctl.Store, progress: platctl.Progress) -> Outcome:
    found = platctl.analyse_trial(store, name, progress=progress)
    if failure := found.receipt.failure:
        raise platctl.PlatctlError(failure, code=platctl.Code.STORE_FAILED)
    notice = "The verdicts are stored. Influences and proposals now follow them."
    return Outcome(tables.page_of(found.trial.name), notice)
