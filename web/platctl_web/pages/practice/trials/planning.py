"""The trials that there are, and the plan of a new one."""

from functools import partial
from itertools import zip_longest
from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response

import platctl
from platctl_web.jobs.worker import Outcome
from platctl_web.pages.practice.trials import tables
from platctl_web.shell import forms
from platctl_web.shell.short_writes import write_soon
from platctl_web.shell.visit import Visit, Visiting

routes = APIRouter()
_LEAST_LINES = 2


@routes.get("/practice/trials")
def trials_page(visit: Visiting) -> Response:
    facts: dict[str, Any] = {"trials": tables.listed(platctl.list_trials(visit.store))}
    facts |= {"plan": None, "choices": None, "refusal": None}
    if not visit.state.has_models:
        return visit.page("practice/trials/list.html", **facts)
    lines = _lines(visit)
    facts["lines"] = lines + [("", "", "")] * max(_LEAST_LINES - len(lines), 1)
    facts["choices"] = visit.remembered(
        "quality choices", lambda: platctl.quality_choices(visit.store)
    )
    facts["model"] = visit.model()
    if lines or visit.query.get("proposal"):
        try:
            asked = _asked(visit)
            facts["plan"] = plan = visit.remembered(
                ("trial", repr(asked)), lambda: platctl.plan_trial(visit.store, save=False, **asked)
            )
            facts |= {"settings": tables.settings(plan), "power": tables.power(plan)}
        except platctl.PlatctlError as refusal:
            facts["refusal"] = refusal
    return visit.page("practice/trials/list.html", **facts)


@routes.post("/practice/trials")
def store_plan(visit: Visiting, form: forms.Form) -> Response:
    """The address is that of the page, and holds the question."""
    asked: dict[str, Any] = _asked(visit) | {"name": form.text("name")}
    platctl.TrialRequest(**asked)  # so that a fault shows before any wait
    return write_soon(visit, f"Planning trial {asked['name']}", partial(_plan, asked))


def _plan(asked: dict[str, Any], store: platctl.Store, progress: platctl.Progress) -> Outcome:
    trial = platctl.plan_trial(store, progress=progress, **asked)
    notice = "The plan is stored, and its order drawn. Assign each heat before it is made."
    return Outcome(tables.page_of(trial.name), notice)


def _lines(visit: Visit) -> list[tuple[str, ...]]:
    """Each chosen parameter, with its two levels as they were typed."""
    typed = (visit.query.getlist(name) for name in ("vary", "low", "high"))
    return [line for line in zip_longest(*typed, fillvalue="") if line[0].strip()]


def _asked(visit: Visit) -> dict[str, Any]:
    query = visit.query
    given = {name: text for name in query if (text := query[name].strip())}
    asked: dict[str, Any] = {
        name: given[name] for name in ("heats", "proposal", "rank", "model") if name in given
    }
    asked["properties"] = [name for name in query.getlist("property") if name]
    asked["require"] = [
        text for part in given.get("require", "").split(";") if (text := part.strip())
    ]
    if "confidence" in given:
        if not 50 <= (confidence := forms.number(given["confidence"], "confidence")) < 100:
            cause = "The chance must be at least 50% and under 100%."
            raise forms.refusal(cause, "Write it like 80.", "confidence")
        asked["confidence"] = confidence / 100
    if "proposal" in given:
        return asked
    vary = []
    for name, *ends in _lines(visit):
        low, high = (repr(forms.number(end, "vary")) if end.strip() else "" for end in ends)
        vary.append(f"{name}={low}:{high}" if low or high else name)
    steel = {"heat": given["heat"]} if "heat" in given else {"grade": given.get("grade")}
    return asked | steel | {"vary": vary, "model": visit.model().record.id}
