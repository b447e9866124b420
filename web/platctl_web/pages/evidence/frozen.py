"""A sample or a heat as one model had it, beside today's values."""

from typing import Annotated

import polars as pl
from fastapi import APIRouter, Query
from fastapi.responses import Response

import platctl
from platctl_web.pages.evidence import columns
from platctl_web.shell.addresses import address
from platctl_web.shell.tables import Column, Row, Table
from platctl_web.shell.visit import Visiting

routes = APIRouter()


@routes.get("/sample/frozen")
def frozen_part(
    visit: Visiting, key: Annotated[int | None, Query(alias="id")] = None, heat: str | None = None
) -> Response:
    model = visit.model()
    frozen = platctl.frozen_values(visit.store, model, sample_id=key, heat=heat)
    return visit.page(
        "evidence/frozen.html",
        key=key,
        model_id=model.record.id,
        frozen=frozen,
        as_frozen=_tables(frozen, model, of_heat=key is None),
    )


def _tables(
    frozen: platctl.FrozenValues, model: platctl.StoredModel, *, of_heat: bool
) -> dict[str, Table]:
    key = model.record.id
    keys = frozen.samples["sample_id", "billet", "sample", "source_row"]
    names = columns.naming(keys, key) if of_heat else []
    values = frozen.values.join(keys, "sample_id", maintain_order="left")
    shown = [
        *names,
        columns.STEP,
        Column("name", "Value of"),
        Column("frozen", "The model's", show=_frozen),
        Column("today", "Today's", show=lambda r: columns.exact(r["today"], r["today_text"])),
        Column("unit", show=lambda row: row["unit"] or ""),
        Column("blanked", "Note", show=_note, wraps=True),
    ]
    units = {each.name: each.unit for each in model.predictor.model.properties}
    results = frozen.held_out.join(keys, "sample_id", maintain_order="left").with_columns(
        unit=pl.col("property").replace_strict(units, return_dtype=pl.String)
    )
    predicted = [
        *names,
        Column("property", link=lambda r: address("/accuracy", model=key, property=r["property"])),
        *columns.held_out(None),
        Column("unit"),
    ]
    fates = [*names, Column("split"), Column("left_out", "Why it was left out")]
    samples = columns.in_words(frozen.samples, "split")
    return {
        "samples": Table("fates", "Its samples", samples, columns.filled(samples, fates)),
        "held_out": Table("predicted", "Predicted without its heat", results, predicted),
        "changed": Table(
            "changed",
            "Values that differ from today's, or were blanked",
            values.filter(pl.col("differs") | pl.col("blanked").is_not_null()),
            shown,
        ),
        "used": Table("used", "Inputs and results", values.filter("used"), shown, page_size=50),
    }


def _frozen(row: Row) -> str:
    return "blanked" if row["blanked"] else columns.exact(row["frozen"], row["frozen_text"])


def _note(row: Row) -> str:
    notes = []
    had, has = (row[k] is not None or row[f"{k}_text"] is not None for k in ("frozen", "today"))
    if row["blanked"]:
        notes.append(
            f"It was {columns.exact(row['frozen'], row['frozen_text'])}: {row['blanked']}."
        )
    if row["differs"]:
        notes.append(f"{'Changed' if had and has else 'Removed' if had else 'Loaded'} since.")
    if row["used"] and row["step"] != "lab" and (row["blanked"] or not had):
        notes.append("A typical value stood in.")
    if not row["used"] and row["step"]:
        notes.append("The model does not use it.")
    return " ".join(notes)
