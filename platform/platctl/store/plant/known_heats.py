"""What the store knows, or ever knew, of a heat that somebody names."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, Select, Table, and_, func, or_, select, union

from platctl.plant.spelling import spelled
from platctl.store.tables.loads import history, retired
from platctl.store.tables.plant import billet, heat, lab_result, measurement, parameter, sample


@dataclass(frozen=True)
class KnownHeat:
    name: str  # as the store spells it, or else as it was typed
    is_stored: bool
    grades: frozenset[str]
    first_result_load: int | None  # also of a result that is void, or was taken back since
    first_tested_at: datetime | None  # among the samples that have a result
    has_values: bool  # of the parameters that were asked about


def known_heats(
    connection: Connection, names: Collection[str], parameters: Collection[str] = ()
) -> list[KnownHeat]:
    """Case counts only between names that differ in nothing else."""
    cases = {form for n in names for form in (n, n.lower(), n.upper())}

    def alike(table: Table) -> Select[str, int]:
        is_alike = table.c.name.in_(cases) | func.lower(table.c.name).in_(cases)
        return select(table.c.name, table.c.get("id", retired.c.owner_id)).where(is_alike)

    present = dict(connection.execute(alike(heat)).all())
    former = connection.execute(alike(retired).where(retired.c.level == "heat")).all()
    found = []
    for typed in names:
        name = spelled(typed, present or ()) or typed
        keys = [key for old, key in former if old.casefold() == name.casefold()]
        keys += [present[name]] if name in present else []
        if keys:
            found.append(_known(connection, name, name in present, keys, parameters))
        else:
            found.append(KnownHeat(name, False, frozenset(), None, None, False))
    return found


def _known(
    connection: Connection, name: str, is_stored: bool, keys: list[int], asked: Collection[str]
) -> KnownHeat:
    is_own = sample.c.heat_id.in_(keys)
    samples = select(sample.c.id).where(is_own)
    gone = select(retired.c.owner_id).filter_by(level="sample").where(retired.c.heat_id.in_(keys))
    ever = connection.scalars(union(samples, gone)).all()
    loads = union(
        select(lab_result.c.load_id).where(lab_result.c.sample_id.in_(ever)),
        select(history.c.load_id).filter_by(kind="property").where(history.c.owner_id.in_(ever)),
    )
    grades = union(
        select(heat.c.grade).where(heat.c.id.in_(keys)), select(sample.c.grade).where(is_own)
    )
    is_tested = select(lab_result).where(lab_result.c.sample_id == sample.c.id).exists()
    billets = connection.scalars(select(billet.c.id).where(billet.c.heat_id.in_(keys))).all()
    owned = (
        and_(measurement.c.level == level, measurement.c.owner_id.in_(owners))
        for level, owners in (("heat", keys), ("billet", billets), ("sample", ever))
    )
    wanted = measurement.c.parameter_id.in_(
        select(parameter.c.id).where(parameter.c.name.in_(asked))
    )
    return KnownHeat(
        name,
        is_stored,
        frozenset(filter(None, connection.scalars(grades))),
        min(connection.scalars(loads), default=None),
        connection.scalar(select(func.min(sample.c.tested_at)).where(is_own, is_tested)),
        bool(connection.scalar(select(select(measurement).where(or_(*owned), wanted).exists()))),
    )


def newest_time(connection: Connection) -> datetime | None:
    """Of any cast or test, by the plant's clock."""
    times = (connection.scalar(select(func.max(c))) for c in (heat.c.cast_at, sample.c.tested_at))
    return max(filter(None, times), default=None)
