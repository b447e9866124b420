"""Noticing an export that holds only passes.

Two things must both show. The results stop at a cut more abruptly than scatter allows, and the
inputs say that many tests were due beyond it. Skewed scatter or a bent relation gives one of these
signs, but seldom both.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from platctl.datasets.hidden_results.tails import Candidate, Tail, tails_of
from platctl.datasets.request import NO_CONDITION
from platctl.datasets.table import Edge, Table
from platctl.plant.specs import Specs
from platctl.plant.steel_limits import OwnLimits, Steels, limits_for


@dataclass(frozen=True)
class _Needs:
    sharpness: float
    heats_due: float
    # A true cut has about 1. Where a relation only levels off, a fit finds many due all the same.
    sharpness_per_due: float


# For a warning, and for a correction. An edge at a specified limit was not searched for, and so
# needs less.
_AT_A_LIMIT = _Needs(4, 8, 0.2), _Needs(7, 10, 0.4)
_ANYWHERE = _Needs(9, 6, 0.35), _Needs(12, 15, 0.45)
_LEAST_HEATS, _LEAST_HEATS_OF_GRADE = 50, 15
_FAILURE_PRICE = 2.0  # of sharpness, for each limit that tests do fail
_BY_CHANCE = 1.2  # the sharpness of a grade's end that nothing has cut
# Below this, the fit that a correction rests on does not hold at the edge.
_LEAST_NARROWING = 0.7
_LIKE_A_LIMIT = 0.8  # of the tests due at the results' own end


def find_edges(table: Table, specs: Specs, steels: Steels | None = None) -> tuple[Edge, ...]:
    """Where the table's results are cut off. By default its `steels` have only their grades."""
    if len(np.unique(table.heats)) < _LEAST_HEATS:
        return ()
    sides = list(tails_of(table))
    steels = steels or Steels(table.grades.tolist(), NO_CONDITION, None, {})
    limits = limits_for(specs, "property", steels, [each.name for each in table.properties])
    limited = [list(_at_limits(tails[1:], limits[tails[0].property])) for tails in sides]
    # An export mostly treats every limit alike, so their evidence is also pooled.
    together = _by_limits([each for side in limited for each in side])
    edges: list[Edge] = []
    for (plant, *grades), candidates in zip(sides, limited, strict=True):
        pooled = [e for e in together if (e.property, e.side) == (plant.property, plant.side)]
        by_limits = max(pooled, _by_limits(candidates), key=_rank)
        best = max(by_limits, _of_plant(plant), _of_grades(grades), key=_rank)
        # A cut at the lowest of a grade's bands says nothing of the others.
        edges += dict.fromkeys([*best, *(e for e in by_limits if e.band)])
    return tuple(edges)


def _rank(edges: Sequence[Edge]) -> tuple[bool, float]:
    """The reading that accounts for most is best, and a specified limit wins a near tie."""
    due = sum(edge.due * (1 if edge.specified else _LIKE_A_LIMIT) for edge in edges)
    return any(edge.corrected for edge in edges), due


def _at_limits(tails: Sequence[Tail], limits: OwnLimits) -> Iterator[Candidate]:
    for tail in tails:
        own = limits.take(tail.rows)
        ends, bands, is_sure = own.ends[:, int(tail.side == "maximum")], own.bands, own.doubts == ""
        if len(set(ends.tolist())) == 1 and is_sure.any():
            yield from [tail.at_limit(float(ends[0]))] if np.isfinite(ends[0]) else ()
            continue
        for band in np.unique(bands[is_sure & np.isfinite(ends)]).tolist():
            part = tail.part(bands == band, band)
            if part.heats.max() + 1 >= _LEAST_HEATS_OF_GRADE:
                yield part.at_limit(float(ends[bands == band][0]))


def _by_limits(candidates: Sequence[Candidate]) -> list[Edge]:
    clean = [each for each in candidates if each.is_clean]
    price = _FAILURE_PRICE * (len(candidates) - len(clean))
    return _judged(clean, sum(each.sharpness for each in clean) - price, _AT_A_LIMIT)


def _of_plant(tail: Tail) -> list[Edge]:
    found = tail.at_its_end()
    return _judged([found], found.sharpness, _ANYWHERE) if found else []


def _of_grades(tails: Sequence[Tail]) -> list[Edge]:
    """All the grades may be a little sharp, or a few of them very."""
    large = [tail for tail in tails if tail.heats.max() + 1 >= _LEAST_HEATS_OF_GRADE]
    found, count = [each for tail in large if (each := tail.at_its_end())], max(len(large), 1)
    sizes = np.array([each.sharpness for each in found])
    of_all = sizes.sum() - _BY_CHANCE * (count + np.sqrt(count))
    of_few = (sizes - 2 * _BY_CHANCE - np.log(count)).clip(0).sum()
    sharp = [each for each in found if each.sharpness > _BY_CHANCE]
    return _judged(sharp, max(of_all, of_few), _ANYWHERE)


def _judged(candidates: Sequence[Candidate], sharp: float, needs: Sequence[_Needs]) -> list[Edge]:
    due = sum(each.heats_due for each in candidates)
    total = sum(each.sharpness for each in candidates)
    warns, corrects = (
        sharp >= need.sharpness and need.heats_due <= due <= total / need.sharpness_per_due
        for need in needs
    )
    fits = sum(each.heats_due * each.narrowing for each in candidates) >= _LEAST_NARROWING * due
    can_correct = bool(corrects and fits)
    return [
        replace(each.edge, corrected=can_correct and not (each.edge.band or each.piles_up))
        for each in candidates
        if warns and round(each.edge.due)
    ]
