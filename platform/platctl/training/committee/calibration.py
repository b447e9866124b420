"""What the rounds of cross-validation decide: the blend, the error scale and the intervals."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from platctl.datasets.table import Fold, Table
from platctl.numerics.arrays import Floats, Integers
from platctl.progress import Progress
from platctl.registry.intervals import Calibration, interval, physical_limits
from platctl.registry.model import HeldOut
from platctl.training.committee.blend import PARTS, blend_weights
from platctl.training.committee.encoding import Units
from platctl.training.committee.error_scale import SIGNS, Scale
from platctl.training.committee.joined_graph import Parts
from platctl.training.onnx.graph import evaluate
from platctl.training.onnx.outputs import physical


@dataclass(frozen=True, eq=False)
class OutOfFold:
    """What each sample's round, which never saw its heat, says of it."""

    round: Integers  # (samples,)
    parts: Floats  # (parts, samples, properties), physical; NaN where the round had no results
    signs: Floats  # (signs, samples, properties)
    beyond_range: Floats  # (samples, 1)

    @classmethod
    def of(
        cls, table: Table, folds: Sequence[Fold], rounds: Sequence[Parts], progress: Progress
    ) -> Self:
        samples = len(table.rows)
        gathered = cls(
            np.full(samples, -1),
            np.full((len(PARTS), *table.y.shape), np.nan),
            np.zeros((len(SIGNS), *table.y.shape)),
            np.ones((samples, 1)),
        )
        order = np.argsort(table.rows)
        for number, (fold, parts) in enumerate(zip(folds, rounds, strict=True)):
            progress("Calibrating", number, len(folds))
            rows = order[np.searchsorted(table.rows, fold.test.rows, sorter=order)]
            said = parts.outputs(fold.test.x)
            with_median = np.concatenate([said["parts"], np.zeros_like(said["parts"][:1])])
            values = parts.encoded.units.physical(with_median)
            gathered.round[rows] = number
            gathered.parts[:, rows] = np.where(np.isnan(fold.learn.y).all(axis=0), np.nan, values)
            gathered.signs[:, rows] = said["signs"]
            gathered.beyond_range[rows] = said["beyond_range"]
        return gathered


@dataclass(frozen=True, eq=False)
class Calibrated:
    weights: Floats  # (parts, properties)
    scale: Scale
    scale_unit: Floats  # (properties,) turns the scale into physical units
    calibration: Calibration
    held_out: HeldOut


def calibrate(table: Table, folds: Sequence[Fold], out_of_fold: OutOfFold, seed: int) -> Calibrated:
    """The model's choices come from all rounds; those behind a round's figures, from the others."""
    random, units, heats = np.random.default_rng(seed), Units.of(table.y), table.heats
    unit = np.where(units.spread > 0, units.spread, 1e-9)
    tests = [out_of_fold.round == number for number in range(len(folds))]
    part_errors = out_of_fold.parts - table.y

    value = np.full(table.y.shape, np.nan)
    for fold, test in zip(folds, tests, strict=True):
        weights = blend_weights(part_errors[:, ~test], heats[~test], random)
        value[test] = _possible(fold.learn, (out_of_fold.parts[:, test] * weights[:, None]).sum(0))

    errors = (table.y - value) / unit / out_of_fold.beyond_range
    signs, level = out_of_fold.signs, (value - units.centre) / unit
    residuals, half_width = np.full((2, *table.y.shape), np.nan)
    for test in tests:
        scale = Scale.of(errors[~test], signs[:, ~test], level[~test], heats[~test])
        local = scale.at(signs, level)
        others = Calibration((errors / local)[~test], heats[~test])
        residuals[test] = (errors / local)[test]
        half_width[test] = others.half_widths(0.9) * (local * unit * out_of_fold.beyond_range)[test]

    return Calibrated(
        blend_weights(part_errors, heats, random),
        Scale.of(errors, signs, level, heats),
        unit,
        Calibration(residuals.round(5), heats),
        HeldOut(value, *interval(value, half_width, physical_limits(table.properties))),
    )


def _possible(table: Table, values: Floats) -> Floats:
    """Hold values to what is physically certain, as the stored graph does."""
    unknown = np.isnan(values)
    filled = np.where(unknown, np.inf, values)
    held = evaluate(filled, lambda inputs: {"held": physical(table, inputs)})["held"]
    return np.where(unknown, np.nan, held)
