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
    """The measurements of all levels, end to end. `text` counts into `texts`, or is NaN."""

    column: Integers
    load_id: Integers
    value: Floats
    is_unsound: Mask
    is_bound: Mask
    text: Floats
    texts: np.ndarray


def nearest_values(owners: Owners, levels: Sequence[Measurements], columns: Columns) -> Cells:
    stored, width = _stored(levels, columns), len(columns.ids)
    rows, places = np.unique(owners.row, return_inverse=True)
    size = len(rows) * width
    # An offer is a position in `stored`, and is made for a cell of (rows, columns).
    offers, counts = _offers(owners, levels)
    cells = np.repeat(places * width, counts) + stored.column[offers]
    rivals = np.bincount(cells, minlength=size)
    if rivals.max(initial=0) > 1:
        distance = np.repeat(2 * owners.nearness, counts) + stored.is_unsound[offers]
        least = np.full(size, distance.max())
        np.minimum.at(least, cells, distance)
        nearest = np.flatnonzero(distance == least[cells])
        offers, cells = offers[nearest], cells[nearest]
        rivals = np.bincount(cells, minlength=size)

    is_shared = rivals[cells] > 1
    value, lowest, highest = _merged(cells, stored.value[offers], is_shared, size)
    text = np.full(size, np.nan)
    if len(stored.texts):
        worded = np.flatnonzero(~np.isnan(stored.text[offers]))
        text, first, last = _merged(
            cells[worded], stored.text[offers[worded]], is_shared[worded], size
        )
        text[first < last] = np.nan
    is_bound = np.zeros(size, bool)
    is_bound[cells[stored.is_bound[offers]]] = True
    disagree = (rivals > 1) & np.isnan(value) & np.isnan(text)
    marked = np.flatnonzero(is_bound | (lowest < highest) | disagree)
    marks = {
        "row": rows[marked // max(width, 1)].astype(np.uint32),
        "parameter": (marked % max(width, 1)).astype(np.uint32),
        "bound": is_bound[marked],
        "lowest": lowest[marked],
        "highest": highest[marked],
    }

    loads = _load_counts(stored.column[offers], stored.load_id[offers], columns)
    values, labels = {}, np.append(stored.texts, np.array(None))
    for key in loads["id"].unique().to_list():
        column = columns.of_id[key]
        if columns.quantities[column].is_text:
            values[key] = labels[np.nan_to_num(text[column::width], nan=-1).astype(np.int64)]
        else:
            values[key] = value[column::width]
    return Cells(rows, values, pl.DataFrame(marks, nan_to_null=True), loads)


def _stored(levels: Sequence[Measurements], columns: Columns) -> _Stored:
    parameter_id, load_id, value = (
        np.concatenate([getattr(level, name) for level in levels])
        for name in ("parameter_id", "load_id", "value")
    )
    column = columns.of_id[parameter_id]
    is_unsound = (value < columns.low[column]) | (value > columns.high[column])
    is_unsound |= np.isin(value, SENSOR_CODES)
    is_bound, text = np.zeros(len(value), bool), np.full(len(value), np.nan)
    texts: dict[str, int] = {}
    start = 0
    for level in levels:
        if len(words := level.words):
            at = start + words["position"].to_numpy()
            is_bound[at] = words["qualifier"].eq_missing("<").to_numpy()
            text[at] = [
                np.nan if each is None else texts.setdefault(each, len(texts))
                for each in words["text_value"].to_list()
            ]
        start += len(level.value)
    value[is_bound & (value > 0)] /= 2
    return _Stored(column, load_id, value, is_unsound, is_bound, text, np.array([*texts], object))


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
    loads = np.flatnonzero(np.bincount(load_id))
    place = np.zeros(loads.max(initial=0) + 1, np.int64)
    place[loads] = np.arange(len(loads))
    counts = np.bincount(column * len(loads) + place[load_id])
    used = np.flatnonzero(counts)
    their_columns, their_loads = np.divmod(used, max(len(loads), 1))
    return pl.DataFrame(
        {"id": columns.ids[their_columns], "load_id": loads[their_loads], "len": counts[used]}
    )
