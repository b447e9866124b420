"""An operating window: on screen, as its card, and stored for the record."""

from collections.abc import Mapping
from functools import partial
from itertools import zip_longest
from typing import Any

from fastapi import APIRouter
from fastapi.responses import HTMLResponse, Response

import platctl
from platctl_web.jobs.worker import Outcome
from platctl_web.pages.practice import window_tables
from platctl_web.pages.profiler.view import usual_profile
from platctl_web.shell import forms
from platctl_web.shell.addresses import address
from platctl_web.shell.failures import status_of
from platctl_web.shell.receipts import stored_run
from platctl_web.shell.visit import Visit, Visiting

routes = APIRouter()
_PATH = "/practice/window"
_STEEL = "model", "grade", "heat", "sample", "row", "file"


@routes.get(_PATH)
def window_page(visit: Visiting) -> Response:
    page = partial(visit.page, "practice/window.html", levers=_levers(visit), found=None)
    if not visit.state.has_models:
        return page(profile=None)
    page = partial(page, profile=usual_profile(visit))
    if not _levers(visit):
        return page()
    try:
        found = _found(visit)
    except platctl.PlatctlError as fault:
        return page(status_of(fault), fault=fault)
    return page(
        found=found,
        ranges=window_tables.ranges(found),
        record=window_tables.record(found),
        in_profiler=_in_profiler(visit, found),
    )


@routes.get(f"{_PATH}/card.html")
def card_file(visit: Visiting) -> Response:
    saved = {"Content-Disposition": 'attachment; filename="window-card.html"'}
    return HTMLResponse(platctl.window_card(_found(visit)), headers=saved)


@routes.post(_PATH)
def store_window(visit: Visiting) -> Response:
    platctl.WindowRequest(**(asked := _asked(visit)))  # so that a fault shows before the wait
    return forms.follow(visit.start("Storing the window", partial(_store, asked), brief=True))


def confidence_of(percent: str | None) -> float:
    return forms.least_chance(forms.number(percent or "90", "confidence"))


def window_address(
    part: str, asked: Mapping[str, Any], edges: Mapping[str, tuple[float, float]]
) -> str:
    """Of this screen, or a `part` of it, for a window with exactly these edges."""
    lows, highs = zip(*edges.values(), strict=True)
    query = {name: asked.get(name) for name in _STEEL} | {"vary": list(edges)}
    query |= {"from": lows, "to": highs, "require": "; ".join(asked["require"]) or None}
    return address(_PATH + part, **query, confidence=f"{100 * asked['confidence']:g}", as_given=1)


def _levers(visit: Visit) -> list[tuple[str, ...]]:
    """Each chosen parameter, with the ends that were typed beside it."""
    rows = zip_longest(*map(visit.query.getlist, ("vary", "from", "to")), fillvalue="")
    return [row for row in rows if row[0]]


def _asked(visit: Visit) -> dict[str, Any]:
    def listed(field: str) -> list[str]:
        return [text for part in visit.query.get(field, "").split(";") if (text := part.strip())]

    def with_range(name: str, *typed: str) -> str:
        ends = [repr(forms.number(end, "vary")) if end.strip() else "" for end in typed]
        return f"{name}={':'.join(ends)}" if any(ends) else name

    asked: dict[str, Any] = {name: text for name in _STEEL if (text := visit.query.get(name))}
    if "row" in asked:
        asked["row"] = int(forms.number(asked["row"], "row"))
    return asked | {
        "vary": [with_range(*lever) for lever in _levers(visit)],
        "require": listed("require"),
        "constraints": listed("constraints"),
        "scatter": dict(map(forms.scatter, listed("scatter"))),
        "confidence": confidence_of(visit.query.get("confidence")),
        "as_given": "as_given" in visit.query,
    }


def _found(visit: Visit) -> platctl.Window:
    asked = _asked(visit)
    return visit.remembered(
        ("window", repr(asked)), lambda: platctl.window(visit.store, save=False, **asked)
    )


def _in_profiler(visit: Visit, found: platctl.Window) -> str | None:
    """The profiler knows no constraints, and names a sample in its own way."""
    asked = _asked(visit)
    if asked["constraints"] or asked.keys() & {"sample", "row"}:
        return None
    query = {name: asked.get(name) for name in ("grade", "heat")}
    for name, low, high in found.rows["parameter", "low", "high"].rows():
        query[f"window.{name}"] = f"{low!r}:{high!r}"
    for name, limit in found.required.items():
        ends = {f"min.{name}": limit.low, f"max.{name}": limit.high}
        query |= {key: end for key, end in ends.items() if abs(end) < float("inf")}
    least = f"{100 * found.confidence:g}"
    return address("/profiler", model=found.model.id, **query, least=least)


def _store(asked: dict[str, Any], store: platctl.Store, progress: platctl.Progress) -> Outcome:
    receipt = platctl.window(store, **asked, progress=progress).receipt
    return Outcome(f"/runs/{stored_run(receipt)}", "The window is stored.")
