"""Whether some stretch of the new heats has left the past's level by more than campaigns do."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from platctl.analysis.evaluation.campaigns import Campaigns
from platctl.numerics.arrays import Floats, Integers, Mask

LEAST_PAST, LEAST_NEW = 30, 4
_MOST_PAST = 1000
_RECENT = 20  # past heats, which are the level where that wanders
_SHORTEST = 10
# The shares of the risk, by the stretches that are tried.
_WHOLE, _IN_PARTS, _BEGUN_EARLIER = 0.5, 0.3, 0.2
_BACK = 30  # heats, or as many as are new
_LASTS = 0.6  # how much of an earlier change the new heats must still have
_WILD = 3.5  # a new score counts as no further from the median of its stretch


@dataclass(frozen=True, eq=False)
class Stretch:
    """New heats, and the weights of the past ones that they differ from.

    `p_value` allows for the other stretches that were tried.
    """

    heats: Integers
    past: Integers
    weights: Floats
    p_value: float
    strength: float  # in standard errors of independent heats

    def shift(self, values: Floats) -> float:
        return float(values[self.heats].mean() - self.weights @ values[self.past])


class Series:
    """The scores of some heats, oldest first. Those before `first` are the past."""

    def __init__(self, scores: Floats, grades: Integers, first: int, among: Mask | None = None):
        known = np.flatnonzero(~np.isnan(scores) & (True if among is None else among))
        self.past, self.new = known[known < first][-_MOST_PAST:], known[known >= first]
        self._scores, self._grades, self._first, self._among = scores, grades, first, among

    @property
    def can_be_judged(self) -> bool:
        return len(self.past) >= LEAST_PAST and len(self.new) >= LEAST_NEW

    def moved(self, risk: float) -> Stretch | None:
        """The run of heats that is least likely to be chance, if that is less likely than `risk`.

        It may have begun shortly before the new heats. Those before would then pass for a campaign.
        """
        if not self.can_be_judged:
            return None
        parts = [self.new[part] for part in _parts(len(self.new))]
        tried = [(self.new, _WHOLE + _IN_PARTS * (not parts))]
        inside = self._best(tried + [(part, _IN_PARTS / len(parts)) for part in parts], risk)
        back = max(_BACK, len(self._scores) - self._first)
        longer = Series(self._scores, self._grades, self._first - back, self._among)
        tails = [longer.new[longer.new >= self._first - back * n / 3] for n in (1, 2, 3)]
        earlier = longer._best([(tail, _BEGUN_EARLIER / 3) for tail in tails], risk)
        if earlier and (not inside or earlier.strength > inside.strength):
            run = longer._narrowed(earlier, self._first)
            own = replace(run, heats=run.heats[run.heats >= self._first])
            lasts = len(own.heats) >= LEAST_NEW
            if lasts and own.shift(self._scores) / run.shift(self._scores) >= _LASTS:
                return run
        return inside and self._narrowed(inside, self._first)

    def moved_as_a_whole(self, risk: float) -> Stretch | None:
        return self._best([(self.new, 1.0)], risk)

    def _best(self, tried: list[tuple[Integers, float]], risk: float) -> Stretch | None:
        """Each stretch comes with its share of the risk."""
        if not self.can_be_judged or not (spread := self._scores[self.past].std()):
            return None
        levels = np.array([self._scores[self.past[-count:]].mean() for count in (0, _RECENT)])
        promising = []
        for heats, share in tried:
            # Campaigns only add doubt, and judging them takes time.
            gap = np.abs(self._tamed(heats).mean() - levels).max()
            if (strength := gap * len(heats) ** 0.5 / spread) > -ndtri(risk * share / 2):
                promising.append((strength, heats, share))
        promising.sort(key=lambda each: -each[0])
        found = [self.judged(heats, share) for _, heats, share in promising[:4]]
        best = min(found, key=lambda stretch: stretch.p_value, default=None)
        return best if best and best.p_value < risk else None

    def judged(self, heats: Integers, share: float = 1.0) -> Stretch:
        """Against the past heats of the same grades, or else against the newest ones, whichever
        should come nearer by chance."""
        past, new = self._scores[self.past], self._tamed(heats)
        counted = np.isin(self.new, heats) / len(heats)
        wider = max(new.var(ddof=1) - past.var(ddof=1), 0) / len(new)
        weights = min(
            self._references(heats), key=lambda each: self._campaigns.doubt(np.r_[-each, counted])
        )
        gap = new.mean() - weights @ past
        p_value = self._campaigns.p_value_of(np.r_[-weights, counted], gap, wider)
        strength = abs(gap) * len(new) ** 0.5 / past.std()
        return Stretch(heats, self.past, weights, min(p_value / share, 1), strength)

    def _narrowed(self, stretch: Stretch, first: int) -> Stretch:
        """The run of new heats that differs most clearly, to tell when it was."""
        level = stretch.weights @ self._scores[self.past]
        centre = np.median(self._scores[stretch.heats])
        reach = abs(centre - level) + _WILD
        gaps = (self._scores[self.new] - level).clip(-reach, reach) * np.sign(centre - level)
        sums, best = np.r_[0, gaps.cumsum()], (-np.inf, 0, 0)
        for length in range(max(LEAST_NEW, len(stretch.heats) // 3), len(gaps) + 1):
            runs = (sums[length:] - sums[:-length]) / length**0.5
            best = max(best, (runs.max(), int(runs.argmax()), length))
        most, start, length = best
        # Only a clear gain is worth a claim that it did not begin at `first`, or has ended.
        plain = int(np.searchsorted(self.new, first))
        for run in (slice(plain, None), slice(start, None), slice(start, start + length)):
            if max(gaps[run].sum(), 0) ** 2 / len(gaps[run]) > most**2 - 8:
                break
        return replace(stretch, heats=self.new[run])

    @cached_property
    def _campaigns(self) -> Campaigns:
        return Campaigns(self._scores[self.past], ordered=True)

    def _tamed(self, heats: Integers) -> Floats:
        scores = self._scores[heats]
        centre = np.median(scores)
        return np.asarray(scores.clip(centre - _WILD, centre + _WILD))

    def _references(self, heats: Integers) -> Iterator[Floats]:
        grades, count = self._grades[self.past], self._grades.max() + 1
        wanted = np.bincount(self._grades[heats], minlength=count)
        alike = (wanted / np.maximum(np.bincount(grades, minlength=count), 1))[grades]
        alike = alike if alike.any() else np.ones(len(grades))
        yield alike / alike.sum()
        for newest in (5 * _RECENT, _RECENT):
            recent = (np.arange(len(grades)) >= len(grades) - newest) * (alike > 0)
            if recent.sum() >= LEAST_NEW:
                yield recent / recent.sum()


def _parts(count: int) -> Iterator[slice]:
    """Overlapping runs of 10, 20, 40 and more heats, from the newest back."""
    length = _SHORTEST
    while length * 1.3 < count:
        for end in range(count, length // 2, -length // 2):
            yield slice(max(end - length, 0), max(end, length))
        length *= 2
