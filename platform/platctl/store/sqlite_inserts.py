"""Inserting a frame into SQLite with few parameters, since binding one takes as long as a tenth of
an insert. Numbers are always bound: SQLite may misread the last bit of a written one."""

from collections.abc import Callable
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

# The caller's transaction fails as a whole, so a statement needs no journal of its own.
_INSERT = "INSERT OR FAIL INTO"
# SQLite takes it for NULL. The driver would first look for an adapter for each None.
_NULL = np.nan
_ROWS_PER_STATEMENT = 500
# A grid pays if it has this many columns and is this full.
_WIDTHS, _FEWEST_CELLS, _LEAST_SHARE = range(8, 401), 2000, 0.4

Target = Callable[[list[str]], str]  # the table, with the shared columns and then these


def insert_listed(driver: Any, target: Target, frame: pl.DataFrame, shared: list[Any]) -> None:
    """Many rows to a statement."""
    width = frame.width
    cells: list[object] = [None] * (frame.height * width)
    for position, column in enumerate(frame):
        listed = column.to_list()
        if column.has_nulls():
            listed = [_NULL if cell is None else cell for cell in listed]
        cells[position::width] = listed
    numbered = [f"?{number}" for number in range(1, len(shared) + 1)]
    row, into = f"({','.join([*numbered, *'?' * width])})", target(frame.columns)
    for start in range(0, len(cells), _ROWS_PER_STATEMENT * width):
        part = cells[start : start + _ROWS_PER_STATEMENT * width]
        rows = ",".join([row] * (len(part) // width))
        driver.execute(f"{_INSERT} {into} VALUES {rows}", shared + part)


def insert_as_grid(
    driver: Any, target: Target, frame: pl.DataFrame, shared: list[Any], down: str, across: str
) -> bool:
    """One statement for each run of equal `down`, with the numbers of `across` written into it.

    What a run's rows share is bound once. False, with nothing inserted, where that would not pay.
    """
    if len(frame) < _FEWEST_CELLS:
        return False
    numbers, lines = frame[across].to_numpy(), frame[down].rle_id().to_numpy().astype(np.int64)
    is_used = np.zeros(numbers.max() + 1, bool)
    is_used[numbers] = True
    used, places = np.flatnonzero(is_used), (is_used.cumsum() - 1)[numbers]
    height = lines[-1] + 1
    if len(used) not in _WIDTHS or len(frame) < _LEAST_SHARE * height * len(used):
        return False
    firsts = np.searchsorted(lines, np.arange(height))
    common = [column for column in frame.drop(across) if _is_same_in_runs(column, firsts)]
    own = frame.drop(across, *(column.name for column in common))
    # The grid would hide a repeated key or an empty row, which the database is to refuse.
    is_rising = (np.diff(lines * len(used) + places) > 0).all()
    if not (is_rising and own.width and _all_have_content(own)):
        return False

    # (used, own): whether that number has a parameter for that column
    is_bound = np.zeros((len(used), own.width), bool)
    stated = [slice(None) if not c.has_nulls() else c.is_not_null().to_numpy() for c in own]
    for position, where in enumerate(stated):
        is_bound[places[where], position] = True
    before = len(shared) + len(common)
    slots = before + is_bound.cumsum().reshape(is_bound.shape) - 1
    grid, others = np.full((height, before + is_bound.sum()), _NULL), []
    for position, (column, where) in enumerate(zip(own, stated, strict=True)):
        at, cells = (lines[where], slots[places[where], position]), column.drop_nulls()
        if column.dtype.is_float():
            grid[at] = cells.to_numpy()
        else:
            others.append(zip(at[0].tolist(), at[1].tolist(), cells.to_list(), strict=True))
    parameters = grid.tolist()
    for line, *cells in zip(parameters, *(c[firsts].to_list() for c in common), strict=True):
        line[:before] = shared + cells
    for number, slot, cell in chain.from_iterable(others):
        parameters[number][slot] = cell

    rows = ",".join(
        f"({number},{','.join('?' if bound else 'NULL' for bound in bounds)})"
        for number, bounds in zip(used.tolist(), is_bound.tolist(), strict=True)
    )
    filled = " OR ".join(f"column{position + 2} IS NOT NULL" for position in range(own.width))
    into = target([*(column.name for column in common), across, *own.columns])
    statement = f"{_INSERT} {into} SELECT {'?,' * before} * FROM (VALUES {rows}) WHERE {filled}"
    driver.executemany(statement, parameters)
    return True


def _is_same_in_runs(column: pl.Series, firsts: np.ndarray) -> bool:
    if not column.dtype.is_integer() or column.has_nulls():
        return False
    cells = column.to_numpy()
    return bool((np.minimum.reduceat(cells, firsts) == np.maximum.reduceat(cells, firsts)).all())


def _all_have_content(frame: pl.DataFrame) -> bool:
    stated = [(c.fill_nan(None) if c.dtype.is_float() else c).is_not_null() for c in frame]
    return bool(np.logical_or.reduce([each.to_numpy() for each in stated]).all())
