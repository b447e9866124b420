"""Which rows of two tables are the same tests, by their numbers alone.

Plants repeat inputs, and now and then a result. So rows count only if they agree in the same
columns, results among them, and more of them do than the tables' own repeats would explain.
"""

from collections.abc import Iterator

import numpy as np

FEWEST_ROWS = 3
_FEWEST_ON_A_LINE = 5
_PATTERNS_TRIED = 12
_SURPRISE = 10  # chance gives that less than once in e ** 10 tries


def repeated_rows(
    new: np.ndarray, old: np.ndarray, is_result: np.ndarray, *, suspect: bool = False
) -> np.ndarray:
    """The positions of the `old` rows that are `new` ones, one for one. A blank is NaN.

    If the new table is `suspect`, it is enough that every row has the inputs of an old one.
    """
    tables = _Tables(new, old, is_result)
    for columns in tables.patterns():
        if tables.are_same(columns, suspect=suspect):
            return tables.paired(columns)
    return np.array([], int)


class _Tables:
    """The new rows above the old ones. Cells have equal `codes` if they are equal when rounded
    as in the coarser table. Each `columns` is a mask."""

    def __init__(self, new: np.ndarray, old: np.ndarray, is_result: np.ndarray) -> None:
        self.values, self.is_result = np.vstack([new, old]), is_result
        self.is_new = np.arange(len(self.values)) < len(new)
        self.in_smaller = self.is_new if len(new) <= len(old) else ~self.is_new
        decimals = np.array([[_decimals(column) for column in table.T] for table in (new, old)])
        self.decimals, self.is_rounded = decimals.min(0), decimals[0] != decimals[1]
        steps = zip(self.values.T, self.decimals, strict=True)
        self.codes = np.array([_codes(column.round(places)) for column, places in steps])
        self.weights = np.random.default_rng(0).integers(2**63, size=(len(is_result), 1))
        self.hashes = self.codes * self.weights

    def patterns(self) -> Iterator[np.ndarray]:
        """The sets of columns in which many new rows equal an old one, the likeliest first.

        Stable sorts by each column in turn bring rows that differ in few columns side by side.
        """
        width, order = len(self.codes), np.arange(len(self.values))
        bits, seen = 1 << np.arange(width), []
        for turn in range(2 * width):
            order = order[np.argsort(self.codes[turn % width, order], kind="stable")]
            if turn >= width:
                meet = np.flatnonzero(np.diff(self.is_new[order]))
                one, other = order[meet], order[meet + 1]
                equal = self.codes[:, one] == self.codes[:, other]
                seen.append((np.minimum(one, other) << width) + bits @ equal)
        found, rows = np.unique(np.unique(np.concatenate(seen)) % 2**width, return_counts=True)
        masks = found[:, None] & bits > 0
        sizes = masks.sum(1)
        ranked = np.argsort(-rows * 3.0**sizes, kind="stable")
        enough = (rows >= FEWEST_ROWS) & (sizes >= max(2, width / 2))
        yield from masks[ranked[enough[ranked]][:_PATTERNS_TRIED]]

    def are_same(self, columns: np.ndarray, *, suspect: bool) -> bool:
        keys = self._keys(columns)
        shared, rows = self._shared(keys), self.in_smaller.sum()
        # Further samples of a heat have its inputs, and a few of them have its results too.
        with_inputs = self._shared(self._keys(columns & ~self.is_result))
        if 2 * shared <= with_inputs:
            return False
        corrected, finer = self._corrected(columns)
        if max(self._surprise(keys, columns), self._surprise(finer, columns)) < _SURPRISE:
            return False
        new, _ = self._side_by_side(keys)
        unexplained = ~columns & ~corrected
        has_results = (~np.isnan(new[:, self.is_result & ~unexplained])).any(1).sum()
        if has_results >= FEWEST_ROWS:
            return bool(2 * shared > rows or not unexplained.any())
        if not self.is_result.any() and not unexplained.any():
            return bool(2 * shared > rows)
        return bool(suspect and len(new) == self.is_new.sum())

    def paired(self, columns: np.ndarray) -> np.ndarray:
        """Rows may differ in one more cell, or in how a half was rounded, as long as the other
        columns tell the rows apart as well."""
        free, distinct = np.ones(len(self.values), bool), self._distinct(self._keys(columns))
        fewer = [columns, columns & ~self.is_rounded]
        fewer += [base & ~one for base in fewer for one in np.eye(len(columns), dtype=bool)]
        _, finer = self._corrected(columns)
        for keys in [finer, *map(self._keys, fewer)]:
            if self._distinct(keys) >= distinct:
                new, old = (np.flatnonzero(free & side) for side in (self.is_new, ~self.is_new))
                _, ours, theirs = np.intersect1d(
                    _numbered(keys[new]), _numbered(keys[old]), return_indices=True
                )
                free[new[ours]] = free[old[theirs]] = False
        return np.flatnonzero(~free[~self.is_new])

    def _surprise(self, keys: np.ndarray, columns: np.ndarray) -> float:
        """Chernoff's bound on the smaller table having so many rows of the larger by chance."""
        ours, theirs = np.unique(keys[self.in_smaller]), keys[~self.in_smaller]
        others, counts = np.unique(theirs, return_counts=True)
        found = np.isin(ours, others).sum()
        # A row is found as often as the larger table repeats its own rows, or their cells.
        by_rows = (2 * counts[counts > 1].sum() + 0.1) / (len(theirs) + counts[counts > 1].sum())
        by_cells = np.prod([_chance_of_equal(c) for c in self.codes[columns][:, ~self.in_smaller]])
        chance, share = max(by_rows, -np.expm1(-len(theirs) * by_cells)), found / len(ours)
        if found < FEWEST_ROWS or share <= chance:
            return 0
        missed = (1 - share) * np.log((1 - share) / (1 - chance)) if share < 1 else 0
        return float(len(ours) * (share * np.log(share / chance) + missed))

    def _keys(self, columns: np.ndarray) -> np.ndarray:
        keys: np.ndarray = self.hashes[columns].sum(0)
        return keys

    def _shared(self, keys: np.ndarray) -> int:
        return int(np.isin(keys[self.in_smaller], keys[~self.in_smaller]).sum())

    def _distinct(self, keys: np.ndarray) -> int:
        return len(np.unique(keys[self.is_new])) + len(np.unique(keys[~self.is_new]))

    def _corrected(self, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The other columns that an offset and a factor have changed, and keys that take them in.

        Only such a result may tell the samples of a heat apart.
        """
        keys, corrected = self._keys(columns), np.zeros_like(columns)
        new, old = self._side_by_side(keys)
        for column in np.flatnonzero(~columns):
            values, decimals = self.values[:, column], self.decimals[column]
            if line := _line(old[:, column], new[:, column], 10.0**-decimals):
                changed = np.where(self.is_new, values, np.polyval(line, values))
                keys += _codes(changed.round(decimals)) * self.weights[column]
                corrected[column] = True
        return corrected, keys

    def _side_by_side(self, keys: np.ndarray) -> list[np.ndarray]:
        """The new and the old values of the keys that both tables have equally often, each column
        sorted within its key."""
        groups = _codes(keys)
        is_even = np.bincount(groups, np.where(self.is_new, 1, -1))[groups] == 0
        return [
            np.array([c[np.lexsort((c, groups[rows]))] for c in self.values[rows].T]).T
            for rows in (is_even & self.is_new, is_even & ~self.is_new)
        ]


def _codes(values: np.ndarray) -> np.ndarray:
    return np.unique(values, return_inverse=True)[1]


def _decimals(column: np.ndarray) -> int:
    """How many the numbers have, but no more than make six digits, which any float type keeps."""
    column = column[np.abs(column) < 1e15]
    most = int(5 - np.log10(np.abs(column).max(initial=1e-6)) // 1)
    exact = (n for n in range(most) if np.allclose(column.round(n), column, 1e-9, 0))
    return next(exact, most)


def _line(old: np.ndarray, new: np.ndarray, step: float) -> tuple[float, float] | None:
    """The factor and offset that make nearly all the new values, as no retest would."""
    stated = ~np.isnan(old + new)
    old, new = old[stated], new[stated]
    x, first = np.unique(old, return_index=True)
    if len(x) < _FEWEST_ON_A_LINE:
        return None
    half, y = len(x) // 2, new[first]
    factor = np.median((y[half:] - y[:-half]) / (x[half:] - x[:-half]))
    offset = np.median(new - factor * old)
    fits = np.abs(new - factor * old - offset) < 0.75 * step
    return (factor, offset) if factor > 0 and fits.mean() > 0.9 else None


def _chance_of_equal(codes: np.ndarray) -> float:
    counts = np.bincount(codes)
    return float(counts @ (counts - 1) / (len(codes) * (len(codes) - 1)))


def _numbered(keys: np.ndarray) -> np.ndarray:
    """Each key plus its turn among its equals, so that equal rows pair off one for one."""
    order = np.argsort(keys, kind="stable")
    turns = np.empty_like(keys)
    turns[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    numbered: np.ndarray = keys + turns
    return numbered
