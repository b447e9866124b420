"""Learning which inputs make a property's far misses likelier. No limit is looked at."""

from itertools import combinations

import numpy as np

from platctl.datasets.table import Table, subset
from platctl.numerics.arrays import Floats, Mask
from platctl.numerics.by_heat import votes
from platctl.numerics.rare_events import DEPTHS, Suspects, misses
from platctl.registry.standardised_columns import Columns
from platctl.registry.uncertainty.tails import Tail, Term

_KNOTS = (0.02, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.98)
_RIDGE = 0.1  # for a term's whole height
_LEAST_HEATS = 40


def suspects_in(table: Table, columns: Columns) -> Suspects:
    grades = np.unique(table.grades, return_inverse=True)[1]
    return Suspects(columns.standardised(table.x), table.heats, grades, table.times)


def learned_tails(table: Table, errors: Floats, residuals: Floats) -> tuple[Tail, ...]:
    """The causes are sought in the `errors`, which are free of the plant's level. The tails are
    those of the `residuals`, which chances are counted from. Both are in local scales."""
    tails = []
    for output in range(len(table.properties)):
        known = ~np.isnan(errors[:, output] + residuals[:, output])
        if len(np.unique(table.heats[known])) < _LEAST_HEATS:
            continue
        some = subset(table, known)
        columns = Columns.of(some.inputs, some.x)
        suspects = suspects_in(some, columns)
        for side in (-1, 1):
            if causes := suspects.search(errors[known, output], side).causes:
                at_depths = [misses(residuals[known, output], side, depth) for depth in DEPTHS]
                missed = max(at_depths, key=lambda m: suspects.weigh(m, causes[0]).evidence)
                if missed.any():
                    tails.append(fitted_tail(some, columns, causes, missed, output, side))
    return tuple(tails)


def fitted_tail(
    table: Table, columns: Columns, causes: list[int], missed: Mask, output: int, side: int
) -> Tail:
    """A logistic regression, one cause after the other, in which each heat has one vote."""
    weights, odds, terms = votes(table.heats), np.zeros(len(missed)), []
    for cause in causes:
        column, level = int(columns.source[cause]), columns.level[cause]
        values = table.x[:, column]
        if level >= 0:
            knots, shapes = level + np.array([-1.0, 0, 1]), np.array([[0.0, 1, 0]])
        else:
            knots, shapes = _ramps(values)
        fits = [_logistic(np.interp(values, knots, s), odds, missed, weights) for s in shapes]
        likelihood, _, heights = np.array(fits).T
        # So few misses cannot choose a shape, so each counts as far as it is likely.
        shares = np.exp(likelihood - likelihood.max())
        terms.append(Term(column, knots, (shares / shares.sum() * heights @ shapes).round(6)))
        odds += np.interp(values, knots, terms[-1].heights)
    intercept = _logistic(np.zeros(len(missed)), odds, missed, weights)[1]
    share = float(np.average(missed, weights=weights))
    return Tail(output, side, round(share, 8), round(intercept, 6), tuple(terms))


def _ramps(values: Floats) -> tuple[Floats, Floats]:
    """Knots, and (shapes, knots): each rises from 0 at one knot to 1 at a later one."""
    knots = np.unique(np.quantile(values, _KNOTS, method="nearest"))
    if len(knots) < 2:
        knots = np.unique([values.min(), knots[0], values.max()])
    return knots, np.array([np.interp(knots, ends, (0, 1)) for ends in combinations(knots, 2)])


def _logistic(
    term: Floats, odds: Floats, missed: Mask, weights: Floats
) -> tuple[float, float, float]:
    """The log likelihood, the intercept and the term's slope, beside log odds that are given."""
    design, ridge = np.column_stack([np.ones(len(term)), term]), np.array([1e-6, _RIDGE])
    found = np.array([np.log(np.average(missed, weights=weights) / np.exp(odds).mean() + 1e-9), 0])
    for _ in range(40):
        total = odds + design @ found
        chance = 1 / (1 + np.exp(-total))
        information = (design.T * (weights * chance * (1 - chance))) @ design + np.diag(ridge)
        step = np.linalg.solve(information, (weights * (missed - chance)) @ design - ridge * found)
        if (longest := np.abs(step).max()) < 1e-7:
            break
        found = found + step / max(longest / 2, 1)
    likelihood = weights @ (missed * total - np.logaddexp(0, total)) - ridge @ found**2 / 2
    return float(likelihood), float(found[0]), float(found[1])
