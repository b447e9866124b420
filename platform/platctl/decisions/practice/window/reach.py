"""Where a window may lie, and what each point of it must meet."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from platctl.analysis.optimization.aims import Aims
from platctl.analysis.optimization.region import Rule
from platctl.analysis.practice.window.probes import Room
from platctl.analysis.practice.window.support import Support
from platctl.analysis.practice.window.surface import Surface
from platctl.decisions.optimization.freedom import Freedom
from platctl.decisions.optimization.groundwork import Groundwork
from platctl.numerics.arrays import Floats
from platctl.plant.specs import Limit

# What can end a range, beside a property's limit and a constraint.
DATA, COMPOSITION, GIVEN = "the data", "the composition limit", "the range given"
USUAL = "its usual range"

_USUAL_SHARES = (0.01, 0.99)


@dataclass(frozen=True)
class Fence:
    """A range that one parameter must keep to."""

    name: str
    limit: Limit

    @property
    def is_written(self) -> bool:
        """Whether somebody wrote its ends, which therefore need no rounding."""
        return self.name in (COMPOSITION, GIVEN)


class Reach:
    """The values that the heats of this `grade` support, or with None those of any grade."""

    def __init__(
        self,
        ground: Groundwork,
        freedom: Freedom,
        exact: Aims,
        rules: Sequence[Rule],
        grade: str | None,
    ) -> None:
        """`exact` lands on its settings, while all other inputs scatter."""
        self.support = Support(exact, freedom.evidence.matters(freedom.concerned), rules, grade)
        self.surface = Surface(exact, ground.bounds, self.support.box)
        # By name, all that a point must meet beside its chance.
        self.rooms: dict[str, Room] = {DATA: self.support.near}
        for at, rule in enumerate(rules):
            self.rooms[rule.constraint.text] = partial(self.support.keeps, at)

        composition, made = ground.start.limits.on_composition(), exact.practice.x[:, exact.varied]
        usual = np.quantile(made, _USUAL_SHARES, axis=0, method="nearest").T.tolist()
        self.fences = [
            [
                Fence(COMPOSITION, composition.get(each.name, Limit())),
                *[Fence(USUAL, Limit(*usual[at]))] * (not freedom.counted[at]),
                Fence(DATA, Limit(*self.support.box[:, at].tolist())),
            ]
            for at, each in enumerate(ground.varied)
        ]


def tightest(fences: Sequence[Sequence[Fence]]) -> tuple[Floats, list[list[Fence]]]:
    """The box that keeps to all, and the fence at each of its sides, in the same shape."""
    lows = [max(own, key=lambda fence: fence.limit.low) for own in fences]
    highs = [min(own, key=lambda fence: fence.limit.high) for own in fences]
    box = np.array([[f.limit.low for f in lows], [f.limit.high for f in highs]])
    return box, [lows, highs]
