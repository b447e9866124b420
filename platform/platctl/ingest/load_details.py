"""How a stored load took its source's columns, and whether it can be undone."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import polars as pl

from platctl.errors import PlatctlError
from platctl.ingest.preview.choices import LABELS
from platctl.ingest.preview.earlier_choices import columns_of
from platctl.ingest.writing.define_quantities import Definitions
from platctl.ingest.writing.undo import undoable
from platctl.plant.quantities import Step
from platctl.store.connection import Connection
from platctl.store.loads import history
from platctl.store.plant.quantities import stored_quantities

# A column, its role, the name that it is stored under, and the unit of its cells.
_Column = tuple[str, str, str | None, str | None]


@dataclass(frozen=True)
class LoadDetails:
    """`columns` has each `column` with its `role`, the name that it is `stored_as`, the `unit`
    that was stated for its cells, and the unit that it is `stored_in` and its `step` today.

    `obstacle` says why the load cannot be undone. An undo may still come upon another. A flat
    table that `lacks_results` can train no model.
    """

    columns: pl.DataFrame
    obstacle: PlatctlError | None
    lacks_results: bool


def details_of(connection: Connection, load_id: int) -> LoadDetails:
    loads, stored = history.past_loads(connection), stored_quantities(connection)
    options, obstacle = history.numbered(loads, load_id).options, None
    try:
        undoable(connection, loads, load_id)
    except PlatctlError as error:
        obstacle = error
    columns = _flat(options, stored) if "roles" in options else _mapped(options.get("source", {}))
    rows = []
    for column, role, name, unit in columns:
        quantity = stored.get(("property" if role == "property" else "parameter", name or ""))
        stored_in, step = (quantity.unit, str(quantity.step)) if quantity else (None, None)
        is_element = role == "parameter" and step == Step.COMPOSITION
        rows.append((column, "composition" if is_element else role, name, unit, stored_in, step))
    names = ["column", "role", "stored_as", "unit", "stored_in", "step"]
    frame = pl.DataFrame(rows, dict.fromkeys(names, pl.String), orient="row")
    return LoadDetails(frame, obstacle, "roles" in options and "property" not in frame["role"])


def _flat(options: dict[str, Any], stored: Definitions) -> Iterator[_Column]:
    told, units = columns_of(options), options["units"]
    labels = [(header, key) for key, headers in options["keys"].items() for header in headers]
    labels += [(h, role) for h, roles in told.items() for role in roles if role in LABELS]
    labels += [(options["found_time"]["column"], "time")] if "found_time" in options else []
    for header, label in dict.fromkeys(labels):
        yield header, label, None, units.get(label)
    for name, header in options["columns"].items():
        is_result = ("property", name) in stored and ("parameter", name) not in stored
        role = next(iter(told[header]), "property" if is_result else "parameter")
        yield header, role, name, units.get(name)
    yield from ((h, "ignored", None, None) for h, roles in told.items() if "ignored" in roles)


def _mapped(source: dict[str, Any]) -> Iterator[_Column]:
    """From the source's table in the mapping, as the load recorded it."""
    for label in LABELS:
        given = source.get(label)
        for each in given if isinstance(given, list) else [given]:
            entry = each if isinstance(each, dict) else {"column": each}
            if isinstance(column := entry.get("column"), str):
                yield column, label, None, entry.get("unit")
    for role, key in (("property", "properties"), ("parameter", "parameters")):
        for name, entry in source.get(key, {}).items():
            column = entry.get("column") or entry.get("tag") or name
            yield column, role, name, entry.get("unit")
