"""One proposal of a stored `optimize` run, as it was promised."""

import json
import math
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import polars as pl

from platctl.errors import Code, PlatctlError
from platctl.plant.specs import Limit
from platctl.plant.spelling import spelled
from platctl.plant.text import counted
from platctl.registry.default_model import choose_model
from platctl.registry.records import ModelRecord
from platctl.store.analyses.stored_runs import rows_of, run_facts
from platctl.store.connection import Connection

# A grade, a dimension, a test condition and a band. None is any.
Steel = tuple[str | None, float | None, str | None, str | None]
_FIND = "Find the number of one with `platctl.list_proposals()`."


@dataclass(frozen=True, eq=False)
class StoredProposal:
    """Money is per tonne, and None where no varied parameter has a price.

    Attributes:
        settings: The run's, as `optimize` stored them. Older runs lack some.
        values: For each varied parameter: `value`, `start_value`, `price`, `scatter` and `held`.
        predictions: For each property: `predicted`, `low`, `high`, its limits and its `chance`.
        inputs: The model's, and None for those that scatter as in the grade.
    """

    run_id: int
    rank: int
    created_at: datetime
    author: str | None
    model: ModelRecord
    settings: dict[str, Any]
    grade: str | None
    heat: str | None
    values: pl.DataFrame
    predictions: pl.DataFrame
    saving: float | None
    chance: float | None
    present_chance: float | None
    trial_first: str | None
    extrapolation: bool
    inputs: dict[str, Any]

    @property
    def name(self) -> str:
        return f"proposal {self.rank} of search {self.run_id}"

    @property
    def moves(self) -> pl.DataFrame:
        """The `values` that are to change."""
        return self.values.filter(pl.col("value") != pl.col("start_value"))

    @property
    def limits(self) -> dict[str, Limit]:
        """Those that the chances are for."""
        ends = self.predictions.select(
            "property",
            pl.col("minimum").fill_null(-math.inf),
            pl.col("maximum").fill_null(math.inf),
        )
        return {name: own for name, *pair in ends.rows() if (own := Limit(*pair)) != Limit()}

    @property
    def goals(self) -> list[str]:
        """The properties that were to be raised or lowered."""
        typed = *self.settings.get("maximize", ()), *self.settings.get("minimize", ())
        known = self.predictions["property"].to_list()
        return [name for each in typed if (name := spelled(each, known)) and name in known]

    @property
    def concerned(self) -> list[str]:
        """The properties with a limit, and the goals. Without either, all."""
        return [*dict.fromkeys([*self.limits, *self.goals])] or [*self.predictions["property"]]

    @property
    def band(self) -> str | None:
        return self.settings.get("band")

    @property
    def steel(self) -> str:
        """Such as "S355, 140 mm, normalised, thickness > 16"."""
        size = f"{self.model.dimension:g} mm" if self.model.dimension else None
        named = filter(None, (self.grade, size, self.model.condition, self.band))
        return ", ".join(named) or "the plant's steel"

    @property
    def single_start(self) -> str | None:
        """The heat or sample that the search started from. None for a grade."""
        start: str = self.settings.get("start") or f"heat {self.heat}" * bool(self.heat)
        return None if not start or start.startswith("grade ") else start

    def is_for(self, steel: Steel) -> bool:
        pairs = zip(self._own, steel, strict=True)
        return all(None in pair or pair[0] == pair[1] for pair in pairs)

    def is_for_steel_of(self, other: "StoredProposal") -> bool:
        return self.is_for(other._own)

    @property
    def _own(self) -> Steel:
        return self.grade, self.model.dimension, self.model.condition, self.band


def read_proposal(connection: Connection, run_id: int, rank: int) -> StoredProposal:
    facts = run_facts(connection, run_id)
    if facts is None or facts["method"] != "optimize":
        cause = f"Stored answer {run_id} is no proposal." if facts else None
        cause = cause or f"There is no stored answer {run_id}."
        raise PlatctlError(cause, _FIND, code=Code.UNKNOWN_NAME, argument="run_id")
    if blocked := facts["settings"].get("infeasible"):
        cause = f"Search {run_id} found no proposal: {blocked}"
        raise PlatctlError(cause, _FIND, code=Code.UNKNOWN_NAME, argument="run_id")
    proposals, values, rows, predictions = (
        rows_of(connection, run_id, table)[0].drop("analysis_run_id")
        for table in ("proposal", "proposed_value", "predicted_row", "prediction")
    )
    if rank not in proposals["position"]:
        raise PlatctlError(
            f"Search {run_id} has {counted(len(proposals), 'proposal')}, and none of rank {rank}.",
            "Give a lower `rank=`.",
            code=Code.UNKNOWN_NAME,
            argument="rank",
        )
    is_own = pl.col("position") == rank
    own = rows.row(by_predicate=is_own, named=True) | proposals.row(by_predicate=is_own, named=True)
    model = choose_model(connection, facts["model_id"])
    return StoredProposal(
        *(run_id, rank, facts["created_at"], facts["author"], model, facts["settings"]),
        values=values.filter(is_own).drop("position").sort("parameter"),
        predictions=predictions.filter(is_own).drop("position").sort("property"),
        **{name: own[name] for name in ("grade", "heat", "saving", "chance", "present_chance")},
        trial_first=own["trial_first"],
        extrapolation=own["extrapolation"],
        inputs=json.loads(own["inputs"]),
    )
