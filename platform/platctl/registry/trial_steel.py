"""The steel that a plant trial tested, and what a model expects the trial's move to do to it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from platctl.datasets.matrix import encode, fill_blanks
from platctl.numerics.arrays import Floats, Mask
from platctl.plant.names import is_carbon_equivalent
from platctl.registry.predictor import Predictor
from platctl.store.analyses.stored_runs import rows_of
from platctl.store.connection import Connection

COUNTED = pl.Schema({"point": int, "property": str, "position": int})


@dataclass(frozen=True, eq=False)
class TrialSteel:
    """An analysis stores it, so that later models are asked about the same steel.

    Attributes:
        inputs: A row for each test. Without `counted` ones, for each of the plan's base heats.
        counted: For each result that counts: its row as a `point` from 1, its run's `position`.
        settings: The plan's position, parameter and value.
    """

    inputs: pl.DataFrame
    counted: pl.DataFrame
    settings: pl.DataFrame

    @classmethod
    def read(cls, connection: Connection, plan_run_id: int, run_id: int | None = None) -> Self:
        """As an analysis found it, or else as it was planned."""
        run_id = run_id or plan_run_id
        points = rows_of(connection, run_id, "base_point")[0].sort("point")
        inputs = [
            own["text_value" if own["text_value"].count() else "value"].alias(name)
            for (name,), own in points.partition_by("parameter", as_dict=True).items()
        ]
        counted = rows_of(connection, run_id, "plant_trial_test")[0][COUNTED.names()]
        settings = rows_of(connection, plan_run_id, "plant_trial_setting")[0]
        return cls(pl.DataFrame(inputs), counted.cast(COUNTED), settings)

    def frames(self) -> dict[str, pl.DataFrame]:
        return {"base_point": points_of(self.inputs), "plant_trial_test": self.counted}

    def heights(self, parameter: str) -> Floats:
        """(rows,): where each was aimed, from 0 at the parameter's low level to 1 at its high."""
        aims = self.settings.filter(parameter=parameter).sort("position")["value"].to_numpy()
        points, positions = self.counted["point", "position"].to_numpy().T - 1
        heights = np.full(len(self.inputs), 0.5)
        heights[points] = (aims[positions] - aims.min()) / np.ptp(aims)
        return heights

    def effects(
        self, predictor: Predictor, parameter: str, changes: Mapping[str, float]
    ) -> dict[str, float]:
        """By property, of changes that came with this parameter's move. As in the trial's own
        figure, each heat counts once, by the mean of its tests."""
        each, found = _effects(predictor, self.inputs, changes, self.heights(parameter)), {}
        for output, effects in zip(predictor.model.properties, each.T, strict=True):
            own = self.counted.filter(property=output.name)
            points, positions = own["point", "position"].to_numpy().T
            if len(points):
                weights = 1 / np.bincount(positions)[positions]
                found[output.name] = float(np.average(effects[points - 1], weights=weights))
            else:
                found[output.name] = float(effects.mean())
        return found


def model_effects(
    predictor: Predictor, base: pl.DataFrame, changes: Mapping[str, float]
) -> dict[str, float]:
    """By property: the mean effect of these changes, made half to each side of the `base` heats."""
    effects = _effects(predictor, base, changes, np.full(len(base), 0.5)).mean(axis=0)
    return dict(zip((v.name for v in predictor.model.properties), effects.tolist(), strict=True))


def is_recorded(name: str, values: Floats) -> Mask:
    """Files write a carbon equivalent of 0 for none, and that follows no element."""
    return np.asarray((values > 0) | (not is_carbon_equivalent(name)))


def points_of(heats: pl.DataFrame) -> pl.DataFrame:
    parts = (
        column.to_frame("value" if column.dtype.is_numeric() else "text_value")
        .with_row_index("point", 1)
        .with_columns(parameter=pl.lit(column.name))
        for column in heats
    )
    return pl.concat(parts, how="diagonal_relaxed")


def _effects(
    predictor: Predictor, rows: pl.DataFrame, changes: Mapping[str, float], heights: Floats
) -> Floats:
    """(rows, properties), for rows that have made these shares of the changes already."""
    inputs = predictor.model.inputs
    x = fill_blanks(encode(rows, inputs, len(rows)), inputs)[0]
    steps = np.column_stack(
        [
            is_recorded(v.name, column) * (0 if v.levels else changes.get(v.name, 0))
            for v, column in zip(inputs, x.T, strict=True)
        ]
    )
    low = x - heights[:, None] * steps
    return np.asarray(predictor.from_inputs(low + steps)[0] - predictor.from_inputs(low)[0])
