"""How the past heats inside a box, and those outside it, really fared."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from platctl.analysis.practice.window.landing import inside
from platctl.numerics.arrays import Floats, Integers, Mask

LEVEL = 0.9


@dataclass(frozen=True)
class Fared:
    """`passed` is the share of tests that met every limit, with one vote for each heat."""

    heats: int
    failed_heats: int  # those with any failed test
    tests: int
    failed_tests: int
    passed: float | None
    low: float | None  # of its 90% interval
    high: float | None


@dataclass(frozen=True, eq=False)
class PastTests:
    values: Floats  # (tests, varied)
    heats: Integers  # (tests,) numbered from 0
    failed: Mask

    def fared(self, box: Floats) -> tuple[Fared, Fared]:
        """Inside and outside. A heat lay inside if all its tested steel did."""
        strays = np.bincount(self.heats, ~inside(box, self.values).all(axis=1))
        tests, failed = np.bincount(self.heats), np.bincount(self.heats, self.failed)
        within = strays == 0
        return _fared(tests[within], failed[within]), _fared(tests[~within], failed[~within])

    def straddling(self, box: Floats) -> int:
        """The heats with tested steel both inside and outside."""
        within = inside(box, self.values).all(axis=1)
        return len(np.intersect1d(self.heats[within], self.heats[~within]))


def _fared(tests: Integers, failed: Floats | Integers) -> Fared:
    """Clopper and Pearson's interval, which counts heats."""
    if not (heats := len(tests)):
        return Fared(0, 0, 0, 0, None, None, None)
    lost, tail = float((failed / tests).sum()), (1 - LEVEL) / 2
    low = float(betaincinv(heats - lost, lost + 1, tail)) if lost < heats else 0.0
    high = float(betaincinv(heats - lost + 1, lost, 1 - tail)) if lost else 1.0
    counts = int((failed > 0).sum()), int(tests.sum()), int(failed.sum())
    return Fared(heats, *counts, 1 - lost / heats, low, high)
