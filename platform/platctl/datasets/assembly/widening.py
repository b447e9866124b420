"""From the store's long table of values to one column per parameter, a chunk at a time."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Lock

import numpy as np
import polars as pl

from platctl.datasets.assembly.nearest_values import Columns, Owners, nearest_values
from platctl.numerics.arrays import Integers
from platctl.plant.quantities import Quantity, Step
from platctl.progress import Progress
from platctl.store.connection import Connection
from platctl.store.plant.measurement_reader import LEVELS, MeasurementReader

# Owners times parameters. It bounds the memory beside the matrix itself.
_CELLS_PER_CHUNK = 120_000
_Placed = tuple[pl.DataFrame, pl.DataFrame]  # a chunk's marks and loads


def wide_inputs(
    connection: Connection,
    parameters: dict[int, Quantity],
    owners: pl.DataFrame,
    rows: int,
    progress: Progress,
) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """The inputs of each row that `owners` names, their marks, and their loads. Texts that
    disagree leave a blank, and a mark without numbers."""
    wide, columns = WideColumns(parameters, rows), Columns(parameters)
    reader = MeasurementReader(connection)

    def place(chunk: Owners) -> _Placed:
        found = [
            reader.read(level, chunk.owner_id[chunk.level == number].tolist())
            for number, level in enumerate(LEVELS)
        ]
        cells = nearest_values(chunk, found, columns)
        for key, values in cells.values.items():
            wide.place(key, cells.rows, values)
        return cells.marks, cells.loads

    chunks = _chunks(owners, reader.levels, _CELLS_PER_CHUNK // (len(parameters) + 1) + 1)
    placed = _on_two_cores(place, chunks, reader, progress)
    marks, loads = (pl.concat(parts, rechunk=False) for parts in zip(*placed, strict=True))
    return wide.frame(), columns.named(marks), load_counts(loads, parameters)


def _chunks(owners: pl.DataFrame, levels: Sequence[str], size: int) -> list[Owners]:
    """Owners at these levels in parts, each row's together. There is always a part, if an empty
    one. A heat's rows follow each other, so that what they share is read once."""
    row, owner_id, nearness = (
        owners[name].cast(pl.Int64).to_numpy() for name in ("row", "owner_id", "nearness")
    )
    level = owners["level"].cast(pl.Enum(LEVELS)).to_physical().to_numpy().astype(np.int64)
    heats, is_heat = np.zeros(row.max(initial=0) + 1, np.int64), level == LEVELS.index("heat")
    heats[row[is_heat]] = owner_id[is_heat]
    wanted = np.flatnonzero(np.isin(level, [LEVELS.index(name) for name in levels]))
    order = wanted[np.lexsort((row[wanted], heats[row[wanted]]))]
    firsts = np.flatnonzero(np.diff(row[order], prepend=-1))
    starts = firsts[1:][np.diff(firsts // size) > 0]
    return [
        Owners(row[part], level[part], owner_id[part], nearness[part])
        for part in np.split(order, starts)
    ]


def _on_two_cores(
    place: Callable[[Owners], _Placed],
    chunks: list[Owners],
    reader: MeasurementReader,
    progress: Progress,
) -> list[_Placed]:
    progress("Assembling the matrix", 0, len(chunks))
    if len(chunks) <= 2:
        return [place(chunk) for chunk in chunks]
    placed = []
    with reader.for_two_threads():
        workers = ThreadPoolExecutor(2)
        try:
            for outcome in workers.map(place, chunks):
                placed.append(outcome)
                progress("Assembling the matrix", len(placed), len(chunks))
        finally:
            workers.shutdown(cancel_futures=True)
    return placed


class WideColumns:
    """A wide frame that threads fill in pieces, with a column only for what has a value."""

    def __init__(self, quantities: dict[int, Quantity], rows: int) -> None:
        self._quantities = quantities
        self._rows = rows
        self._columns: dict[str, np.ndarray] = {}
        self._lock = Lock()

    def place(self, key: int, rows: Integers, values: np.ndarray) -> None:
        quantity = self._quantities[key]
        with self._lock:
            if quantity.name not in self._columns:
                blank = None if quantity.is_text else np.nan
                self._columns[quantity.name] = np.full(self._rows, blank)
            self._columns[quantity.name][rows] = values

    def frame(self) -> pl.DataFrame:
        columns = {}
        for quantity in in_process_order(self._quantities):
            if (values := self._columns.pop(quantity.name, None)) is not None:
                columns[quantity.name] = (
                    pl.Series(values.tolist(), dtype=pl.String)
                    if quantity.is_text
                    else pl.Series(values, nan_to_null=True)
                )
        return pl.DataFrame(columns)


def in_process_order(quantities: dict[int, Quantity]) -> tuple[Quantity, ...]:
    return tuple(sorted(quantities.values(), key=lambda quantity: list(Step).index(quantity.step)))


def load_counts(counts: pl.DataFrame, quantities: dict[int, Quantity]) -> pl.DataFrame:
    totals = counts.group_by("id", "load_id").agg(pl.col("len").sum()).sort("id", "load_id")
    return pl.DataFrame(
        [(quantities[key].step, quantities[key].name, *rest) for key, *rest in totals.iter_rows()],
        schema={"step": str, "parameter": str, "load_id": int, "value_count": int},
        orient="row",
    )
