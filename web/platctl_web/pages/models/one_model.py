"""One model: what it is for, whether to trust it, and what it learned from."""

from typing import Any

import polars as pl
from fastapi import APIRouter
from fastapi.responses import Response

import platctl
from platctl_web.pages.models import tables, words
from platctl_web.pages.models.listing import appointments, history
from platctl_web.shell.visit import Visiting

routes = APIRouter()


@routes.get("/models/{key}")
def model_page(visit: Visiting, key: str) -> Response:
    model, overview = words.opened(visit, key), words.overview(visit)
    record = model.record
    trust, verdicts, accuracy = visit.workbench.remembered(
        ("model's evidence", record.id, record.digest), lambda: _evidence(visit.store, model)
    )
    made: Any = visit.workbench.jobs.result_at(words.page_of(record.id)) or {}
    steel = overview.steel_of(record)
    return visit.page(
        "models/model.html",
        words=words,
        model=model,
        record=record,
        steel=steel,
        rivals=[
            each
            for each in reversed(visit.models())
            if (each.dimension, each.condition) == (record.dimension, record.condition)
            and each.id != record.id
        ],
        appointments=appointments(history(visit)),
        warnings=made.get("warnings", []),
        changes=tables.refresh_changes(made["changes"]) if "changes" in made else None,
        properties=trust.join(
            accuracy, ["property", "split"], "left", maintain_order="left"
        ).to_dicts(),
        verdicts=verdicts,
        errors=tables.errors(accuracy, verdicts),
        inputs=tables.inputs(model),
        grades=tables.grade_offsets(model),
        level=tables.level(model),
    )


@routes.get("/models/{key}/dataset")
def dataset_part(visit: Visiting, key: str) -> Response:
    record = words.opened(visit, key).record
    dataset = words.dataset(visit, record)
    return visit.page(
        "models/dataset.html",
        record=record,
        dataset=dataset,
        funnel=tables.funnel(dataset),
        left_out=tables.left_out(dataset),
        blanked=tables.blanked(dataset),
    )


def _evidence(
    store: platctl.Store, model: platctl.StoredModel
) -> tuple[pl.DataFrame, platctl.AccuracyVerdicts, pl.DataFrame]:
    """It rests on the model's frozen samples, and so never changes."""
    return (
        platctl.model_trust(store, model),
        platctl.accuracy_verdicts(store, model),
        platctl.model_accuracy(store, model),
    )
