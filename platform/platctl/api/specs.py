"""Grade specifications and alloy prices."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl
from sqlalchemy import select, union

from platctl.errors import PlatctlError, listing, suggestion
from platctl.ingest.specs import read_specs_file
from platctl.plant.specs import GradeSpec, Specs
from platctl.progress import Progress, silent
from platctl.store.connection import Store
from platctl.store.current import read_parameters, read_properties
from platctl.store.frames import read_frame
from platctl.store.specs import add_version, newest_version, read_specs
from platctl.store.tables.decisions import spec_entry, spec_version
from platctl.store.tables.plant import heat, load, sample


@dataclass(frozen=True)
class LoadedSpecs:
    version: int | None
    changed_grades: list[str]
    changed_prices: list[str]
    simulated: bool  # whether the store holds simulated heats
    notes: list[str]


def load_specs(store: Store, path: str | Path, progress: Progress = silent) -> LoadedSpecs:
    """Add a version. A grade or a price that the file does not name is carried over."""
    with store.reading() as connection:
        parameters, properties = (
            {quantity.name: quantity for quantity in read(connection).values()}
            for read in (read_parameters, read_properties)
        )
        grades = connection.scalars(union(select(heat.c.grade), select(sample.c.grade)))
        made = sorted(filter(None, grades))
        simulated = connection.scalar(select(load.c.id).where(load.c.simulated)) is not None
    given = read_specs_file(Path(path), parameters, properties)
    with store.writing(progress) as connection:
        old = read_specs(connection)
        changed = [name for name, spec in given.grades.items() if spec != old.of(name)]
        repriced = [name for name, price in given.prices.items() if price != old.prices.get(name)]
        version = old.version
        if changed or repriced:
            new = Specs({**old.grades, **given.grades}, {**old.prices, **given.prices})
            version = add_version(connection, new, str(path))
    notes = [
        f"No stored heat has the grade {name}. {suggestion(name, made) if made else ''}".strip()
        for name, spec in given.grades.items()
        if name not in made and spec != GradeSpec()
    ]
    return LoadedSpecs(version, changed, repriced, simulated, notes)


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
                *spec_entry.c["kind", "grade", "name", "minimum", "maximum", "price"],
            )
            .join_from(spec_version, spec_entry)
            .where(spec_version.c.id == (version or newest_version(connection)))
        )
        return read_frame(connection, query.order_by(spec_entry.c.position))
