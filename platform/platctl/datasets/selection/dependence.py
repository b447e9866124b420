"""Inputs that say nothing of their own: linear functions of others, and near copies."""

import re
from collections.abc import Sequence
from math import ceil

import numpy as np

from platctl.numerics.arrays import Floats, Mask
from platctl.numerics.correlation import likeness, standardised
from platctl.plant.quantities import Quantity, Step

_DERIVED_NAME = re.compile(
    r"ceq|cev|pcm|equiv|drop|diff|delta|total|sum|mean|average|superheat|balance|差|当量|Δ", re.I
)
_MOST_PARTS = 16
# What a formula may leave unexplained, as a share of the spread. Parts are recorded rounded.
_EXACT = 0.02
# It may leave more, up to this, where the column itself has few digits.
_COARSELY_ROUNDED = 0.1


def derived_columns(quantities: Sequence[Quantity], x: Floats) -> dict[int, list[int]]:
    """The columns that are a linear function of two or more others, each with those parts.

    Any member of such a set is a function of the rest. The one to go is one named like a result
    of arithmetic, else the last in process order. An element is made only of other elements.
    """
    z = standardised(x)
    gram = z.T @ z
    element = np.array([quantity.step == Step.COMPOSITION for quantity in quantities])
    free = np.ones(len(quantities), dtype=bool)

    def parts_of(column: int) -> list[int]:
        allowed = free & (element | ~element[column])
        allowed[column] = False
        return _exact_parts(x, column, _best_predictors(gram, column, allowed))

    named = [bool(_DERIVED_NAME.search(quantity.name)) for quantity in quantities]
    derived = {}
    for column in sorted(range(len(quantities)), key=lambda at: (not named[at], -at)):
        if len(parts := parts_of(column)) > 1:
            derived[column] = parts
            free[column] = False
    # Once more, so that no formula rests on a column that went after it.
    return {column: sorted(parts_of(column) or parts) for column, parts in derived.items()}


def _best_predictors(gram: Floats, column: int, allowed: Mask) -> list[int]:
    """Greedy forward regression, by a partial Cholesky factorisation of the Gram matrix."""
    left, shared, least = gram.diagonal().copy(), gram[column].copy(), 1e-9 * gram.diagonal()
    factors = np.zeros((_MOST_PARTS, len(gram)))
    chosen: list[int] = []
    while len(chosen) < _MOST_PARTS and left[column] > 1e-12 * gram[column, column]:
        usable = (allowed & (left > least)).nonzero()[0]
        if not len(usable):
            break
        best = int(usable[(shared[usable] ** 2 / left[usable]).argmax()])
        factors[len(chosen)] = factor = (gram[best] - factors[:, best] @ factors) / left[
            best
        ] ** 0.5
        left -= factor * factor
        shared -= factor * factor[column]
        chosen.append(best)
    # Blanks spoil this fit, so it only rules out the hopeless.
    return chosen if left[column] < 0.5 * gram[column, column] else []


def _exact_parts(x: Floats, column: int, candidates: list[int]) -> list[int]:
    """Those of the candidates that the column is a linear function of, if it is one."""
    while candidates:
        rows = x[:, [column, *candidates]]
        rows = _distinct(rows[~np.isnan(rows).any(axis=1)])
        # Few distinct rows fit any formula.
        if len(rows) < 4 * (len(candidates) + 2):
            candidates = candidates[:-1]
            continue
        weights, residual = _formula(rows)
        if not residual <= 1:
            return []
        needed = [part for part, weight in zip(candidates, weights, strict=True) if weight]
        if needed == candidates:
            return candidates
        candidates = needed
    return []


def _distinct(rows: Floats) -> Floats:
    """At most 1,000 different rows, evenly spread."""
    fingerprints = (rows * np.sqrt(np.arange(2, rows.shape[1] + 2))).sum(axis=1)
    first = np.sort(np.unique(fingerprints, return_index=True)[1])
    return rows[first[:: len(first) // 1000 + 1]]


def _formula(rows: Floats) -> tuple[Mask, float]:
    """Fit the first column to the others: which of them count, and the residual as a multiple of
    what an exact formula may leave."""
    columns, keep = np.ascontiguousarray(rows.T), np.ones(len(rows), dtype=bool)
    last_kept = ceil(0.98 * (len(rows) - 1))
    for _ in range(3):  # a few mistyped rows do not undo a formula
        kept = columns.compress(keep, axis=1)
        varies, centre = (kept != kept[:, :1]).any(axis=1), kept.mean(axis=1, keepdims=True)
        kept -= centre
        gram = kept @ kept.T
        spread = np.sqrt(gram.diagonal() / kept.shape[1])
        scale = varies / np.where(varies, spread, 1)
        gram *= scale * scale[:, None]
        weights = np.linalg.lstsq(gram[1:, 1:], gram[1:, 0], rcond=1e-14)[0]
        sides = np.append(1 / (spread[0] or 1), -weights * scale[1:])
        errors = abs(sides @ (columns - centre))
        fitted, keep = keep, errors <= np.partition(errors, last_kept)[last_kept]
    residual = float(np.sqrt(np.mean(errors[fitted] ** 2)))
    if residual > _COARSELY_ROUNDED or not varies[0]:
        return weights > 0, np.inf
    z = kept.T * scale
    rounding = np.diff(np.unique(rows[:, 0])).min() / spread[0] / np.sqrt(12)
    allowed = max(_EXACT, min(1.2 * rounding, _COARSELY_ROUNDED))
    # Clusters far apart pass that test too, but not one of order within the clusters.
    pair = np.column_stack([z[:, 0], z[:, 1:] @ weights])
    in_order = residual < 1e-6 or likeness(pair)[0, 1] > 0.98
    precision = np.linalg.pinv(gram[1:, 1:], hermitian=True).diagonal()
    counts = abs(weights) > np.maximum(5 * residual * np.sqrt(abs(precision)), 1e-6)
    return counts, residual / allowed if in_order else np.inf
