"""Telling from a convergence curve that training went on for too long."""

from collections.abc import Sequence
from dataclasses import dataclass

from platctl.registry.model import CurvePoint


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
