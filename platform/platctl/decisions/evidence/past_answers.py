"""Stored answers of any kind: which there are, and what one of them said."""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import polars as pl

from platctl.errors import Code, PlatctlError
from platctl.plant.spelling import resolve_name
from platctl.plant.text import unused_name
from platctl.registry.default_model import choose_model
from platctl.registry.records import ModelRecord
from platctl.store.analyses.runs import METHOD_VERSION
from platctl.store.analyses.stored_runs import newest_runs, row_counts, rows_of, run_facts
from platctl.store.connection import Connection
from platctl.store.plant.current_values import read_parameters, read_properties

_LISTED = pl.Schema(
    {"id": int, "created_at": datetime, "method": str, "model_id": int, "author": str}
    | {"subject": str}
)
_SUBJECTS = "trial", "heat", "sample", "grade", "source", "file", "property", "parameter"
# The answers themselves. Any other table only supports one.
_FIRST = (
    *("proposal", "proposed_value", "influence", "contribution", "explained_gap", "prediction"),
    *("curve_point", "drift_result", "shift_contribution", "variance_source", "review_finding"),
    *("adoption_figure", "proposal_page"),
    *("plant_trial_setting", "plant_trial_effect"),
    *("trim_addition", "ladle_trim", "trim_analysis"),
)


@dataclass(frozen=True)
class StoredRun:
    """A stored answer, with one of its tables.

    Attributes:
        model: None for an answer that needs none, such as a capability.
        author: Whose token asked, if it was asked of the server.
        subject: The heat, grade, file or property that its settings name.
        tables: How many rows it has in each table, the answer itself first.
        rows: Those of `table`. Predictions have their row's names and flags beside them. A
            predicted row has each of its inputs as a column, and a proposal each of its values.
        inputs: Those columns, each with the name of its parameter.
        units: Of every parameter, and `result_units` of every property.
    """

    id: int
    created_at: datetime
    method: str
    model: ModelRecord | None
    author: str | None
    subject: str | None
    settings: dict[str, Any]
    tables: dict[str, int]
    table: str | None
    rows: pl.DataFrame
    inputs: dict[str, str]
    units: dict[str, str | None]
    result_units: dict[str, str | None]
    notes: list[str]


def listed_runs(
    connection: Connection, model_id: int | None, method: str | None, before: int | None, count: int
) -> pl.DataFrame:
    rows = [
        facts | {"subject": _subject(facts["settings"])}
        for facts in newest_runs(connection, model_id, method, before, count)
    ]
    return pl.DataFrame([[row[name] for name in _LISTED] for row in rows], _LISTED, orient="row")


def read_run(connection: Connection, run_id: int, table: str | None) -> StoredRun:
    if (facts := run_facts(connection, run_id)) is None:
        raise PlatctlError(
            f"There is no stored answer {run_id}.",
            "Check its number.",
            code=Code.UNKNOWN_NAME,
            argument="run_id",
        )
    counts = row_counts(connection, run_id)
    tables = {name: counts[name] for name in (*_FIRST, *counts) if name in counts}
    if table is not None:
        table = resolve_name(table, tables, "table of this answer named", "table")
    table = table or next(iter(tables), None)
    rows, inputs = _rows(connection, run_id, table) if table else (pl.DataFrame(), {})
    older = "An older method gave this answer, so asking again may give another."
    return StoredRun(
        run_id,
        facts["created_at"],
        facts["method"],
        facts["model_id"] and choose_model(connection, facts["model_id"]),
        facts["author"],
        _subject(facts["settings"]),
        facts["settings"],
        tables,
        table,
        rows,
        inputs,
        {each.name: each.unit for each in read_parameters(connection).values()},
        {each.name: each.unit for each in read_properties(connection).values()},
        [older] * (facts["method_version"] < METHOD_VERSION),
    )


def _subject(settings: dict[str, Any]) -> str | None:
    named = ((key, settings.get(key)) for key in _SUBJECTS)
    return ", ".join(f"{key} {name}" for key, name in named if isinstance(name, str)) or None


def _rows(connection: Connection, run_id: int, table: str) -> tuple[pl.DataFrame, dict[str, str]]:
    rows, keys = rows_of(connection, run_id, table)
    order = ["property", "rank"] if table == "influence" else keys
    rows = rows.drop("analysis_run_id").sort(order)
    given = pl.DataFrame()
    if table in ("prediction", "proposal"):
        about = rows_of(connection, run_id, "predicted_row")[0].drop("analysis_run_id", "inputs")
        about = about.rename({"chance": "overall_chance"})
        rows = rows.join(about, "position", "left", maintain_order="left")
    if table == "proposal":
        values = rows_of(connection, run_id, "proposed_value")[0].sort("parameter")
        given = pl.DataFrame(
            [
                dict(values.filter(position=at)["parameter", "value"].rows())
                for at in rows["position"]
            ]
        )
    if table == "predicted_row":
        given = pl.DataFrame(
            [json.loads(text) for text in rows["inputs"]], infer_schema_length=None
        )
        rows = rows.drop("inputs").rename({"chance": "overall_chance"})
    inputs = {}
    for column in given:
        name = unused_name(column.name, rows.columns)
        rows, inputs[name] = rows.hstack([column.alias(name)]), column.name
    return rows, inputs
