"""The figures of the window whose edges are dragged, and the widest one. Neither is stored."""

from typing import Any

from fastapi import APIRouter

import platctl
from platctl_web.pages.practice.window import confidence_of, window_address
from platctl_web.pages.profiler.view import View
from platctl_web.shell import wording
from platctl_web.shell.visit import Visit, Visiting

routes = APIRouter(prefix="/profiler/window")


@routes.get("")
def figures(visit: Visiting) -> dict[str, Any]:
    view = View(visit, visit.query)
    asked = _asked(visit, view)
    steel = visit.remembered(
        ("window steel", repr(asked)),
        lambda: platctl.open_window(visit.store, platctl.WindowRequest(**asked)),
    )
    found = steel.at(view.window)
    return {
        "chance": found.chance,
        "meanChance": found.mean_chance,
        "past": found.record.filter(among="all", place="inside")["share"].item(),
        "shortfalls": [wording.plain(text) for text in found.shortfalls],
        "details": window_address("", asked, view.window),
        "card": window_address("/card.html", asked, view.window),
    }


@routes.get("/widest")
def widest(visit: Visiting) -> dict[str, Any]:
    asked = _asked(visit, View(visit, visit.query))
    found = visit.remembered(
        ("window", repr(asked)), lambda: platctl.window(visit.store, save=False, **asked)
    )
    return {
        "edges": [(name, ends) for name, *ends in found.rows["parameter", "low", "high"].rows()]
    }


def _asked(visit: Visit, view: View) -> dict[str, Any]:
    confidence = confidence_of(visit.query.get("least"))
    own = {"vary": list(view.window), "require": view.require, "confidence": confidence}
    return view.profile.for_optimize | own
