"""What a program can get. Nothing here stores anything."""

from dataclasses import asdict
from itertools import islice
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Request, Response
from typing_extensions import TypedDict

import platctl
from platctl_web.service import answers
from platctl_web.service.answers import Model, ModelTable, Rows, Table, reply, rows, shaped, worded
from platctl_web.service.asking import MOST_ROWS, unknown_key
from platctl_web.shell.visit import Visiting

IN_USE = "default"
Chosen = Annotated[str | None, Query(description="An ID or a name. By default, the one in use.")]
Size = Annotated[float | None, Query(description="In mm, where there are models for several.")]
Condition = Annotated[str | None, Query(description="Where there are models for several.")]


async def _only_known_arguments(request: Request) -> None:
    """A misspelled one would get the answer to another question."""
    known = [field.alias for field in request.scope["route"].dependant.query_params]
    for name in request.query_params:
        if name not in known:
            raise unknown_key(name, known, "argument")


routes = APIRouter(tags=["Records"], dependencies=[Depends(_only_known_arguments)])


class Status(TypedDict):
    """`coverage` has a row for each process step, and `sources` for each source's newest load."""

    heats: int
    billets: int
    samples: int
    simulated: bool
    coverage: Rows
    sources: Rows
    orphans: Rows


class Load(TypedDict):
    id: int | None
    source: str
    counts: dict[str, int]
    notes: list[str]
    rejections: Rows
    corrections: Rows


class Models(TypedDict):
    rows: list[Model]


class ModelDetails(TypedDict):
    """`inputs` have their units and training ranges. `trust` says whether to rely on the model."""

    model: Model
    inputs: Rows
    properties: Rows
    grades: Rows
    accuracy: Rows
    trust: Rows
    notes: list[str]


class Drift(ModelTable):
    verdict: Literal["alarm", "not_judged", "no_drift"]
    findings: list[str]
    heats: int
    inputs: Rows


class Queried(Table):
    """`complete` is false where the query has more rows than the limit."""

    complete: bool


@routes.get("/status", summary="What the store holds", responses=shaped(Status))
def status(visit: Visiting) -> Response:
    found = visit.remembered("api status", lambda: platctl.store_status(visit.store))
    counts = {name: getattr(found, name) for name in ("heats", "billets", "samples", "simulated")}
    tables = {name: rows(getattr(found, name)) for name in ("coverage", "sources", "orphans")}
    return reply(counts | tables)


@routes.get("/loads", summary="Every load, oldest first", responses=shaped(Table))
def loads(visit: Visiting) -> Response:
    return reply(Table(rows=rows(platctl.list_loads(visit.store))))


@routes.get("/loads/{load_id}", summary="A load, with its rejected cells", responses=shaped(Load))
def load(visit: Visiting, load_id: int) -> Response:
    found = platctl.show_load(visit.store, load_id, MOST_ROWS)
    about = {"id": found.id, "source": found.source, "counts": asdict(found.counts)}
    tables = {"rejections": rows(found.rejections), "corrections": rows(found.corrections)}
    return reply(about | {"notes": worded(found.notes)} | tables)


@routes.get("/specs", summary="Limits, prices and formulas", responses=shaped(Table))
def specs(visit: Visiting, version: int | None = None) -> Response:
    return reply(Table(rows=rows(platctl.list_specs(visit.store, version))))


@routes.get("/models", summary="Every model, oldest first", responses=shaped(Models))
def models(visit: Visiting) -> Response:
    return reply(Models(rows=[answers.model(record) for record in visit.models()]))


@routes.get("/models/{model}", summary="Its inputs and accuracy", responses=shaped(ModelDetails))
def model(
    visit: Visiting, model: str, dimension: Size = None, condition: Condition = None
) -> Response:
    """`model` is an ID, a name, or `default` for the one in use."""
    store = visit.store
    opened = platctl.open_model(store, None if model == IN_USE else model, dimension, condition)
    verdicts = platctl.accuracy_verdicts(store, opened)
    details = ModelDetails(
        model=answers.model(opened.record),
        inputs=rows(opened.inputs()),
        properties=[
            {"property": v.name, "unit": v.unit} for v in opened.predictor.model.properties
        ],
        grades=rows(opened.grades()),
        accuracy=rows(platctl.model_accuracy(store, opened)),
        trust=rows(platctl.model_trust(store, opened)),
        notes=worded([*opened.notes, verdicts.basis.text, *(each.text for each in verdicts)]),
    )
    return reply(details)


@routes.get("/history", summary="Registrations, promotions and rollbacks", responses=shaped(Table))
def history(visit: Visiting) -> Response:
    return reply(Table(rows=rows(platctl.model_history(visit.store))))


@routes.get("/influences", summary="The newest stored ranking", responses=shaped(ModelTable))
def influences(
    visit: Visiting,
    method: Literal["swing", "sobol", "observed", "failures"] = "swing",
    model: Chosen = None,
    dimension: Size = None,
    condition: Condition = None,
) -> Response:
    """Training stores the swings. Another method has no rows until somebody has run it."""
    opened = platctl.open_model(visit.store, model, dimension, condition)
    warnings = [v.text for v in platctl.accuracy_verdicts(visit.store, opened) if v.is_warning]
    found, notes = platctl.ranking(visit.store, opened, method), [*opened.notes, *warnings]
    return reply(
        ModelTable(rows=rows(found), model=answers.model(opened.record), notes=worded(notes))
    )


@routes.get("/pending", summary="Heats that await the lab", responses=shaped(answers.Predictions))
def pending(
    visit: Visiting,
    require: Annotated[list[str] | None, Query(description='Limits like "Rm>=1100".')] = None,
    level: float = 0.9,
    model: Chosen = None,
    dimension: Size = None,
    condition: Condition = None,
) -> Response:
    """The riskiest is first."""
    asked: dict[str, Any] = {"model": model, "dimension": dimension, "condition": condition}
    asked |= {"require": tuple(require or ()), "level": level, "save": False}
    key = "api pending", *asked.values()
    found = visit.remembered(key, lambda: platctl.predict_pending(visit.store, **asked))
    return reply(answers.predictions(found))


@routes.get("/drift", summary="How a model fares on later heats", responses=shaped(Drift))
def drift(
    visit: Visiting, model: Chosen = None, dimension: Size = None, condition: Condition = None
) -> Response:
    opened = platctl.open_model(visit.store, model, dimension, condition)
    key = "api drift", opened.record.id
    found = visit.remembered(key, lambda: platctl.drift(visit.store, opened, save=False))
    checked = Drift(
        rows=rows(found.results),
        verdict=found.verdict,
        findings=worded(found.findings),
        heats=found.heats,
        inputs=rows(found.inputs),
        model=answers.model(found.model),
        notes=worded(found.notes),
    )
    return reply(checked)


@routes.get("/queries", summary="The named queries", responses=shaped(Table))
def queries() -> Response:
    named = platctl.named_queries().items()
    return reply(Table(rows=[{"name": name, "question": question} for name, question in named]))


@routes.get("/queries/{name}", summary="Run a named query", responses=shaped(Queried))
def query(visit: Visiting, name: str) -> Response:
    if name not in (known := platctl.named_queries()):  # or SQL could pass for a name
        cause, remedy = f"There is no query named {name}.", "/api/queries lists them."
        raise platctl.PlatctlError(cause, remedy, code=platctl.Code.UNKNOWN_NAME, candidates=known)
    with platctl.run_query(visit.store, name) as answer:
        found = [dict(zip(answer.columns, r, strict=True)) for r in islice(answer.rows, MOST_ROWS)]
        return reply(Queried(rows=found, complete=next(answer.rows, None) is None))
