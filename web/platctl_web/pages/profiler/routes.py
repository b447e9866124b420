"""The profiler's page, and what its script asks for. Only a search for aims stores anything."""

from fastapi import APIRouter
from fastapi.responses import Response
from pydantic_core import to_json

import platctl
from platctl_web.pages.profiler import aims, proposals, replies, window
from platctl_web.pages.profiler.differences import differences
from platctl_web.pages.profiler.view import View, usual_profile
from platctl_web.shell.failures import status_of
from platctl_web.shell.visit import Visiting

routes = APIRouter()
routes.include_router(aims.routes)
routes.include_router(proposals.routes)
routes.include_router(window.routes)


@routes.get("/profiler")
def profiler(visit: Visiting) -> Response:
    try:
        view = View(visit, visit.query, lenient=True)
    except platctl.PlatctlError as error:
        usual = usual_profile(visit)
        return visit.page("profiler/no_start.html", status_of(error), profile=usual, fault=error)
    searched, state = proposals.searched_for(visit), replies.state(view)
    return visit.page(
        "profiler/page.html",
        view=view,
        profile=view.profile,
        inputs=view.profile.inputs(view.property),
        typed=searched.typed if searched else {},
        opening={
            "state": state,
            "layout": replies.layout(visit, view),
            "proposal": proposals.shown_proposal(visit, view.profile),
        },
    )


@routes.get("/profiler/layout")
def layout(visit: Visiting) -> Response:
    return _json(replies.layout(visit, View(visit, visit.query)))


@routes.get("/profiler/move")
def move(visit: Visiting) -> Response:
    view = View(visit, visit.query)
    points = replies.POINTS_IN_A_DRAG if "dragging" in visit.query else replies.POINTS
    found = replies.figures(view.profile.at(view.changes), view.ranges(), points)
    return _json(found | {"edition": replies.edition(visit)})


@routes.get("/profiler/curves")
def exact_curves(visit: Visiting) -> Response:
    view = View(visit, visit.query)
    curves = view.profile.at(view.changes).curves(view.ranges(), replies.POINTS)
    return _json({"curves": [*map(replies.arrays, curves)], "edition": replies.edition(visit)})


@routes.get("/profiler/map")
def map_of_two(visit: Visiting) -> Response:
    view = View(visit, visit.query)
    found = replies.arrays(view.profile.at(view.changes).map(ranges := view.ranges()))
    samples, in_grade = view.profile.samples([*ranges])
    dots = {"own": samples[in_grade].tolist(), "others": samples[~in_grade].tolist()}
    return _json(found | dots)


@routes.get("/profiler/differences")
def what_differs(visit: Visiting) -> Response:
    return visit.page("profiler/differences.html", table=differences(View(visit, visit.query)))


def _json(reply: object) -> Response:
    """Far quicker than the standard library for many numbers. One that is not finite is null."""
    return Response(to_json(reply, inf_nan_mode="null"), media_type="application/json")
