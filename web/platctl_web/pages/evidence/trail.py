"""One sample or heat: every stored value, with the load and the row that it came from."""

from collections.abc import Callable
from typing import Annotated

import polars as pl
from fastapi import APIRouter, Query
from fastapi.responses import Response

import platctl
from platctl_web.pages.evidence import columns
from platctl_web.shell.addresses import address
from platctl_web.shell.forms import refusal
from platctl_web.shell.tables import Column, Row, Table
from platctl_web.shell.visit import Visiting

routes = APIRouter()
_ALL_AT_ONCE = 200


@routes.get("/sample")
def sample_page(
    visit: Visiting, key: Annotated[int | None, Query(alias="id")] = None, heat: str | None = None
) -> Response:
    if (key is None) == (heat is None):
        remedy = "Open one from a model's samples, or from the list of heats."
        raise refusal("This address must name either a sample or a heat.", remedy, "id")
    trail = platctl.value_trail(visit.store, sample_id=key, heat=heat)
    model_id = visit.model().record.id if visit.query.get("model") else None
    is_result = pl.col("kind") == "property"
    values = trail.values.filter(~is_result).sort(pl.col("kind") == "detail", maintain_order=True)
    return visit.page(
        "evidence/sample.html",
        trail=trail,
        key=key,
        sample=next(trail.samples.iter_rows(named=True), None) if heat is None else None,
        model_id=model_id,
        results=_results(trail, model_id, key is None, may_decide=visit.visitor.may_write),
        values=_values(values, of_heat=key is None),
        corrections=_corrections(trail.corrections),
    )


def _results(trail: platctl.Trail, model_id: int | None, of_heat: bool, may_decide: bool) -> Table:
    decided = trail.exclusions.select(
        "sample_id", "property", excluded_because=pl.format("{} ({})", "reason", "author")
    )
    frame = (
        trail.values.filter(kind="property")
        .drop("kind", "step", "level", "text_value")
        .rename({"name": "property"})
        .join(trail.samples["sample_id", "heat", "void"], "sample_id")
        .join(decided, ["sample_id", "property"], "left")
        .with_columns(excluded=pl.col("excluded_because").is_not_null())
        .sort("sample_id", "property")
    )
    shown = [
        Column("property", show=_described("property")),
        Column("value", show=_value()),
        Column("unit"),
        *[Column("void", "Voided by the lab")] * frame["void"].any(),
        Column("excluded_because", wraps=True, show=lambda row: row["excluded_because"] or ""),
        *_SOURCE,
        *[columns.decision()] * may_decide,
    ]
    names = columns.naming(frame.drop("heat"), model_id) if of_heat else []
    names = [column for column in names if column.name != "source_row"] or names
    shown = [*names, *columns.filled(frame, shown)]
    return Table("results", "Lab results", frame, shown, "There is no lab result.", _ALL_AT_ONCE)


def _values(values: pl.DataFrame, *, of_heat: bool) -> Table:
    frame = _with_owners(values)
    shown = [
        columns.STEP,
        Column("name", "Parameter", show=_described("name")),
        Column("value", show=_value()),
        Column("unit", show=lambda row: row["unit"] or ""),
        Column("recorded_for"),
        *_SOURCE,
    ]
    if values["value"].count() == 0:
        shown[2] = Column("text_value", "Value")
    title, empty = (
        "Process values",
        f"No process value is stored for this {'heat' if of_heat else 'sample'}.",
    )
    return Table("values", title, frame, columns.filled(frame, shown), empty, _ALL_AT_ONCE)


def _corrections(corrections: pl.DataFrame) -> Table:
    def later(row: Row) -> str:
        is_gone = row["new_value"] is None and row["new_text_value"] is None
        return "removed" if is_gone else _value("new_")(row)

    frame = _with_owners(corrections)
    shown = [
        Column("name", "Value of"),
        Column("recorded_for"),
        Column("value", "Was", show=_value()),
        Column("new_value", "Became", show=later),
        Column("unit"),
        Column("replaced_by", "By load", link=lambda row: f"/loads/{row['replaced_by']}"),
        Column("source", "Had come from"),
        *columns.filled(frame, _SOURCE[1:]),
    ]
    return Table("corrections", "Corrections", frame, shown)


def _with_owners(values: pl.DataFrame) -> pl.DataFrame:
    name = pl.when(pl.col("level") == "billet").then("billet").otherwise("sample")
    owner = pl.concat_str("level", name, separator=" ", ignore_nulls=True)
    return values.with_columns(recorded_for=owner)


def _value(prefix: str = "") -> Callable[[Row], str]:
    names = [prefix + name for name in ("value", "text_value", "qualifier")]
    return lambda row: columns.exact(*(row.get(name) for name in names))


def _described(key: str) -> Callable[[Row], str]:
    return lambda row: columns.hinted(row[key], row["description"])


_SOURCE = [
    Column("source"),
    Column("load_id", "Load", link=lambda row: f"/loads/{row['load_id']}"),
    Column("file"),
    Column(
        "source_row",
        "Row",
        link=lambda row: address(
            f"/loads/{row['load_id']}", row=row["source_row"], file=row["file"]
        ),
    ),
]
