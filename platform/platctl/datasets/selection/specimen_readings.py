"""Whether a column was measured on the specimen, beside a result, and not set before it.

A strong cause correlates with a result as closely as a second measurement does. They differ in
what else they follow. A setting has its own reasons, and the other inputs act beside it. A
measurement moves with whatever moves the result: with each of the other inputs, in the same
proportion, and with the scatter that none of them explains.
"""

from dataclasses import dataclass

import numpy as np

from platctl.numerics.arrays import Floats, Integers
from platctl.numerics.by_heat import deviations
from platctl.numerics.correlation import standardised

_LEAST_HEATS = 20
_MOST_CAUSES = 20
# In standard errors: where a cause is taken into account, and where an effect is beyond doubt.
_NOTABLE, _CLEAR = 2, 3.5
_LEAST_CORRELATION = 0.4
# The causes' effects on the column must point as those on the result do, and be this large.
_LEAST_AGREEMENT, _LEAST_PROPORTION = 0.9, 0.75
# No lab repeats its own result this closely.
_TOO_CLOSE = 0.998


@dataclass(frozen=True)
class Pair:
    """A column and a result, on the samples that have both."""

    values: Floats  # (samples, 2)
    heats: Integers
    grades: Integers


def follows_result(pair: Pair, causes: Floats, rivals: Floats) -> list[int]:
    """The `causes` (samples, inputs) whose effect on the result shows in the column too, if the
    column behaves as a measurement. `rivals` are inputs that may be causes or measurements."""
    if len(np.unique(pair.heats)) < _LEAST_HEATS:
        return []
    shown = _shown_effects(pair, causes)
    if not shown or (rivals.size and _shown_effects(pair, np.hstack([causes, rivals])) is None):
        return []
    in_heats, retests = _within(pair.values, pair.heats), len(pair.heats) - len(set(pair.heats))
    # What is measured on the specimen differs between a heat's specimens, as the result does.
    spread_column, spread_result = in_heats.std(axis=0)
    if retests >= _LEAST_HEATS and spread_column < spread_result / 2:
        return []
    if len(shown) > 1:
        return shown
    # One cause is not enough: an operator may have set the column by it.
    second_sign = _move_together(in_heats, retests) or _is_converted(pair.values)
    return shown if second_sign and not _others_act_beside(pair, causes, shown[0]) else []


def _others_act_beside(pair: Pair, causes: Floats, shown: int) -> bool:
    """Whether another cause moves the result while the column and the shown cause stay fixed."""
    every = _within(np.hstack([pair.values, causes]), pair.grades)
    fixed = every[:, [0, 2 + shown]]
    left = every - fixed @ np.linalg.lstsq(fixed, every, rcond=None)[0]
    freedom = len(np.unique(pair.heats)) - 2
    return any(_move_together(left[:, [1, at]], freedom, 0) for at in range(2, left.shape[1]))


def _is_converted(values: Floats) -> bool:
    """Whether the column is in proportion to the result, as a hardness is, or all but equal."""
    (first, second), r = values.std(axis=0), _correlation(standardised(values))
    column, result = values.mean(axis=0)
    return abs(r) >= _TOO_CLOSE or abs(r * first * result - second * column) < 0.2 * second * column


def _shown_effects(pair: Pair, causes: Floats) -> list[int] | None:
    """The causes that clearly move both alike, or None if the column does not follow the result."""
    count = len(np.unique(pair.heats))
    # Settings are chosen by grade, and so would seem to follow the chemistry.
    values = _within(pair.values, pair.grades)
    taken, directions = _strongest(_within(causes, pair.grades), values[:, 1], count)
    effects = directions.T @ values  # (causes taken, column and result)
    scatter = values - directions @ effects
    if not taken or not _move_together(scatter, count - len(taken)):
        return None
    slope = scatter[:, 0] @ scatter[:, 1] / (scatter[:, 1] @ scatter[:, 1])
    seen, due = effects[:, 0], slope * effects[:, 1]
    agreement = _correlation(np.column_stack([seen, due]))
    if agreement < _LEAST_AGREEMENT or seen @ due < _LEAST_PROPORTION * due @ due:
        return None
    clear = (effects**2 * count >= _CLEAR**2 * (scatter**2).sum(axis=0)).all(axis=1)
    return [taken[at] for at in np.flatnonzero(clear & (seen / due >= _LEAST_PROPORTION))]


def unexplained(result: Floats, causes: Floats, groups: Integers) -> tuple[Floats, Floats]:
    """A result about its group's mean, in its own unit, and what the `causes` leave of that."""
    centred = deviations(result, groups)
    _, directions = _strongest(_within(causes, groups), centred, len(result))
    return centred, centred - directions @ (directions.T @ centred)


def _within(values: Floats, groups: Integers) -> Floats:
    """Each column about its group's mean, with wild values drawn in and blanks at 0."""
    values = standardised(np.clip(standardised(values), -4, 4))
    _, member, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    sums = np.zeros((len(sizes), values.shape[1]))
    np.add.at(sums, member, values)
    return np.asarray(values - (sums / sizes[:, None])[member])


def _strongest(causes: Floats, result: Floats, heats: int) -> tuple[list[int], Floats]:
    """The causes that explain the result, best first, and what each adds as a unit vector."""
    taken: list[int] = []
    directions = np.zeros((len(result), 0))
    for _ in range(min(_MOST_CAUSES, heats // 5, causes.shape[1])):
        sizes = (causes**2).sum(axis=0)
        gains = (result @ causes) ** 2 / np.where(sizes > 1e-6 * len(result), sizes, np.inf)
        best = int(np.argmax(gains))
        if gains[best] * heats <= _NOTABLE**2 * (result @ result) + 1e-9:
            break
        direction = causes[:, best] / np.sqrt(sizes[best])
        result = result - direction * (direction @ result)
        causes = causes - np.outer(direction, direction @ causes)
        taken.append(best)
        directions = np.column_stack([directions, direction])
    return taken, directions


def _move_together(values: Floats, freedom: int, least: float = _LEAST_CORRELATION) -> bool:
    r = abs(_correlation(values))
    return r >= least and r**2 * (freedom - 2) > _CLEAR**2 * (1 - r**2) and freedom > 2


def _correlation(pair: Floats) -> float:
    """Of two centred columns; 0 where either is flat."""
    (first, shared), (_, second) = pair.T @ pair
    return float(shared / np.sqrt(first * second)) if min(first, second) > 1e-9 else 0
