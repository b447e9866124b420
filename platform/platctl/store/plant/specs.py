"""Versions of the grade specifications, prices, formulas and additions."""

import json
import math
from collections import defaultdict
from typing import Any

import polars as pl
from sqlalchemy import Connection, insert, select

from platctl.plant.bands import Band, Span
from platctl.plant.specs import Addition, GradeSpec, Limit, Specs
from platctl.store.frames import read_frame, write_frame
from platctl.store.plant.current_values import read_parameters
from platctl.store.tables.decisions import spec_entry, spec_version

_Table = dict[str, dict[Band, Limit]]


def versions(connection: Connection) -> list[int]:
    """Newest first."""
    return list(connection.scalars(select(spec_version.c.id).order_by(spec_version.c.id.desc())))


def version_list(connection: Connection) -> pl.DataFrame:
    """version, created_at, source, author; newest first."""
    facts = spec_version.c["created_at", "source", "author"]
    query = select(spec_version.c.id.label("version"), *facts)
    return read_frame(connection, query.order_by(spec_version.c.id.desc()))


def read_entries(connection: Connection, version: int | None) -> pl.DataFrame:
    query = select(
        spec_version.c.id.label("version"),
        *spec_version.c["created_at", "source"],
        *spec_entry.c["kind", "grade", "name", "minimum", "maximum", "price", "condition"],
        spec_entry.c.formula,
        spec_version.c.author,
        *spec_entry.c["band", "element", "content", "recovery"],
    ).join_from(spec_version, spec_entry)
    query = query.where(spec_version.c.id == version).order_by(spec_entry.c.position)
    return read_frame(connection, query)


def read_specs(connection: Connection, version: int | None = None) -> Specs:
    """By default the version in force, which is empty until one is loaded."""
    version = max(versions(connection), default=None) if version is None else version
    query = select(spec_entry).filter_by(spec_version_id=version).order_by(spec_entry.c.position)
    prices, formulas, additions = {}, {}, dict[str, Addition]()
    limits = defaultdict[str, dict[str, _Table]](lambda: defaultdict(dict))
    conditions = defaultdict[str, dict[str, _Table]](lambda: defaultdict(dict))
    for entry in connection.execute(query):
        if entry.kind == "price":
            prices[entry.name] = entry.price
        elif entry.kind == "formula":
            formulas[entry.name] = entry.formula
        elif entry.kind == "addition":
            so_far = additions.get(entry.name, Addition(entry.price, {}))
            lossy = {entry.element: entry.recovery} if entry.recovery != 1 else {}
            composition = {**so_far.composition, entry.element: entry.content}
            additions[entry.name] = Addition(entry.price, composition, {**so_far.recovery, **lossy})
        else:
            general = limits[entry.grade][entry.kind]
            own = conditions[entry.grade][entry.condition] if entry.condition else general
            band = Band(tuple(Span(**each) for each in json.loads(entry.band_spans or "[]")))
            own.setdefault(entry.name, {})[band] = Limit(
                -math.inf if entry.minimum is None else entry.minimum,
                math.inf if entry.maximum is None else entry.maximum,
            )
    grades = {
        name: GradeSpec(of["composition"], of["property"], dict(conditions[name]))
        for name, of in limits.items()
    }
    numeric = tuple(q.name for q in read_parameters(connection).values() if not q.is_text)
    return Specs(grades, prices, version, formulas, numeric, additions)


def add_version(connection: Connection, specs: Specs, source: str) -> int:
    statement = insert(spec_version).values(source=source).returning(spec_version.c.id)
    version: int = connection.execute(statement).scalar_one()
    entries: list[dict[str, Any]] = [
        {"kind": kind, "grade": grade, "name": name, "minimum": limit.low, "maximum": limit.high}
        | {"condition": condition, "band": str(band) or None, "band_spans": _spans(band)}
        for grade, spec in specs.grades.items()
        for kind, condition, limits in spec.tables()
        for name, banded in limits.items()
        for band, limit in banded.items()
    ]
    entries += [{"kind": "price", "name": name, "price": p} for name, p in specs.prices.items()]
    entries += [{"kind": "formula", "name": n, "formula": f} for n, f in specs.formulas.items()]
    entries += [
        {"kind": "addition", "name": name, "price": addition.price, "element": element}
        | {"content": content, "recovery": addition.recovery.get(element, 1.0)}
        for name, addition in specs.additions.items()
        for element, content in addition.composition.items()
    ]
    frame = pl.DataFrame(entries, infer_schema_length=None).with_row_index("position")
    write_frame(connection, spec_entry, frame, spec_version_id=version)
    return version


def _spans(band: Band) -> str | None:
    """Without the open ends, for which JSON has no number."""
    spans = [
        {key: value for key, value in vars(span).items() if value not in (math.inf, -math.inf)}
        for span in band.spans
    ]
    return json.dumps(spans, ensure_ascii=False) if spans else None
