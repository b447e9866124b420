"""Where each run of a trial stands, and whether its heat may count."""

from datetime import datetime
from enum import StrEnum
from typing import Any

import polars as pl

from platctl.decisions.practice.trials.repeats import repeating_heats
from platctl.plant.spelling import bare_grade
from platctl.registry.records import ModelRecord
from platctl.store.connection import Connection
from platctl.store.plant.known_heats import KnownHeat, known_heats


class State(StrEnum):
    FREE = "free"
    NOT_LOADED = "not_loaded"
    AWAITING = "awaiting_result"
    TESTED = "tested"
    OTHER_GRADE = "other_grade"
    TESTED_BEFORE = "tested_before"
    REPEATED = "repeated"
    NO_VALID_RESULT = "no_valid_result"  # only an analysis looks so closely


_HEATS = pl.Schema(
    {"order": int, "heat": str, "state": str, "author": str, "assigned_at": datetime}
    | {"was_made": bool}
)
_COPIED = "author", "created_at", "was_made"


def unassigned(runs: int) -> pl.DataFrame:
    rows = [{"order": order, "state": State.FREE.value} for order in range(1, runs + 1)]
    return pl.DataFrame(rows, _HEATS)


def heat_states(
    connection: Connection,
    standing: pl.DataFrame,
    runs: int,
    grade: str | None,
    model: ModelRecord,
    judged: list[str],
) -> pl.DataFrame:
    """A row for each run, from the trial's standing assignments."""
    known = known_heats(connection, standing["heat"].to_list())
    rows = [
        (row["position"], heat.name, _state(heat, row, grade).value, *(row[k] for k in _COPIED))
        for row, heat in zip(standing.to_dicts(), known, strict=True)
    ]
    heats = pl.DataFrame(rows, _HEATS, orient="row")
    loads = heats.with_columns(standing["last_load_id"]).filter(state=State.TESTED.value)
    if last_loads := dict(loads["heat", "last_load_id"].rows()):
        is_old = pl.col("heat").is_in(list(repeating_heats(connection, model, last_loads, judged)))
        state = pl.when(is_old).then(pl.lit(State.REPEATED.value)).otherwise("state")
        heats = heats.with_columns(state=state)
    return unassigned(runs).update(heats, "order").sort("order")


def is_of_other_grade(heat: KnownHeat, grade: str | None) -> bool:
    """A heat that states no grade is taken to be of the trial's."""
    return bool(grade and heat.grades and bare_grade(grade) not in map(bare_grade, heat.grades))


def _state(heat: KnownHeat, assigned: dict[str, Any], grade: str | None) -> State:
    if is_of_other_grade(heat, grade):
        return State.OTHER_GRADE
    if heat.first_result_load is None:
        return State.AWAITING if heat.is_stored else State.NOT_LOADED
    tested, earliest = heat.first_tested_at, assigned["tested_from"]
    was_tested = tested and earliest and tested < earliest
    was_loaded = heat.first_result_load <= assigned["last_load_id"]
    return State.TESTED_BEFORE if was_tested or was_loaded else State.TESTED
