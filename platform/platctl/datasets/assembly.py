"""Joining heats, billets, measurements and lab results into the wide matrix."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import duckdb
import numpy as np
import polars as pl
from sqlalchemy import Connection, func, select

from platctl import bundled
from platctl.datasets.matrix import SENSOR_CODES, Matrix
from platctl.plant.quantities import Quantity, Step
from platctl.progress import Progress, silent
from platctl.store.current import read_measurements, read_parameters, read_properties
from platctl.store.frames import read_frame
from platctl.store.tables.plant import billet, heat, lab_result, sample

# Heats, billets and samples read at a time. It bounds the memory beside the matrix itself.
_OWNERS_PER_CHUNK = 4000


@dataclass(frozen=True)
class Records:
    """The store's heats, billets and samples, without their values."""

    heats: pl.DataFrame
    billets: pl.DataFrame
    samples: pl.DataFrame


def read_records(connection: Connection, heat_ids: Sequence[int] | None = None) -> Records:
    """All records, or those of some heats."""
    about_sample = ("id", "heat_id", "billet_id", "name", "retest", "grade", "dimension")
    queries = (
        (select(*heat.c["id", "name", "grade", "cast_at"]), heat.c.id),
        (select(*billet.c["id", "heat_id", "name", "dimension"]), billet.c.heat_id),
        (select(*sample.c[(*about_sample, "condition", "void", "tested_at")]), sample.c.heat_id),
    )
    return Records(
        *(
            read_frame(connection, query if heat_ids is None else query.where(key.in_(heat_ids)))
            for query, key in queries
        )
    )


def lab_samples(connection: Connection, records: Records) -> pl.DataFrame:
    """Every sample that has a lab result, with its heat, grade, dimension and time."""
    query = select(lab_result.c.sample_id, func.min(lab_result.c.source_row).label("source_row"))
    results = read_frame(connection, query.group_by(lab_result.c.sample_id))
    return _query("samples", **vars(records), results=results)


def sample_matrix(
    connection: Connection, records: Records, samples: pl.DataFrame, progress: Progress = silent
) -> tuple[Matrix, pl.DataFrame]:
    """The matrix of some of `lab_samples`, and how many of its values came from each load."""
    subjects = samples.with_row_index("row")
    owners = _query("sample_owners", subjects=subjects, billets=records.billets)
    parameters, properties = read_parameters(connection), read_properties(connection)
    inputs, marks, input_loads = _inputs(connection, parameters, owners, len(samples), progress)
    results, result_loads = _results(connection, properties, subjects)
    averaged = owners.filter(pl.col("nearness") == 2)["row"].to_numpy()
    matrix = Matrix(
        samples.with_columns(billet_mean=np.isin(np.arange(len(samples)), averaged)),
        _in_process_order(parameters),
        tuple(properties.values()),
        inputs,
        results,
        marks,
    )
    return matrix, pl.concat([input_loads, result_loads])


def billet_matrix(connection: Connection, records: Records, progress: Progress = silent) -> Matrix:
    """One row for each billet of the records' heats, or for the heat if it has none."""
    billets = _query("billets", **vars(records))
    subjects = billets.with_row_index("row")
    owners = _query("billet_owners", subjects=subjects, samples=records.samples)
    parameters = read_parameters(connection)
    inputs, marks, _ = _inputs(connection, parameters, owners, len(billets), progress)
    return Matrix(billets, _in_process_order(parameters), (), inputs, pl.DataFrame(), marks)


def _inputs(
    connection: Connection,
    parameters: dict[int, Quantity],
    owners: pl.DataFrame,
    rows: int,
    progress: Progress,
) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """The wide inputs, their marks and their loads."""
    wide = _Columns(parameters, rows)
    marks, loads = [], []
    done = 0
    for chunk in _chunks(owners):
        progress("Assembling the matrix", done, len(owners))
        offers = _nearest_offers(connection, parameters, chunk)
        loads.append(offers.group_by(pl.col("parameter_id").alias("id"), "load_id").len())
        cells = _cells(offers)
        wide.place(cells.rename({"parameter_id": "id"}))
        marks.append(cells.filter(pl.col("bound") | (pl.col("lowest") < pl.col("highest"))))
        done += len(chunk)
    names = {key: quantity.name for key, quantity in parameters.items()}
    name = pl.col("parameter_id").replace_strict(names, return_dtype=pl.String).alias("parameter")
    marked = pl.concat(marks).select("row", name, "bound", "lowest", "highest")
    return wide.frame(), marked.sort("row", "parameter"), _load_counts(pl.concat(loads), parameters)


def _chunks(owners: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Owners in parts, each row's together. There is always a part, if an empty one."""
    owners = owners.sort("row", "level", "owner_id")
    part = pl.int_range(pl.len()) // _OWNERS_PER_CHUNK
    parts = owners.with_columns(part=part).with_columns(pl.col("part").min().over("row"))
    yield from parts.partition_by("part", include_key=False) or [owners]


def _nearest_offers(
    connection: Connection, parameters: dict[int, Quantity], owners: pl.DataFrame
) -> pl.DataFrame:
    measurements = pl.concat(
        read_measurements(
            connection, level, owners.filter(level=level)["owner_id"].unique().to_list() or [0]
        ).with_columns(level=pl.lit(level))
        for level in ("heat", "billet", "sample")
    )
    limits = pl.DataFrame(
        [(key, quantity.low, quantity.high) for key, quantity in parameters.items()],
        schema={"id": pl.Int64, "low": pl.Float64, "high": pl.Float64},
        orient="row",
    )
    codes = pl.DataFrame({"code": SENSOR_CODES})
    offers = _query(
        "offers", owners=owners, measurements=measurements, parameters=limits, codes=codes
    )
    cell = pl.col("row").cast(pl.Int64) * (max(parameters) + 1) + pl.col("parameter_id")
    offers = offers.with_columns(cell=cell)
    if offers["cell"].n_unique() == len(offers):
        return offers
    return offers.filter(pl.col("distance") == pl.col("distance").min().over("cell"))


def _cells(offers: pl.DataFrame) -> pl.DataFrame:
    """One value for each row and parameter. Most have one offer, and need no aggregation."""
    shared = offers["cell"].is_duplicated()
    single = offers.filter(~shared).select(
        "row", "parameter_id", "value", "text_value", "bound", lowest="value", highest="value"
    )
    if not shared.any():
        return single
    # Sorted, so that a mean's last digit is the same in every run and on both databases.
    return pl.concat([single, _query("cells", offers=offers.filter(shared).sort("cell", "value"))])


def _results(
    connection: Connection, properties: dict[int, Quantity], subjects: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The wide lab results and their loads. A bound such as `>1200` is no result to learn from."""
    query = select(
        lab_result.c.property_id.label("id"), *lab_result.c["sample_id", "value", "load_id"]
    ).where(lab_result.c.qualifier.is_(None))
    cells = read_frame(connection, query).join(subjects.select("row", "sample_id"), on="sample_id")
    wide = _Columns(properties, len(subjects))
    wide.place(cells)
    return wide.frame(), _load_counts(cells.group_by("id", "load_id").len(), properties)


class _Columns:
    """A wide frame that fills from long ones, with a column only for what has a value."""

    def __init__(self, quantities: dict[int, Quantity], rows: int) -> None:
        self._quantities = quantities
        self._rows = rows
        self._columns: dict[str, np.ndarray] = {}

    def place(self, cells: pl.DataFrame) -> None:
        for (key,), part in cells.partition_by("id", as_dict=True).items():
            quantity = self._quantities[key]
            if quantity.name not in self._columns:
                blank = None if quantity.is_text else np.nan
                self._columns[quantity.name] = np.full(self._rows, blank)
            values = part["text_value" if quantity.is_text else "value"]
            self._columns[quantity.name][part["row"].to_numpy()] = values.to_numpy()

    def frame(self) -> pl.DataFrame:
        columns = {}
        for quantity in _in_process_order(self._quantities):
            if (values := self._columns.pop(quantity.name, None)) is not None:
                columns[quantity.name] = (
                    pl.Series(values.tolist(), dtype=pl.String)
                    if quantity.is_text
                    else pl.Series(values, nan_to_null=True)
                )
        return pl.DataFrame(columns)


def _in_process_order(quantities: dict[int, Quantity]) -> tuple[Quantity, ...]:
    return tuple(sorted(quantities.values(), key=lambda quantity: list(Step).index(quantity.step)))


def _load_counts(counts: pl.DataFrame, quantities: dict[int, Quantity]) -> pl.DataFrame:
    totals = counts.group_by("id", "load_id").agg(pl.col("len").sum()).sort("id", "load_id")
    return pl.DataFrame(
        [(quantities[key].step, quantities[key].name, *rest) for key, *rest in totals.iter_rows()],
        schema={"step": str, "parameter": str, "load_id": int, "value_count": int},
        orient="row",
    )


def _query(name: str, **frames: pl.DataFrame) -> pl.DataFrame:
    """Run sql/datasets/NAME.sql over the frames. It downloads nothing: plants are offline."""
    settings: dict[str, str | bool | int | float | list[str]] = {
        "autoinstall_known_extensions": False,
        "threads": 1,
    }
    with duckdb.connect(config=settings) as engine:
        for table, frame in frames.items():
            engine.register(table, frame.to_arrow())
        return pl.DataFrame(engine.sql(bundled.sql_text("datasets", name)).pl())
