"""One row's results in bins, with the normal curve that its figures rest on."""

import math
from dataclasses import dataclass

import numpy as np

from platctl.decisions.quality.capability.judging import Row
from platctl.decisions.quality.capability.steels import Steel
from platctl.numerics.arrays import Floats, Integers
from platctl.numerics.rounding import rounding_step

_FEWEST_BINS, _MOST_BINS = 6, 40
_ROUND_WIDTHS = 1, 2, 5, 10
_REACH, _POINTS = 3.5, 81  # of the curve, in sd


@dataclass(frozen=True, eq=False)
class Histogram:
    """Results that are known only as bounds are in no bin.

    Attributes:
        name: Such as "Rm of 51CrV4".
        noun: What is counted: "test" or "heat".
        failed: How many of each bin's `counts` lie beyond a limit.
        curve: (2, points), values and the counts expected in a bin there. Empty without an index.
    """

    name: str
    noun: str
    edges: Floats
    counts: Integers
    failed: Integers
    curve: Floats


def histogram_of(steel: Steel, row: Row) -> Histogram:
    measured = ~np.isnan(steel.values)
    values = steel.values[measured]
    edges = _edges(values, steel) if len(values) else np.empty(0)
    bins = np.searchsorted(edges, values, "right") - 1
    counts, failed = (
        np.bincount(some, minlength=max(len(edges) - 1, 0))
        for some in (bins, bins[steel.failed[measured]])
    )
    curve = np.empty((2, 0))
    if row["effective_samples"] is not None:
        scores = np.linspace(-_REACH, _REACH, _POINTS)
        peak = row["samples"] * (edges[1] - edges[0]) / (row["sd"] * math.sqrt(2 * math.pi))
        curve = np.array([row["mean"] + row["sd"] * scores, peak * np.exp(-(scores**2) / 2)])
    return Histogram(steel.name, steel.noun, edges, counts, failed, curve)


def _edges(values: Floats, steel: Steel) -> Floats:
    """Each bin holds as many of the lab's steps as the next, and one begins at a limit."""
    span = float(np.ptp(values)) or abs(values[0]) / 10 or 1.0
    wanted = span / np.clip(1.5 * math.sqrt(len(values)), _FEWEST_BINS, _MOST_BINS)
    step, decade = rounding_step(values), 10.0 ** math.floor(math.log10(wanted))
    width = decade * min(_ROUND_WIDTHS, key=lambda each: abs(math.log(each * decade / wanted)))
    width = step * max(round(width / step), 1) if step else width
    nudge, (low, high) = step / 2 or width * 1e-6, (steel.limit.low, steel.limit.high)
    start = low if math.isfinite(low) else high + 2 * nudge if math.isfinite(high) else 0
    if step:  # onto the values' own grid
        start = values[0] + step * math.ceil((start - values[0]) / step - 1e-6)
    first, last = np.floor((np.array([values.min(), values.max()]) - start + nudge) / width)
    return np.asarray(start - nudge + width * np.arange(first, last + 2))
