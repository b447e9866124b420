"""Back-propagation after every sample, compiled. It is float32 throughout.

Each layer's bias is the weight of one more input that is always 1. Hidden units lie along the
last axis, padded to whole vector registers, so every inner loop is a few SIMD instructions.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import numba
import numpy as np
from numpy.typing import NDArray

from platctl.numerics.arrays import Floats
from platctl.training.paper.simd_lanes import LANES, load, store, total

Singles = NDArray[np.float32]
f32 = np.float32

_CACHE_LINE = 64
# A change that only decays would become denormal, and many times slower to compute with.
# This keeps it normal, and is far too small to move a weight.
_FLOOR = f32(1e-30)
# Rows of the scratch array. The last three mark the real units, the bias, and where to floor.
_SUMS, _UNITS, _REAL, _BIAS, _FLOORS = range(5)


@dataclass(frozen=True, eq=False)
class Network:
    """One hidden layer, with the last change of each weight."""

    hidden: int
    first: Singles  # (columns + 1, padded units)
    second: Singles  # (properties, padded units); the unit after the last is the bias
    first_change: Singles
    second_change: Singles

    @classmethod
    def of(cls, first: Floats, second: Floats) -> Self:
        """From (columns + 1, hidden) and (hidden + 1, properties), each with its biases last."""
        hidden = first.shape[1]
        width = (hidden // LANES + 1) * LANES
        network = cls(hidden, *(_zeros(rows, width) for rows in (len(first), second.shape[1]) * 2))
        network.first[:, :hidden] = first
        network.second[:, : hidden + 1] = second.T
        return network

    def weights(self) -> tuple[Floats, Floats]:
        """In the layout that `of` takes."""
        first, second = self.first[:, : self.hidden], self.second[:, : self.hidden + 1].T
        return first.astype(np.float64), second.astype(np.float64)

    def learn(
        self, x: Floats, y: Floats, epochs: int, learning_rate: float, momentum: float, alpha: float
    ) -> None:
        """Pass over the scaled samples in order. A NaN in `y` adds nothing to the error."""
        inputs = np.ones((len(x), x.shape[1] + 1), f32)
        inputs[:, :-1] = x
        scratch = _zeros(5, self.first.shape[1])
        scratch[_REAL, : self.hidden] = scratch[_BIAS, self.hidden] = 1
        scratch[_FLOORS, : self.hidden + 1] = _FLOOR
        _learn(
            *(self.first, self.second, self.first_change, self.second_change),
            *(inputs, np.ascontiguousarray(y, f32), scratch, epochs),
            *(f32(learning_rate * (1 - momentum)), f32(learning_rate * momentum), f32(alpha / 2)),
        )


def _zeros(rows: int, width: int) -> Singles:
    """Aligned, since a vector that straddles two cache lines takes twice as long to store."""
    room = np.zeros(rows * width + _CACHE_LINE, f32)
    start = -room.ctypes.data % _CACHE_LINE // room.itemsize
    return room[start : start + rows * width].reshape(rows, width)


def _compiled(function: Callable[..., Any]) -> Any:
    compiled: Any = numba.njit(function, error_model="numpy", nogil=True)
    # With no folder to write to, numba refuses; each process then compiles for itself.
    with suppress(RuntimeError):
        compiled.enable_caching()
    return compiled


@_compiled
def _tanh(z: Any) -> Any:
    """Of a number or of lanes, within 5e-7 and never past ±1.

    Lambert's continued fraction gives tanh(z/4), and the double-angle formula is applied twice.
    """
    u = min(max(z, f32(-8)), f32(8)) * f32(0.25)
    square = u * u
    above = u * (f32(1) + square * (f32(1 / 9) + square * f32(1 / 945)))
    below = f32(1) + square * (f32(4 / 9) + square * f32(1 / 63))
    above, below = f32(2) * above * below, above * above + below * below
    return f32(2) * above * below / (above * above + below * below)


@_compiled
def _learn(
    first: Singles,
    second: Singles,
    first_change: Singles,
    second_change: Singles,
    x: Singles,
    y: Singles,
    scratch: Singles,
    epochs: int,
    step: np.float32,
    carry: np.float32,
    slope: np.float32,
) -> None:
    starts = range(0, first.shape[1], LANES)
    deltas = np.zeros(len(second), f32)
    for start in starts:
        sums = load(scratch, _SUMS, start)
        for column in range(len(first)):
            sums = sums + x[0, column] * load(first, column, start)
        store(scratch, _SUMS, start, sums)
    for _ in range(epochs):
        for sample in range(len(x)):
            following = sample + 1 if sample + 1 < len(x) else 0
            for start in starts:
                units = _tanh(slope * load(scratch, _SUMS, start))
                store(scratch, _UNITS, start, units + load(scratch, _BIAS, start))
            for output in range(len(second)):
                z = f32(0)
                for start in starts:
                    z += total(load(second, output, start) * load(scratch, _UNITS, start))
                predicted, wanted = _tanh(slope * z), y[sample, output]
                error = f32(0) if np.isnan(wanted) else wanted - predicted
                deltas[output] = step * slope * error * (f32(1) - predicted * predicted)
            for start in starts:
                units, real = load(scratch, _UNITS, start), load(scratch, _REAL, start)
                floor = load(scratch, _FLOORS, start)
                blame = sums = real * f32(0)
                for output in range(len(second)):
                    weights = load(second, output, start)
                    change = load(second_change, output, start)
                    blame = blame + deltas[output] * weights
                    change = carry * change + floor + deltas[output] * units
                    store(second_change, output, start, change)
                    store(second, output, start, weights + change)
                blame, floor = blame * (real * slope * (f32(1) - units * units)), floor * real
                # While a new weight is in a register, the following sample's sum takes it up.
                for column in range(len(first)):
                    change = load(first_change, column, start)
                    change = carry * change + floor + x[sample, column] * blame
                    weights = load(first, column, start) + change
                    store(first_change, column, start, change)
                    store(first, column, start, weights)
                    sums = sums + x[following, column] * weights
                store(scratch, _SUMS, start, sums)
