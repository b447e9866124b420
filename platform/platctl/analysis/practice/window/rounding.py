"""A box in figures that an operator can set, and what keeps each of its sides from going on."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from platctl.analysis.practice.window.probes import Room, grid_places, lows, points_at
from platctl.analysis.practice.window.widest import Domain
from platctl.numerics.arrays import Floats, Mask
from platctl.progress import Progress, silent

_STEPS_PER_WIDTH, _FEWEST_STEPS = 12, 3
_MOST_ROUNDS = 40


class Stop(NamedTuple):
    """A point that a demand closes."""

    demand: int  # its position among the rooms
    point: Floats


@dataclass(frozen=True, eq=False)
class Rounded:
    box: Floats
    # By side (0 is the low one) and input. None where the box reaches the end of its domain.
    stops: dict[tuple[int, int], Stop | None]


def round_steps(widths: Floats, readings: Floats) -> Floats:
    """A 1 or a 5 in the last place. It is no finer than the plant's readings, unless the range
    holds hardly any of those."""
    wanted = np.maximum(widths / _STEPS_PER_WIDTH, np.minimum(readings, widths / _FEWEST_STEPS))
    wanted = np.where(wanted > 0, wanted, 1) * (1 + 1e-9)
    power = 10.0 ** np.floor(np.log10(wanted))
    return np.asarray(np.where(wanted >= 5 * power, 5 * power, power))


def plain(values: Floats) -> Floats:
    """Without the last bits that arithmetic leaves."""
    return np.array([float(f"{value:.12g}") + 0.0 for value in values.flat]).reshape(values.shape)


def rounded_inward(
    box: Floats,
    rooms: Sequence[Room],
    domain: Domain,
    written: Mask,
    readings: Floats,
    progress: Progress = silent,
) -> Rounded | None:
    """Every point of it has room, and no side can take another step. None if nothing is left.

    `written` (2, inputs) marks the ends of the domain that are figures already, as limits are.
    """
    steps = round_steps(np.ptp(box, axis=0), readings)
    free = domain.box[1] > domain.box[0]
    ends = np.where(written | ~free, domain.box, _ends_of(domain, steps))
    reached = abs(box - domain.box) < 1e-3 * steps
    box = np.where(reached, ends, _inward(box, steps))
    stops: dict[tuple[int, int], Stop | None] = {}

    def stepped(side: int, at: int, way: int) -> float:
        """The next figure from this side, upward or downward."""
        count = np.floor(way * box[side, at] / steps[at] + 1e-6) + 1
        return float(plain(way * count * steps[[at]])[0].clip(*ends[:, at]))

    def narrowed() -> bool:
        """Draw in the side that is nearest to a closed point, until there is none."""
        for _ in range(_MOST_ROUNDS * len(steps)):
            progress("Rounding", 0, None)
            if (box[0] >= box[1])[free].any():
                return False
            if not (stop := _closed(rooms, box)):
                return True
            away = np.where(free, abs(box - stop.point) / steps, np.inf)
            away -= 1e-3 * np.ptp(box, axis=0) / steps  # among equals, the step that loses least
            side, at = divmod(int(away.argmin()), len(steps))
            box[side, at], stops[side, at] = stepped(side, at, 1 - 2 * side), stop
        return False

    if not narrowed():
        return None
    stops.clear()
    for _, side, at in product(range(_MOST_ROUNDS), (0, 1), range(len(steps))):
        if (side, at) in stops:
            continue
        progress("Rounding", 0, None)
        further, slab = stepped(side, at, 2 * side - 1), box.copy()
        slab[:, at] = further
        if further == box[side, at]:
            stops[side, at] = None
        elif stop := _closed(rooms, slab):
            stops[side, at] = stop
        else:
            box[side, at] = further
    return Rounded(box, stops) if narrowed() else None


def _inward(box: Floats, steps: Floats) -> Floats:
    return plain(
        np.array([np.ceil(box[0] / steps - 1e-6), np.floor(box[1] / steps + 1e-6)]) * steps
    )


def _ends_of(domain: Domain, steps: Floats) -> Floats:
    """Rounded inward. Where that alone would shut out today's value, in finer steps."""
    ends, outward = _inward(domain.box, steps), np.array([[-1], [1]])
    for finer in (_inward(domain.box, steps / 10**places) for places in (1, 2, 3)):
        mends = (outward * (domain.today - ends) > 0) & (outward * (domain.today - finer) <= 0)
        ends = np.where(mends, finer, ends)
    return ends


def _closed(rooms: Sequence[Room], box: Floats) -> Stop | None:
    """A corner mostly shows it, and is quicker to try."""
    corners = points_at(box, grid_places(box))
    for at, room in enumerate(rooms):
        if (found := room(corners)).min() < 0:
            return Stop(at, corners[found.argmin()])
    for at, room in enumerate(rooms):
        if (low := lows(room, box)).values[0] < 0:
            return Stop(at, points_at(box, low.places[0]))
    return None
