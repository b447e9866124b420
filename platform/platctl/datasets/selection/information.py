"""Which inputs tell the most about the properties."""

from collections.abc import Sequence

import numpy as np

from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.numerics.by_heat import numbered
from platctl.numerics.correlation import ranks, standardised
from platctl.numerics.rare_events import Suspects

# What counts of a difference between grades or between stretches of time. Those differ in much
# that is not recorded, so they are weak evidence, but they are all there is for some settings.
_BETWEEN_GROUPS = 0.3


def most_informative(
    x: Floats, is_text: Mask, y: Floats, count: int, groups: Sequence[Integers], given: int
) -> list[int]:
    """The first `given` columns of x, and `count` more by forward selection, best first.

    Each step takes the input whose curve most raises the likelihood, summed over the properties,
    beyond what the inputs taken so far explain and what chance would give. Each of the `groups`
    has a code for each sample.
    """
    basis = curve_terms(x, is_text)  # (samples, inputs, terms)
    _, inputs, terms = basis.shape
    freedom = basis.any(axis=0).sum(axis=1)
    fits = [_Regression(basis, column, groups) for column in y.T[standardised(y).any(axis=0)]]
    chosen: list[int] = []
    for step in range(given + count):
        gains = np.zeros(inputs)
        for fit in fits:
            beyond_chance = fit.gains() - freedom
            # The second term orders the inputs that no property needs.
            gains += np.maximum(beyond_chance, 0) + 1e-3 * beyond_chance
        gains[chosen] = -np.inf
        chosen.append(step if step < given else int(np.argmax(gains)))
        for fit in fits:
            fit.take(slice(chosen[-1] * terms, (chosen[-1] + 1) * terms))
    return chosen


def behind_rare_misses(
    x: Floats,
    is_text: Mask,
    y: Floats,
    chosen: list[int],
    groups: Sequence[Integers],
    heats: Integers,
    grades: Integers,
    times: Floats,
) -> list[int]:
    """The columns that make far misses likelier, once the `chosen` ones have been fitted.

    Such a column hardly moves the mean, so it seems to tell little.
    """
    curves = curve_terms(x[:, chosen], is_text[chosen]).reshape(len(x), -1)
    levels = [(at, level) for at in np.flatnonzero(is_text) for level in np.unique(x[:, at])]
    source = [*np.flatnonzero(~is_text).tolist(), *(int(at) for at, _ in levels)]
    z = np.column_stack(
        [standardised(x[:, ~is_text]), *(2.0 * (x[:, at] == level) for at, level in levels)]
    )
    found: list[int] = []
    for results in y.T[standardised(y).any(axis=0)]:
        known = ~np.isnan(results)
        both = np.column_stack([curves[known], standardised(results[known, None])])
        both = both[:, both.any(axis=0)] - both[:, both.any(axis=0)].mean(axis=0)
        for codes in groups:
            both = mostly_within(both, codes[known], 0)
        sums = both.T @ both
        slopes = np.linalg.solve(sums[:-1, :-1] + np.eye(len(sums) - 1), sums[:-1, -1])
        errors = both[:, -1] - both[:, :-1] @ slopes
        suspects = Suspects(z[known], heats[known], grades[known], times[known])
        found += [source[at] for side in (-1, 1) for at in suspects.search(errors, side).causes]
    return list(dict.fromkeys(found))


class _Regression:
    """A ridge regression of one property that grows by one input's terms at a time."""

    def __init__(self, basis: Floats, results: Floats, groups: Sequence[Integers]) -> None:
        known = ~np.isnan(results)
        self._samples, (_, self._inputs, self._terms) = int(known.sum()), basis.shape
        design = basis[known].reshape(self._samples, -1)
        design = design - design.mean(axis=0)
        # Clipped, so that one wild result does not choose the inputs.
        target = standardised(np.clip(standardised(results[known, None]), -4, 4))[:, 0]
        for codes in groups:
            design, target = (mostly_within(v, codes[known]) for v in (design, target))
        self._gram = design.T @ design
        blocks = self._gram.reshape(2 * (self._inputs, self._terms))
        self._blocks = np.einsum("itiu->itu", blocks) + np.eye(self._terms)
        self._shared = design.T @ target
        self._left = float(target @ target)
        self._factors = np.zeros((0, design.shape[1]))

    def gains(self) -> Floats:
        shared = self._shared.reshape(self._inputs, self._terms, 1)
        blocks = self._blocks + 1e-6 * np.eye(self._terms)
        explained = (shared * np.linalg.solve(blocks, shared)).sum(axis=(1, 2))
        share = np.clip(explained / self._left, 0, 1 - 1e-9)
        return np.asarray(-self._samples * np.log1p(-share))

    def take(self, terms: slice) -> None:
        rows = self._gram[terms] - self._factors[:, terms].T @ self._factors
        rows[:, terms] += np.eye(self._terms)
        root = np.linalg.cholesky(rows[:, terms])
        factor, step = np.linalg.solve(root, rows), np.linalg.solve(root, self._shared[terms])
        self._factors = np.vstack([self._factors, factor])
        self._shared = self._shared - factor.T @ step
        self._left -= float(step @ step)
        parts = factor.reshape(self._terms, self._inputs, self._terms)
        self._blocks = self._blocks - np.einsum("kit,kiu->itu", parts, parts)


def mostly_within(values: Floats, codes: Integers, between: float = _BETWEEN_GROUPS) -> Floats:
    group = numbered(codes)
    members = (np.arange(group.max() + 1)[:, None] == group) / np.bincount(group)[:, None]
    return np.asarray(values - ((1 - between) * (members @ values))[group])


def curve_terms(x: Floats, is_text: Mask) -> Floats:
    """Terms that draw a bent curve for a number, and a step for each level of a text."""
    levels = int(np.nanmax(x[:, is_text], initial=0))
    basis = np.zeros((*x.shape, max(3, levels)))
    order = standardised(ranks(x))
    for term, values in enumerate((np.clip(standardised(x), -4, 4), order**2, order**3)):
        basis[:, :, term] = standardised(values)
    for column in np.flatnonzero(is_text):
        steps = x[:, [column]] == np.arange(1, basis.shape[2] + 1)
        basis[:, column] = standardised(steps.astype(float))
    return basis
