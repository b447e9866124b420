"""What has changed in one quantity: its level or its scatter, in all steel or in some grades."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from platctl.analysis.quality.screening.departures import Departures
from platctl.analysis.quality.screening.stretches import LEAST_NEW, LEAST_PAST, Series, Stretch
from platctl.numerics.arrays import Floats, Mask

# The shares of a quantity's risk of a false alarm.
_ALL_STEEL, _SINGLE_GRADES, _SCATTER = 0.6, 0.25, 0.15
# Among hundreds of heats, less than this can be certain and still matter to nobody.
_LEAST_SHIFT, _LEAST_WIDENING = 0.5, 1.3


@dataclass(frozen=True, eq=False)
class Change:
    """`size` is a level's shift in the quantity's unit, or the factor by which its scatter grew.

    `spread` is the usual scatter of these heats, and 0 where the quantity had never varied.
    """

    kind: Literal["level", "scatter"]
    grade: int | None
    stretch: Stretch
    size: float
    spread: float


def changes_in(found: Departures, risk: float) -> list[Change]:
    """In a steady plant, whatever its campaigns, there is any with a chance of about `risk`."""
    grades, first = found.steel.grades, found.steel.first
    new = np.bincount(grades[first:][~np.isnan(found.gaps[first:])], minlength=1)
    several = len(np.unique(grades[~np.isnan(found.gaps)])) > 1
    single = np.flatnonzero(new >= LEAST_NEW).tolist()
    changes = []
    for grade in single:
        changes.append(_from_constant(found, grade))
        if several:
            changes.append(_in_grade(found, grade, risk * _SINGLE_GRADES / len(single)))
    in_all = Series(found.scores, grades, first).moved(risk * _ALL_STEEL)
    own = [change for change in changes if change]
    if in_all and all(change.stretch.strength < in_all.strength for change in own):
        own = [_level(found, None, in_all)]
    elif not several:
        own = [replace(change, grade=None) for change in own]
    own = [change for change in own if abs(change.size) >= _LEAST_SHIFT * change.spread]
    return own or _widened(found, single if several else [], risk * _SCATTER)


def can_be_judged(found: Departures) -> bool:
    known = ~np.isnan(found.gaps)
    return bool(
        (known & found.is_past).sum() >= LEAST_PAST and known[~found.is_past].sum() >= LEAST_NEW
    )


def _level(found: Departures, grade: int | None, stretch: Stretch) -> Change:
    spread = float(np.sqrt(np.mean(found.spreads[stretch.heats] ** 2)))
    return Change("level", grade, stretch, stretch.shift(found.gaps), spread)


def _in_grade(found: Departures, grade: int, risk: float) -> Change | None:
    """A grade's own past may be a single campaign, so the whole plant's must agree."""
    own = Series(found.scores, found.steel.grades, found.steel.first, found.steel.grades == grade)
    if (stretch := own.moved(risk)) is None:
        return None
    whole = Series(found.scores, found.steel.grades, min(found.steel.first, stretch.heats[0]))
    return _level(found, grade, stretch) if whole.judged(stretch.heats).p_value < risk else None


def _from_constant(found: Departures, grade: int) -> Change | None:
    """What had one value in every past heat of a grade, and has left it for good."""
    heats = np.flatnonzero((found.steel.grades == grade) & ~np.isnan(found.gaps))
    past, new = heats[heats < found.steel.first], heats[heats >= found.steel.first]
    if len(past) < 2 * LEAST_PAST or found.gaps[past].any() or not found.gaps[new[-1]]:
        return None
    since = new[len(new) - int(np.cumprod(found.gaps[new][::-1] != 0).sum()) :]
    stretch = Stretch(since, past, np.full(len(past), 1 / len(past)), 0.0, np.inf)
    return _level(found, grade, stretch) if len(since) >= LEAST_NEW else None


def _widened(found: Departures, single: list[int], risk: float) -> list[Change]:
    """By the steps from heat to heat, which a campaign's level does not widen."""
    grades, first = found.steel.grades, found.steel.first
    scopes: dict[int | None, Mask] = {None: np.ones(len(grades), dtype=bool)}
    scopes |= {grade: grades == grade for grade in single}
    changes = []
    for grade, among in scopes.items():
        steps = _steps(found.scores, among)
        past = steps[:first][~np.isnan(steps[:first])]
        if len(past) < LEAST_PAST or not np.median(past):  # a flag, or a set point
            continue
        share = 1 if not single else 0.7 if grade is None else 0.3 / len(single)
        # Nearly normal, with a spread near 1 however wide the scatter is.
        logs = 2 * np.log(steps / past.mean() + 0.5)
        stretch = Series(logs, grades, first).moved_as_a_whole(2 * risk * share)
        if stretch is None:
            continue
        sizes = _steps(found.gaps / np.where(found.spreads > 0, found.spreads, np.nan), among)
        factor = sizes[stretch.heats].mean() / max(stretch.weights @ sizes[stretch.past], 1e-9)
        if factor >= _LEAST_WIDENING and stretch.shift(logs) > 0:
            level = _level(found, grade, stretch)
            changes.append(replace(level, kind="scatter", size=float(factor)))
    return sorted(changes, key=lambda change: -change.stretch.strength)[:1]


def _steps(scores: Floats, among: Mask) -> Floats:
    known, steps = np.flatnonzero(among & ~np.isnan(scores)), np.full(len(scores), np.nan)
    steps[known[1:]] = np.abs(np.diff(scores[known]))
    return steps
