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
    confidence = form.number("confidence")
    if confidence is None or not 50 <= confidence < 100:
        cause = "The chance must be at least 50% and under 100%."
        raise forms.refusal(cause, "Write it like 90.", "confidence")
    sense, _, goal = (form.text("goal") or "").partition(":")
    require = [f"{name}>={value!r}" for name, value in view.lowest.items()]
    require += [f"{name}<={value!r}" for name, value in view.highest.items()]
    return view.profile.for_optimize | {
        "vary": [_with_range(name, form) for name in names],
        "require": require,
        "constraints": _listed(form, "constraints"),
        "scatter": dict(map(_scatter, _listed(form, "scatter"))),
        "confidence": confidence / 100,
        "maximize": [goal] * (sense == "highest"),
        "minimize": [goal] * (sense == "lowest"),
    }


def _listed(form: Typed, field: str) -> list[str]:
    return [text for part in (form.text(field) or "").split(";") if (text := part.strip())]


def _scatter(text: str) -> tuple[str, float]:
    name, _, size = text.rpartition("=")
    if not name.strip():
        raise forms.refusal(f"“{text}” names no parameter.", "Write it like V=0.005.", "scatter")
    return name.strip(), forms.number(size, "scatter")


def _with_range(name: str, form: Typed) -> str:
    ends = low, high = form.number(f"from.{name}"), form.number(f"to.{name}")
    if low is not None and high is not None and low > high:
        raise forms.refusal(f"{high:g} is below {low:g}.", "Give the lower first.", f"to.{name}")
    texts = ["" if end is None else repr(end) for end in ends]
    return f"{name}={':'.join(texts)}" if any(texts) else name
