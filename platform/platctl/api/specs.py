"""Grade specifications and alloy prices."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import polars as pl
from sqlalchemy import Connection, func, select, union

from platctl.datasets.request import NO_CONDITION
from platctl.errors import PlatctlError, listing, suggestion
from platctl.ingest.plans.specs_file import read_specs_file
from platctl.plant.specs import GradeSpec, Specs
from platctl.plant.spelling import spelled
from platctl.progress import Progress, silent
from platctl.store.connection import Store
from platctl.store.frames import read_frame
from platctl.store.plant.current_values import read_parameters, read_properties
from platctl.store.plant.specs import add_version, newest_version, read_specs
from platctl.store.tables.decisions import spec_entry, spec_version
from platctl.store.tables.plant import heat, load, sample


@dataclass(frozen=True)
class LoadedSpecs:
    version: int | None
    changed_grades: list[str]
    changed_prices: list[str]
    simulated: bool  # whether the store holds simulated heats
    notes: list[str]


def load_specs(
    store: Store, path: str | Path, progress: Progress = silent, *, condition: str | None = None
) -> LoadedSpecs:
    """Add a version. A grade or a price that the file does not name is carried over.

    With a `condition`, the file's limits on properties are for that test condition alone.
    """
    with store.reading() as connection:
        parameters, properties = (
            {quantity.name: quantity for quantity in read(connection).values()}
            for read in (read_parameters, read_properties)
        )
        grades = connection.scalars(union(select(heat.c.grade), select(sample.c.grade)))
        made = sorted(filter(None, grades))
        simulated = connection.scalar(select(load.c.id).where(load.c.simulated)) is not None
        tested = _conditions(connection)
    given = read_specs_file(Path(path), parameters, properties)
    with store.writing(progress) as connection:
        old = read_specs(connection)
        known = sorted({name for names in tested.values() for name in names})
        limited = (name for spec in old.grades.values() for name in spec.conditions)
        condition = spelled(condition or None, [*known, *limited])
        updated = {name: old.of(name).updated(of, condition) for name, of in given.grades.items()}
        changed = [name for name, spec in updated.items() if spec != old.of(name)]
        repriced = [name for name, price in given.prices.items() if price != old.prices.get(name)]
        version = old.version
        if changed or repriced:
            new = Specs({**old.grades, **updated}, {**old.prices, **given.prices})
            version = add_version(connection, new, str(path))
    notes = [
        f"No stored heat has the grade {name}. {suggestion(name, made) if made else ''}".strip()
        for name, spec in given.grades.items()
        if name not in made and spec != GradeSpec()
    ]
    if condition and condition not in known:
        notes.append(
            f"No stored sample has the condition {condition}. {suggestion(condition, known)}"
        )
    notes += [
        f"{name} has one set of limits for the conditions {listing(shared)}. If they differ, load"
        " each condition's limits with --condition."
        for name, spec in updated.items()
        if spec.properties and len(shared := sorted(tested[name] - spec.conditions.keys())) > 1
    ]
    return LoadedSpecs(version, changed, repriced, simulated, notes)


def _conditions(connection: Connection) -> defaultdict[str, set[str]]:
    """Each grade's test conditions."""
    query = select(func.coalesce(sample.c.grade, heat.c.grade), sample.c.condition).distinct()
    tested = defaultdict[str, set[str]](set)
    for grade, condition in connection.execute(query.join_from(sample, heat, isouter=True)):
        tested[grade].add(condition or NO_CONDITION)
    return tested


def list_specs(store: Store, version: int | None = None) -> pl.DataFrame:
    """The limits and prices of one version, by default the one in force."""
    with store.reading() as connection:
        versions = list(connection.scalars(select(spec_version.c.id).order_by(-spec_version.c.id)))
        if version is not None and version not in versions:
            raise PlatctlError(
                f"There is no version {version} of the specifications. "
                + (f"Choose from {listing(versions)}." if versions else "None is loaded.")
            )
        query = (
            select(
                spec_version.c.id.label("version"),
                *spec_version.c["created_at", "source"],
                *spec_entry.c["kind", "grade", "name", "minimum", "maximum", "price", "condition"],
            )
            .join_from(spec_version, spec_entry)
            .where(spec_version.c.id == (version or newest_version(connection)))
        )
        return read_frame(connection, query.order_by(spec_entry.c.position))
