"""Choosing a trial's runs and their order. `runs` is (runs, varied parameters)."""

from collections.abc import Callable, Sequence

import numpy as np

from platctl.numerics.arrays import Floats, Mask

Terms = Callable[[Floats], Floats]  # from runs to the columns that the analysis fits
Allowed = Callable[[Floats], Mask]

_STARTS, _MOST_PASSES = 4, 12
_RIDGE = 1e-6  # lets a start that shows nothing be improved
_ORDERS, _STEADIEST = 200, 0.25


def best_runs(
    levels: Sequence[Floats],
    count: int,
    terms: Terms,
    allowed: Allowed,
    pool: Floats,
    given: Floats,
    random: np.random.Generator,
) -> Floats:
    """So many runs which, with those `given`, make det(XᵀX) largest, by coordinate exchange.

    The search starts from the `pool`, all of which are allowed. A run may also be swapped for one
    of those, since single coordinates cannot move along a slanting limit.
    """
    found = []
    for _ in range(_STARTS):
        runs = np.vstack([given, pool[random.integers(len(pool), size=count)]])
        for _ in range(_MOST_PASSES):
            before = runs.copy()
            for run in range(len(given), len(runs)):
                runs[run] = _exchanged(runs, run, levels, terms, allowed, pool)
            if np.array_equal(before, runs):
                break
        found.append(runs)
    return max(found, key=lambda runs: determinant(terms(runs)))[len(given) :]


def determinant(x: Floats) -> float:
    return float(np.linalg.det(x.T @ x))


def _exchanged(
    runs: Floats, run: int, levels: Sequence[Floats], terms: Terms, allowed: Allowed, pool: Floats
) -> Floats:
    others = terms(np.delete(runs, run, axis=0))
    inverse = np.linalg.inv(others.T @ others + _RIDGE * np.eye(others.shape[1]))

    def better(tries: Floats) -> Floats:
        """Those that beat the first, best first. A run multiplies det(XᵀX) by 1 plus its gain."""
        x = terms(tries)
        gains = ((x @ inverse) * x).sum(axis=1)
        order = np.argsort(-gains, kind="stable")
        return np.asarray(tries[order[gains[order] > gains[0] * (1 + 1e-6)]])

    best: Floats = next(iter(better(np.vstack([runs[run], pool, runs]))), runs[run])
    for at, own in enumerate(levels):
        tries = np.tile(best, (len(own) + 1, 1))
        tries[1:, at] = own
        if len(tries := better(tries)):
            best = next(iter(tries[allowed(tries)]), best)
    return best


def main_effects(low: Floats, high: Floats) -> Terms:
    """A mean, and for each parameter a term that rises by 1 from its low level to its high one."""
    return lambda runs: np.column_stack([np.ones(len(runs)), (runs - low) / (high - low) - 0.5])


def random_order(runs: Floats, seed: int) -> Floats:
    """One of the quarter of all orders in which the settings follow time least. A lot that put
    all the high runs last would let a drift pass for an effect."""
    random = np.random.default_rng(seed)
    orders = random.permuted(np.tile(np.arange(len(runs)), (_ORDERS, 1)), axis=1)
    time, z = np.linspace(-1, 1, len(runs)), (runs - runs.mean(axis=0)) / runs.std(axis=0)
    trends = np.abs(time @ z[orders]).max(axis=1).round(9)
    return np.asarray(runs[orders[trends <= np.quantile(trends, _STEADIEST)][0]])
