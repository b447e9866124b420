"""Asking for the cheapest aim."""

from functools import partial
from typing import Any

from fastapi import APIRouter
from fastapi.responses import JSONResponse, Response

import platctl
from platctl_web.pages.profiler.search import search
from platctl_web.pages.profiler.view import View
from platctl_web.shell import forms
from platctl_web.shell.forms import Form, Typed
from platctl_web.shell.visit import Visiting

routes = APIRouter()


@routes.post("/profiler/aims")
def ask_for_aims(visit: Visiting, form: Form) -> Response:
    """The address is the profiler's own, and gives the steel and the limits."""
    view = View(visit, visit.query)
    arguments = _arguments(view, form)
    platctl.OptimizeRequest(**arguments)  # so that a fault shows before the wait
    typed = {name: form.texts(name) for name in form.fields}
    work = partial(search, arguments, str(visit.query), typed)
    job = visit.start(f"Searching aims for {view.profile.label}", work, brief=True)
    return JSONResponse({"job": job.address, "aim": job.id}, 202)


def _arguments(view: View, form: Typed) -> dict[str, Any]:
    if not (names := form.texts("vary")):
        raise forms.refusal("Nothing may vary.", "Tick at least one parameter.", "vary")
    confidence = forms.least_chance(form.number("confidence"))
    sense, _, goal = (form.text("goal") or "").partition(":")
    return view.profile.for_optimize | {
        "vary": [_with_range(name, form) for name in names],
        "require": view.require,
        "constraints": _listed(form, "constraints"),
        "scatter": dict(map(forms.scatter, _listed(form, "scatter"))),
        "confidence": confidence,
        "maximize": [goal] * (sense == "highest"),
        "minimize": [goal] * (sense == "lowest"),
    }


def _listed(form: Typed, field: str) -> list[str]:
    return [text for part in (form.text(field) or "").split(";") if (text := part.strip())]


def _with_range(name: str, form: Typed) -> str:
    ends = low, high = form.number(f"from.{name}"), form.number(f"to.{name}")
    if low is not None and high is not None and low > high:
        raise forms.refusal(f"{high:g} is below {low:g}.", "Give the lower first.", f"to.{name}")
    texts = ["" if end is None else repr(end) for end in ends]
    return f"{name}={':'.join(texts)}" if any(texts) else name
