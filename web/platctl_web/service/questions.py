"""The questions that are posted. Each answer is stored, as on the command line."""

from collections.abc import Callable
from typing import Any, TypeVar, get_type_hints

from fastapi import APIRouter, Request, Response

import platctl
from platctl_web.service import answers
from platctl_web.service.answers import Model, Rows, Stored, Table, rows
from platctl_web.service.asking import check_row_count, in_lane, json_object, unknown_key, unpacked
from platctl_web.service.bodies import BODIES
from platctl_web.shell.forms import refusal

routes = APIRouter(tags=["Questions"])
Asked = dict[str, Any]
_Question = TypeVar("_Question", bound=Callable[[platctl.Store, Asked], object])


class Explanation(Table, Stored):
    """`failed` has each property that is beyond a limit, with the end that it fails."""

    failed: dict[str, str]
    model: Model


class Proposals(Table, Stored):
    """The best is first. `nearest` are real heats like it."""

    varied: Rows
    nearest: Rows
    limits: str
    start: str
    model: Model


class Trim(Table, Stored):
    """`rows` have every addition, with 0 kg for one that is not needed. The chances are null
    where no model judged the properties."""

    headline: str
    grade: str | None
    cost: float
    present_chance: float | None
    chance: float | None
    extrapolation: bool
    analysis: Rows
    properties: Rows
    model: Model | None


class Sweep(Table, Stored):
    """`rows` are the curves' points, and `bases` the inputs that each curve starts from."""

    bases: Rows
    remarks: list[str]
    model: Model


def _posted(path: str, summary: str, lane: str = "analyses") -> Callable[[_Question], _Question]:
    def add(question: _Question) -> _Question:
        async def route(request: Request) -> Response:
            body, store = await request.body(), request.app.state.workbench.store
            for name in request.query_params:
                raise unknown_key(f"?{name}", BODIES[path].keys)

            def work() -> Response:
                asked = BODIES[path].arguments(json_object(unpacked(request, body)))
                return answers.reply(question(store, asked))

            return await in_lane(request, lane, work)

        shape = answers.shaped(get_type_hints(question)["return"])
        routes.post(f"/{path}", name=question.__name__, summary=summary, responses=shape)(route)
        return question

    return add


@_posted("predict", "Predict rows, or a stored heat", "predictions")
def predict(store: platctl.Store, asked: Asked) -> answers.Predictions:
    if ("rows" in asked) == ("heat" in asked):
        remedy = 'Give either "rows", like [{"C": 0.51}], or a stored "heat".'
        raise refusal("It is not clear what to predict.", remedy, "rows")
    if isinstance(asked.get("rows"), list):
        check_row_count(len(asked["rows"]))
    if "units" in asked:
        if "heat" in asked:
            raise refusal("A stored heat has its own units.", 'Leave out "units".', "units")
        asked["reading"] = platctl.ReadOptions(units=asked.pop("units"))
    return answers.predictions(platctl.predict(store, **asked))


@_posted("explain", "Split a heat's gap from the typical heat among the parameters")
def explain(store: platctl.Store, asked: Asked) -> Explanation:
    found = platctl.explain(store, since=None, **asked)
    return {
        "rows": rows(found.rows),
        **answers.stored(found.receipt, found.notes),
        "failed": found.failed,
        "model": answers.model(found.model),
    }


@_posted("optimize", "Find the cheapest, or best, settings that meet every limit")
def optimize(store: platctl.Store, asked: Asked) -> Proposals:
    found = platctl.optimize(store, **asked)
    return {
        "rows": rows(found.rows),
        **answers.stored(found.receipt, found.notes),
        "varied": rows(found.varied),
        "nearest": rows(found.nearest),
        "limits": found.limits,
        "start": found.start,
        "model": answers.model(found.model),
    }


@_posted("trim", "Find the cheapest ladle additions that bring a heat within its limits", "trims")
def trim(store: platctl.Store, asked: Asked) -> Trim:
    found = platctl.trim(store, **asked)
    return {
        "rows": rows(found.rows),
        **answers.stored(found.receipt, found.notes),
        "headline": found.headline,
        "grade": found.grade,
        "cost": found.cost,
        "present_chance": found.present_chance,
        "chance": found.chance,
        "extrapolation": found.extrapolation,
        "analysis": rows(found.analysis),
        "properties": rows(found.properties),
        "model": answers.model(found.model) if found.model else None,
    }


@_posted("sweep", "Follow a property along one input")
def sweep(store: platctl.Store, asked: Asked) -> Sweep:
    return _swept(store, platctl.sweep(store, **asked))


@_posted("sweep/map", "Map a property over two inputs")
def sweep_map(store: platctl.Store, asked: Asked) -> Sweep:
    return _swept(store, platctl.sweep_map(store, **asked))


@_posted("sweep/line", "Follow a property from one stored heat to another")
def sweep_line(store: platctl.Store, asked: Asked) -> Sweep:
    return _swept(store, platctl.sweep_line(store, **asked))


@_posted("compare", "Compare two models on the heats that neither learned from")
def compare(store: platctl.Store, asked: Asked) -> Table:
    return {"rows": rows(platctl.compare(store, **asked))}


def _swept(store: platctl.Store, found: "platctl.Sweep") -> Sweep:
    try:
        receipt = platctl.Receipt((platctl.save_sweep(store, None, found),))
    except platctl.PlatctlError as error:
        if error.code not in (platctl.Code.STORE_BUSY, platctl.Code.STORE_FAILED):
            raise
        receipt = platctl.Receipt(failure=str(error))
    return {
        "rows": rows(found.curves),
        **answers.stored(receipt, found.notes),
        "bases": rows(found.bases),
        "remarks": answers.worded(found.remarks),
        "model": answers.model(found.model),
    }
