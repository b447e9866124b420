"""Each row's one value of each parameter, from the values that its owners offer.

The nearest owners' values are used: their mean, or a text if they all agree on it. An upper bound
counts as half of itself. A value outside the physical limits, or a sensor's code for "not
measured", counts only where nothing as near does: screening then names it, and it never enters a
mean with sound values.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from platctl.datasets.screening.missing_codes import SENSOR_CODES
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.plant.quantities import Quantity
from platctl.store.plant.measurement_reader import Measurements


@dataclass(frozen=True)
class Owners:
    """Whose values may stand for each `row`. `level` counts as the measurements' list does."""

    row: Integers
    level: Integers
    owner_id: Integers
    nearness: Integers


class Columns:
    """The parameters, numbered in the order of their names."""

    def __init__(self, parameters: dict[int, Quantity]) -> None:
        self.ids = np.array(sorted(parameters, key=lambda key: parameters[key].name), np.int64)
        self.quantities = [parameters[key] for key in self.ids.tolist()]
        self.of_id = np.zeros(self.ids.max(initial=0) + 1, np.int64)
        self.of_id[self.ids] = np.arange(len(self.ids))
        # No limit becomes NaN, which nothing lies beyond.
        self.low = np.array([quantity.low for quantity in self.quantities], float)
        self.high = np.array([quantity.high for quantity in self.quantities], float)

    def named(self, marks: pl.DataFrame) -> pl.DataFrame:
        """The marks of all chunks, in the order of row and name."""
        if not marks["row"].is_sorted():
            marks = marks[np.argsort(marks["row"].to_numpy(), kind="stable")]
        names = pl.Series([quantity.name for quantity in self.quantities], dtype=pl.String)
        return marks.with_columns(parameter=names.gather(marks["parameter"]))


@dataclass(frozen=True)
class Cells:
    """`values` has an array over `rows` for the id of each parameter that any of them has."""

    rows: Integers
    values: dict[int, np.ndarray]
    marks: pl.DataFrame  # row, parameter (its column), bound, lowest, highest
    loads: pl.DataFrame  # id, load_id, and as `len` how many values were used


@dataclass(frozen=True)
class _Stored:
    """The measurements of all levels, end to end. `text` counts into `texts`, or is -1."""

    column: Integers
    load_id: Integers
    value: Floats
    is_bound: Mask
    text: NDArray[np.int32]
    texts: list[str]


def nearest_values(owners: Owners, levels: Sequence[Measurements], columns: Columns) -> Cells:
    stored = _stored(levels, columns)
    rows, places = np.unique(owners.row, return_inverse=True)
    size = len(columns.ids) * len(rows)
    # An offer is a position in `stored`, and is made for a cell of (columns, rows).
    offers, counts = _offers(owners, levels)
    column = stored.column[offers]
    cells = column * len(rows) + np.repeat(places, counts)
    is_filled = np.zeros(size, bool)
    is_filled[cells] = True
    is_shared = np.zeros(len(cells), bool)
    if np.count_nonzero(is_filled) < len(cells):
        distance = np.repeat(2 * owners.nearness, counts) + _is_unsound(stored, columns)[offers]
        least = np.full(size, distance.max())
        np.minimum.at(least, cells, distance)
        nearest = np.flatnonzero(distance == least[cells])
        offers, column, cells = offers[nearest], column[nearest], cells[nearest]
        is_shared = np.bincount(cells)[cells] > 1

    numbers, is_marked = stored.value[offers], np.zeros(size, bool)
    bounds = np.flatnonzero(stored.is_bound[offers])
    numbers[bounds[numbers[bounds] > 0]] /= 2
    is_marked[cells[bounds]] = True
    is_bound = is_marked.copy()
    value, lowest, highest = _merged(cells, numbers, is_shared, size)
    is_marked |= lowest < highest
    text = np.full(size, -1, np.int32)
    if stored.texts:
        codes = stored.text[offers]
        worded, codes = cells[codes >= 0], codes[codes >= 0]
        text[worded] = codes
        disagree = worded[text[worded] != codes]
        text[disagree] = -1
        is_marked[disagree[np.isnan(value[disagree])]] = True

    marked_rows, marked_columns = np.nonzero(is_marked.reshape(len(columns.ids), len(rows)).T)
    marked = marked_columns * len(rows) + marked_rows
    marks = {
        "row": rows[marked_rows].astype(np.uint32),
        "parameter": marked_columns.astype(np.uint32),
        "bound": is_bound[marked],
        "lowest": pl.Series(lowest[marked], nan_to_null=True),
        "highest": pl.Series(highest[marked], nan_to_null=True),
    }
    loads = _load_counts(column, stored.load_id[offers], columns)
    values, labels = {}, np.array([*stored.texts, None], object)
    for key in set(loads["id"].to_list()):
        number = int(columns.of_id[key])
        own = slice(number * len(rows), (number + 1) * len(rows))
        values[key] = labels[text[own]] if columns.quantities[number].is_text else value[own]
    return Cells(rows, values, pl.DataFrame(marks), loads)


def _stored(levels: Sequence[Measurements], columns: Columns) -> _Stored:
    parameter_id, load_id, value = (
        np.concatenate([getattr(level, name) for level in levels])
        for name in ("parameter_id", "load_id", "value")
    )
    is_bound, text = np.zeros(len(value), bool), np.full(len(value), -1, np.int32)
    texts: dict[str, int] = {}
    start = 0
    for level in levels:
        if len(words := level.words):
            at = start + words["position"].to_numpy()
            is_bound[at] = [each == "<" for each in words["qualifier"].to_list()]
            text[at] = [
                -1 if each is None else texts.setdefault(each, len(texts))
                for each in words["text_value"].to_list()
            ]
        start += len(level.value)
    return _Stored(columns.of_id[parameter_id], load_id, value, is_bound, text, [*texts])


def _is_unsound(stored: _Stored, columns: Columns) -> Mask:
    is_low = stored.value < columns.low[stored.column]
    is_high = stored.value > columns.high[stored.column]
    return is_low | is_high | np.isin(stored.value, SENSOR_CODES)


def _offers(owners: Owners, levels: Sequence[Measurements]) -> tuple[Integers, Integers]:
    """The positions of the first owner's values, then of the second's; and how many each has."""
    starts, ends = np.zeros((2, len(owners.row)), np.int64)
    before = 0
    for number, level in enumerate(levels):
        own = owners.level == number
        starts[own] = before + np.searchsorted(level.owner_id, owners.owner_id[own], "left")
        ends[own] = before + np.searchsorted(level.owner_id, owners.owner_id[own], "right")
        before += len(level.owner_id)
    counts = ends - starts
    return np.repeat(ends - counts.cumsum(), counts) + np.arange(counts.sum()), counts


def _merged(
    cells: Integers, numbers: Floats, is_shared: Mask, size: int
) -> tuple[Floats, Floats, Floats]:
    """Each cell's mean, lowest and highest number, or NaN where it has none."""
    mean = np.full(size, np.nan)
    mean[cells] = numbers
    if not is_shared.any():
        return mean, mean, mean
    shared = np.flatnonzero(is_shared & ~np.isnan(numbers))
    # Added up in rising order, so that a mean's last digit is the same on both databases.
    shared = shared[np.argsort(numbers[shared])]
    cells, numbers = cells[shared], numbers[shared]
    lowest, highest = mean.copy(), mean.copy()
    np.fmin.at(lowest, cells, numbers)
    np.fmax.at(highest, cells, numbers)
    total, count = np.bincount(cells, numbers, size), np.bincount(cells, minlength=size)
    return np.divide(total, count, out=lowest.copy(), where=lowest < highest), lowest, highest


def _load_counts(column: Integers, load_id: Integers, columns: Columns) -> pl.DataFrame:
    # A chunk's values come from few of the store's loads.
    place = np.zeros(load_id.max(initial=0) + 1, np.int64)
    place[load_id] = 1
    loads = np.flatnonzero(place)
    place[loads] = np.arange(len(loads))
    counts = np.bincount(column * len(loads) + place[load_id])
    used = np.flatnonzero(counts)
    their_columns, their_loads = np.divmod(used, max(len(loads), 1))
    return pl.DataFrame(
        {"id": columns.ids[their_columns], "load_id": loads[their_loads], "len": counts[used]}
    )
