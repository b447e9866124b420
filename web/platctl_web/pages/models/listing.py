"""All models: which are in use, how much each errs, and the history."""

from typing import Any

import polars as pl
from fastapi import APIRouter
from fastapi.responses import Response

import platctl
from platctl_web.pages.models import words
from platctl_web.shell import figures, marks
from platctl_web.shell.addresses import address
from platctl_web.shell.tables import Column, Row, Table
from platctl_web.shell.visit import Visit, Visiting

routes = APIRouter()
_EVENTS = {"registered": "Stored", "promoted": "Promoted", "rolled_back": "Back in use"}


@routes.get("/models")
def models_page(visit: Visiting) -> Response:
    overview, events = words.overview(visit), history(visit)
    return visit.page(
        "models/list.html",
        words=words,
        steels=[s for s in overview.steels if s.in_use is None or s.in_use in s.models],
        appointments=appointments(events),
        models=_models_table(overview),
        history=_history_table(events),
    )


def history(visit: Visit) -> pl.DataFrame:
    return visit.remembered("model history", lambda: platctl.model_history(visit.store))


def appointments(events: pl.DataFrame) -> dict[int, dict[str, Any]]:
    """The newest promotion or rollback of each model."""
    return {row["model_id"]: row for row in events.to_dicts() if row["event"] != "registered"}


def _models_table(overview: platctl.ModelOverview) -> Table:
    rows = {
        record.id: {
            "model": record.id,
            "name": record.name,
            "standing": _standing(record, steel),
            "steel": words.steel(record),
            "recipe": words.recipe(record),
            "stored": record.created_at,
        }
        for steel in overview.steels
        for record in steel.models
    }
    errors: dict[str, Column] = {}
    for row in overview.errors.to_dicts():
        column = _error_column(row["property"], row["unit"])
        errors.setdefault(column.name, column)
        rows[row["model_id"]] |= {
            column.name: row["mae"],
            f"{row['property']} beats the mean": row["has_skill"],
        }
    frame = pl.DataFrame([rows[key] for key in sorted(rows)[::-1]], infer_schema_length=None)
    columns = [
        Column("model", show=_named, link=lambda row: words.page_of(row["model"])),
        Column("standing", show=_standing_tag),
        Column("steel"),
        *errors.values(),
        Column("recipe"),
        Column("stored", show=lambda row: figures.stamp(row["stored"])),
    ]
    return Table("models", "All models", frame, columns)


def _named(row: Row) -> str:
    return f"Model {row['model']}" + (f": {row['name']}" if row["name"] else "")


def _standing(record: platctl.ModelRecord, steel: platctl.SteelInUse) -> str:
    return "In use" * (record == steel.in_use) + ", promoted" * (record.production)


def _standing_tag(row: Row) -> str:
    text = row["standing"].lstrip(", ").capitalize()
    return marks.tag("good", text) if text else ""


def _error_column(name: str, unit: str | None) -> Column:
    key = f"{name} error"

    def shown(row: Row) -> str:
        weak = marks.tag("bad", "Weak", "No better than the mean") + " "
        return weak * (row[f"{name} beats the mean"] is False) + figures.number(row[key], 3)

    def link(row: Row) -> str | None:
        known = row[key] is not None
        return address("/accuracy", model=row["model"], property=name) if known else None

    return Column(key, key, unit, shown, link, platctl.TERMS["mae"])


def _history_table(events: pl.DataFrame) -> Table:
    steels = [words.steel_text(*row) for row in events["dimension", "condition", "grade"].rows()]
    frame = events.with_columns(
        pl.col("event").replace(_EVENTS), steel=pl.Series(steels, dtype=pl.String)
    )

    def model(name: str, label: str) -> Column:
        return Column(
            name,
            label,
            show=lambda row: f"Model {row[name]}" if row[name] else "",
            link=lambda row: row[name] and words.page_of(row[name]),
        )

    columns = [
        Column("created_at", "When", show=lambda row: figures.stamp(row["created_at"])),
        model("model_id", "Model"),
        Column("event", "Event"),
        model("replaced_model_id", "Replaced"),
        Column("steel"),
        Column("author", "Who"),
        Column("reason", "Why", wraps=True),
    ]
    return Table("history", "History", frame.reverse(), columns, page_size=10)
