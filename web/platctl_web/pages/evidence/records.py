"""What several pages read about a model, kept between visits."""

from typing import Any

import polars as pl
from fastapi.responses import JSONResponse, Response

import platctl
from platctl_web.shell.visit import Visit

_MOST_POINTS = 20_000


def samples_of(visit: Visit, model: platctl.StoredModel) -> platctl.ModelSamples:
    """With the results of the property that the address names, else of the first."""
    name = visit.query.get("property") or model.predictor.model.properties[0].name
    key = "model samples", model.record.id, name
    return visit.remembered(key, lambda: platctl.model_samples(visit.store, model, name))


def trust_in(visit: Visit, model: platctl.StoredModel) -> dict[str, dict[str, Any]]:
    key = "trust by property", model.record.id
    rows = visit.remembered(key, lambda: platctl.model_trust(visit.store, model).to_dicts())
    return {row["property"]: row for row in rows}


def verdicts_on(visit: Visit, model_id: int) -> platctl.AccuracyVerdicts:
    key = "verdicts on accuracy", model_id
    return visit.remembered(key, lambda: platctl.accuracy_verdicts(visit.store, model_id))


def chart_points(samples: pl.DataFrame, *names: str, **facts: object) -> Response:
    """Samples for a chart, column by column, with what names each of them. They come with those
    that matter most first, and `total` also counts those for which there is no room."""
    keys = "sample_id", "heat", "sample", "source_row", "grade"
    points = (
        samples.head(_MOST_POINTS)
        .select(*keys, *names)
        .with_columns(
            pl.col(pl.Datetime).dt.to_string("%Y-%m-%d %H:%M"), pl.col(pl.Float64).round_sig_figs(7)
        )
    )
    return JSONResponse({"points": points.to_dict(as_series=False), "total": len(samples), **facts})


def cautions_on(visit: Visit, model: platctl.StoredModel, name: str | None) -> list[str]:
    """What the data hid of one property or of any, and how the model differs from a fresh one."""
    verdicts = verdicts_on(visit, model.record.id)
    hidden = (each for each in verdicts if each.kind in ("bounds", "only_passes"))
    return [each.text for each in hidden if name in (None, *each.properties)] + model.notes
