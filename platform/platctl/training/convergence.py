"""Points of the convergence curve, and whether they show that training went on for too long."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from platctl.datasets.table import Variable
from platctl.numerics.arrays import Floats
from platctl.registry.model import CurvePoint, Split


def curve_point(
    epoch: int, split: Split, errors: Floats, properties: tuple[Variable, ...]
) -> CurvePoint:
    """Pool errors (samples, properties; NaN for none), each as a share of its training range."""
    ranges = np.array([p.high - p.low if p.high > p.low else np.nan for p in properties])
    shares = np.abs(errors) / ranges
    shares = shares[~np.isnan(shares)]
    if not len(shares):
        return CurvePoint(epoch, split, 0.0, 0.0)
    return CurvePoint(epoch, split, float(np.sqrt(np.mean(shares**2))), float(shares.max()))


@dataclass(frozen=True)
class Overfit:
    """The verification RMS error at its lowest and at the end, as shares of the training range."""

    lowest_epoch: int
    lowest: float
    last_epoch: int
    last: float


def overfit(curve: Sequence[CurvePoint]) -> Overfit | None:
    """Where the error was lowest in the first half of training, and has since risen by a tenth."""
    points = [point for point in curve if point.split == "verification"]
    if not points:
        return None
    best, last = min(points, key=lambda point: point.rms_error), points[-1]
    if best.epoch > last.epoch / 2 or last.rms_error <= 1.1 * best.rms_error:
        return None
    return Overfit(best.epoch, best.rms_error, last.epoch, last.rms_error)
