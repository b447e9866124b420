"""A regression's samples, boiled down to weighted sums of products, a few thousand at a time."""

from dataclasses import dataclass, replace

import numpy as np

from platctl.numerics.arrays import Floats, Integers, Mask, Terms
from platctl.numerics.by_heat import numbered
from platctl.numerics.grades_and_time.jackknife import Block
from platctl.numerics.side_by_side import stop_if_abandoned

_SAMPLES_AT_ONCE = 2048
_BLOCKS = 20


@dataclass(frozen=True, eq=False)
class Groups:
    """Each sample's codes. Grades and periods count from 0, and -1 is none."""

    heats: Integers
    grades: Integers
    periods: Integers  # equal within a heat
    grade_count: int
    period_count: int
    campaigns: Integers | None = None  # (periods,), where the level may also jump between these

    def of(self, samples: Mask | Integers) -> "Groups":
        parts = {name: getattr(self, name)[samples] for name in ("heats", "grades", "periods")}
        return replace(self, **parts)


@dataclass(frozen=True, eq=False)
class Sums:
    """Of the columns and last the results, weighted so that each error has a variance of 1."""

    within: Floats  # (columns + 1, columns + 1), of the rows about their period's mean
    blocks: list[Block]  # those rows, by blocks of time
    weights: Floats  # (periods,) the root of each one's total weight
    means: Floats  # (periods, columns + 1)


class Design:
    """The columns are a constant, the terms and the grades. The samples are those of `rows`: the
    `known` ones, in the order of their periods and heats. The terms are never copied whole."""

    def __init__(self, terms: Terms, groups: Groups, known: Mask) -> None:
        heats = groups.heats * (groups.grade_count + 1) + groups.grades + 1
        order = np.lexsort((heats, groups.periods))
        self.rows, self._terms = order[known[order]], terms
        self.groups = groups.of(self.rows)
        begins = np.diff(heats[self.rows], prepend=heats.min() - 1) != 0
        self.heat, self._first = begins.cumsum() - 1, np.flatnonzero(begins)
        self.sizes, self._period = np.bincount(self.heat), self.groups.periods[self._first]

        self.at_terms = slice(1, 1 + terms.shape[1])
        self.columns = self.at_terms.stop + groups.grade_count
        self.at_grades = slice(self.at_terms.stop, self.columns)

        count = max(groups.period_count, 1)
        blocks = self.groups.periods * _BLOCKS // count
        self._block = numbered(blocks)
        # The periods of each block, in the order of `Sums.blocks`.
        self.periods_of = [
            np.flatnonzero(np.arange(groups.period_count) * _BLOCKS // count == block)
            for block in np.unique(blocks)
        ]
        # A piece is some whole periods, or among the undated some whole heats.
        cuts = self._first[(np.diff(self._period, prepend=-1) != 0) | (self._period < 0)]
        cuts = cuts[np.diff(cuts // _SAMPLES_AT_ONCE, prepend=-1) > 0]
        self._pieces = list(map(slice, cuts, [*cuts[1:], len(self.rows)]))

    def values(self, coefficients: Floats, level: Floats) -> Floats:
        slopes, offsets = coefficients[self.at_terms], np.append(coefficients[self.at_grades], 0)
        values = np.concatenate([self._terms[self.rows[piece]] @ slopes for piece in self._pieces])
        shifts = offsets[self.groups.grades] + np.append(level, 0)[self.groups.periods]
        return np.asarray(coefficients[0] + values + shifts)

    def sums(self, results: Floats, scatter: Floats, own: float, sample: float) -> Sums:
        """`own` and `sample` are the variances of a heat's and of a sample's own part."""
        spread, count = np.bincount(self.heat, scatter) / self.sizes, self.groups.period_count
        of_mean = 1 / (spread**2 * (own + sample / self.sizes))
        of_rest, dated = 1 / (spread * np.sqrt(sample)), self._period >= 0
        total = np.bincount(self._period[dated], of_mean[dated], count).astype(np.float64)
        blocks = [Block(np.zeros((0, self.columns + 1)))] * len(self.periods_of)
        by_period = np.zeros((count + 1, self.columns + 1))  # last for the undated
        for piece in self._pieces:
            stop_if_abandoned()
            heats = slice(self.heat[piece.start], self.heat[piece.stop - 1] + 1)
            heat, period = self.heat[piece] - heats.start, self._period[heats]
            rows = self._columns(piece, results)
            means = _run_sums(rows, self.sizes[heats]) / self.sizes[heats, None]
            seen = np.unique(period[period >= 0])
            shares = (seen[:, None] == period) * of_mean[heats] / total[seen, None]
            by_period[seen] = shares @ means
            # A heat's mean and its samples' distances from it are orthogonal, so each sample's
            # row can carry both.
            between = (means - by_period[period]) * np.sqrt(of_mean / self.sizes)[heats, None]
            rows *= of_rest[heats][heat, None]
            rows += (between - means * of_rest[heats, None])[heat]
            numbers, starts = np.unique(self._block[piece], return_index=True)
            for number, part in zip(numbers, np.split(rows, starts[1:]), strict=True):
                blocks[number] = blocks[number].with_rows(part)
        rows = np.vstack([block.rows for block in blocks])
        within = sum((block.sums for block in blocks if block.sums is not None), rows.T @ rows)
        return Sums(within, blocks, np.sqrt(total), by_period[:-1])

    def _columns(self, piece: slice, results: Floats) -> Floats:
        rows = np.empty((piece.stop - piece.start, self.columns + 1))
        rows[:, 0], rows[:, -1] = 1, results[piece]
        rows[:, self.at_terms] = self._terms[self.rows[piece]]
        grades = np.arange(self.groups.grade_count)
        rows[:, self.at_grades] = self.groups.grades[piece, None] == grades
        return rows


def _run_sums(rows: Floats, sizes: Integers) -> Floats:
    """The sums of runs of rows, as by `np.add.reduceat`, which is slow for many short ones."""
    starts, sums = sizes.cumsum() - sizes, np.empty((len(sizes), rows.shape[1]))
    for size in np.flatnonzero(np.bincount(sizes)):
        runs = np.flatnonzero(sizes == size)
        sums[runs] = rows[np.arange(size)[:, None] + starts[runs]].sum(axis=0)
    return sums
