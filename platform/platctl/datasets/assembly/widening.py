"""From the store's long table of values to one column per parameter, a chunk at a time."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import polars as pl

from platctl.datasets.assembly.engine import run_query
from platctl.datasets.screening.missing_codes import SENSOR_CODES
from platctl.plant.quantities import Quantity, Step
from platctl.progress import Progress
from platctl.store.connection import Connection
from platctl.store.plant.current_values import read_measurements

# Heats, billets and samples read at a time. It bounds the memory beside the matrix itself.
_OWNERS_PER_CHUNK = 2000
_LEVELS = ("heat", "billet", "sample")


def wide_inputs(
    connection: Connection,
    parameters: dict[int, Quantity],
    owners: pl.DataFrame,
    rows: int,
    progress: Progress,
) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """The inputs of each row that `owners` names, their marks, and their loads. Texts that
    disagree leave a blank, and a mark without numbers."""
    wide = WideColumns(parameters, rows)
    limits = pl.DataFrame(
        [(key, quantity.low, quantity.high) for key, quantity in parameters.items()],
        schema={"id": pl.Int64, "low": pl.Float64, "high": pl.Float64},
        orient="row",
    )

    def place(chunk: pl.DataFrame, measurements: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
        offers, cells = _resolve(chunk, measurements, limits)
        wide.place(cells.rename({"parameter_id": "id"}))
        disagree = pl.col("value").is_null() & pl.col("text_value").is_null()
        return (
            cells.filter(pl.col("bound") | (pl.col("lowest") < pl.col("highest")) | disagree),
            offers.group_by(pl.col("parameter_id").alias("id"), "load_id").len(),
        )

    placed: list[Future[tuple[pl.DataFrame, pl.DataFrame]]] = []
    # One chunk is joined while the next is read.
    with ThreadPoolExecutor(1) as worker:
        for chunk in _chunks(owners):
            progress("Assembling the matrix", len(placed) * _OWNERS_PER_CHUNK, len(owners))
            measurements = _read(connection, chunk)
            if placed:
                placed[-1].result()
            placed.append(worker.submit(place, chunk, measurements))
    marks, loads = (pl.concat(parts) for parts in zip(*(p.result() for p in placed), strict=True))
    names = {key: quantity.name for key, quantity in parameters.items()}
    name = pl.col("parameter_id").replace_strict(names, return_dtype=pl.String).alias("parameter")
    marks = marks.select("row", name, "bound", "lowest", "highest").sort("row", "parameter")
    return wide.frame(), marks, load_counts(loads, parameters)


def _chunks(owners: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Owners in parts, each row's together. There is always a part, if an empty one."""
    owners = owners.sort("row", "level", "owner_id")
    part = pl.int_range(pl.len()) // _OWNERS_PER_CHUNK
    parts = owners.with_columns(part=part).with_columns(pl.col("part").min().over("row"))
    yield from parts.partition_by("part", include_key=False) or [owners]


def _read(connection: Connection, owners: pl.DataFrame) -> pl.DataFrame:
    return pl.concat(
        read_measurements(
            connection, level, owners.filter(level=level)["owner_id"].unique().to_list() or [0]
        ).with_columns(level=pl.lit(number, pl.Int8))
        for number, level in enumerate(_LEVELS)
    )


def _resolve(
    owners: pl.DataFrame, measurements: pl.DataFrame, limits: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The stored values that count, and the one value that they give each row and parameter."""
    offers = run_query(
        "offers",
        owners=owners.with_columns(pl.col("level").cast(pl.Enum(_LEVELS)).to_physical()),
        measurements=measurements,
        parameters=limits,
        codes=pl.DataFrame({"code": SENSOR_CODES}),
    )
    offers = offers.with_columns(cell=pl.col("row").cast(pl.Int64) * 2**31 + pl.col("parameter_id"))
    about = "row", "parameter_id", "value", "text_value", "bound"
    # Most cells have one offer, and need no aggregation.
    if offers["cell"].n_unique() == len(offers):
        return offers, offers.select(*about, lowest="value", highest="value")
    offers = offers.filter(pl.col("distance") == pl.col("distance").min().over("cell"))
    # Sorted, so that a mean's last digit is the same on both databases.
    return offers, run_query("cells", offers=offers.sort("cell", "value"))


class WideColumns:
    """A wide frame that fills from long ones, with a column only for what has a value."""

    def __init__(self, quantities: dict[int, Quantity], rows: int) -> None:
        self._quantities = quantities
        self._rows = rows
        self._columns: dict[str, np.ndarray] = {}

    def place(self, cells: pl.DataFrame) -> None:
        cells = cells.sort("id")
        keys, rows, numbers = (cells[name].to_numpy() for name in ("id", "row", "value"))
        starts = np.flatnonzero(np.diff(keys, prepend=-1)).tolist()
        for start, end in pairwise([*starts, len(keys)]):
            quantity = self._quantities[keys[start]]
            if quantity.name not in self._columns:
                blank = None if quantity.is_text else np.nan
                self._columns[quantity.name] = np.full(self._rows, blank)
            values = cells["text_value"] if quantity.is_text else numbers
            self._columns[quantity.name][rows[start:end]] = values[start:end]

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
