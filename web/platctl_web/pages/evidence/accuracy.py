"""How well a model predicts results that it had not seen, and which results look wrong."""

import polars as pl
from fastapi import APIRouter
from fastapi.responses import Response

import platctl
from platctl_web.pages.evidence import columns, records
from platctl_web.shell import figures
from platctl_web.shell.addresses import address
from platctl_web.shell.tables import Column, Row, Table
from platctl_web.shell.visit import Visiting

routes = APIRouter()


@routes.get("/accuracy")
def accuracy_page(visit: Visiting) -> Response:
    model = visit.model()
    found, verdicts = records.samples_of(visit, model), records.verdicts_on(visit, model.record.id)
    metrics, key = platctl.model_accuracy(visit.store, model), model.record.id
    held_out = found.held_out()
    return visit.page(
        "evidence/accuracy.html",
        model=model,
        found=found,
        verdicts=verdicts,
        trust=records.trust_in(visit, model),
        figures={(row["property"], row["split"]): row for row in metrics.to_dicts()},
        splits=columns.SPLITS,
        is_timed=held_out["time"].drop_nulls().n_unique() > 1,
        grades=_grades(found, verdicts.words.heat, key),
        points=_points(held_out, found.unit, key),
        metrics=_metrics(metrics, verdicts, key),
    )


@routes.get("/accuracy/points")
def accuracy_points(visit: Visiting) -> Response:
    found = records.samples_of(visit, visit.model())
    periods = found.by_period().with_columns(pl.col("time").dt.to_string("%Y-%m-%d %H:%M"))
    return records.chart_points(
        columns.in_words(found.held_out(), "held_out_in"),
        *("time", "held_out_in", "measured", "predicted", "miss"),
        periods=periods.to_dict(as_series=False),
        property=found.property,
        unit=found.unit,
    )


def _grades(found: platctl.ModelSamples, heat: str, model_id: int) -> Table:
    def link(row: Row) -> str | None:
        about = {"model": model_id, "property": found.property, "grade": row["grade"]}
        return address("/samples", **about) if row["grade"] else None

    shown = [
        Column("grade", show=lambda row: row["grade"] or "no grade"),
        Column("samples", "Results", link=link),
        Column("heats", f"{heat.capitalize()}s"),
        columns.term("mae", "Average miss", found.unit, show=lambda r: figures.number(r["mae"], 3)),
        columns.term("bias", "Bias", found.unit, show=lambda row: figures.signed(row["bias"], 2)),
        columns.term("coverage", "In 90% interval", percent=True),
    ]
    return Table("grades", "Errors by grade", found.by_grade(), shown, page_size=12)


def _points(held_out: pl.DataFrame, unit: str | None, model_id: int) -> Table:
    frame = held_out.drop("heat_group", "split", "left_out").sort(
        -pl.col("miss").abs(), "sample_id"
    )
    frame = columns.in_words(frame, "held_out_in")
    shown = [Column("grade"), Column("time"), Column("held_out_in"), *columns.held_out(unit)]
    shown = [*columns.naming(frame, model_id), *columns.filled(frame, shown)]
    return Table("points", "Held-out results, the largest miss first", frame, shown, page_size=15)


def _metrics(metrics: pl.DataFrame, verdicts: platctl.AccuracyVerdicts, model_id: int) -> Table:
    def error(name: str, label: str, hint: str) -> Column:
        return Column(name, label, show=lambda row: figures.number(row[name], 3), hint=hint)

    def link(row: Row) -> str:
        return address("/samples", model=model_id, property=row["property"], split=row["split"])

    terms, words = platctl.TERMS, verdicts.words
    shown = [
        Column("property"),
        Column("unit"),
        Column("split", show=lambda row: columns.SPLITS[row["split"]]),
        Column("samples", "Results", link=link),
        Column("heats", f"{words.heat.capitalize()}s"),
        error("mae", "Model", terms["mae"]),
        error("ridge_mae", "Straight line", terms["ridge"]),
        error("grade_mean_mae", words.mean.capitalize(), terms[words.mean.replace(" ", "_")]),
        error("replicate_mae", "Lab floor", terms["lab_floor"]),
        error("rmse", "RMS error", "the root mean square, which weighs large misses more"),
        error("r2", "R²", terms["r2"]),
        columns.term("coverage", "In 90% interval", percent=True),
    ]
    # Calibration heats sized the intervals, so they cannot test them.
    frame = metrics.with_columns(pl.when(pl.col("split") != "calibration").then("coverage"))
    frame = frame.filter(pl.col("split") != "training")
    return Table(
        "metrics", "Errors on held-out results", frame, columns.filled(frame, shown), page_size=40
    )
