"""What earlier loads mean for a new one: which source it is, and whose values it may change."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from platctl.ingest.plans.plan import KEYS, Plan
from platctl.store.connection import Connection
from platctl.store.loads.history import PastLoad, past_loads, standing


class OvertakenError(Exception):
    """Another load came between reading a source and writing it, so it must be read again."""


@dataclass(frozen=True)
class Past:
    """`origins` are the names under which this source was loaded, and `last` its newest load.

    `own` loads are those whose values it may take back. A `redo` reads the same file, or the same
    source of a mapping, with other options. It is `rekeyed` if its key columns have changed.
    """

    loads: Sequence[PastLoad]
    origins: frozenset[str]
    own: frozenset[int]
    last: PastLoad | None
    redo: bool
    rekeyed: bool

    @property
    def cursor(self) -> str | None:
        return self.last.cursor if self.last else None


def past_of(connection: Connection | None, plan: Plan, digest: str | None = None) -> Past:
    loads = past_loads(connection) if connection else []
    newest = {past.origin: past for past in standing(loads)}
    copies = [past for past in newest.values() if digest and past.digest == digest]
    last = max(copies, key=lambda past: past.id, default=newest.get(plan.origin))
    redo = bool(
        last and last.digest == digest and _settings(last.options) != _settings(plan.options)
    )
    keys = {key: list(columns) for key, columns in plan.keys.items()}
    rekeyed = bool(last and {k: v for k, v in last.options["keys"].items() if k in KEYS} != keys)
    origins = {plan.origin, *(str(past.origin) for past in copies)}
    # Flat files with the same columns are taken for exports of one table.
    tables = [plan.options, *(past.options for past in copies)] if plan.flat else []
    kin = [set(options["columns"]) for options in tables]
    own = {
        past.id
        for past in loads
        if past.origin in origins or (past.digest and set(past.options.get("columns", ())) in kin)
    }
    return Past(loads, frozenset(origins), frozenset(own), last, redo, rekeyed)


def _settings(options: dict[str, Any]) -> str:
    # These leave the values as they are read, so they make no load a redo.
    effects = ("redefined", "former_names", "steps", "former_steps", "found_time")
    return json.dumps({k: v for k, v in options.items() if k not in effects}, sort_keys=True)
