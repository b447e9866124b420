"""The steels, properties and parameters that a store has values of, and where those values lie."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import polars as pl

from platctl.datasets.assembly.joins import lab_samples, sample_matrix
from platctl.datasets.assembly.widening import in_process_order
from platctl.datasets.matrix import numbers
from platctl.datasets.request import NO_CONDITION
from platctl.numerics.arrays import Floats
from platctl.plant.formulas import BUILT_IN
from platctl.plant.quantities import Quantity
from platctl.store.connection import Connection
from platctl.store.plant.current_values import read_parameters, read_properties
from platctl.store.plant.lookups import stored_grades
from platctl.store.plant.quantities import has_values, recorded_ids
from platctl.store.plant.samples import read_records
from platctl.store.plant.specs import read_specs

_NEWEST = 1000
_TAIL = 0.01  # so that a corrupt record does not stretch a range
_RANGES = pl.Schema(
    {"kind": str, "condition": str, "name": str, "samples": int, "low": float, "high": float}
)
_CONDITION = pl.col("condition").fill_null(NO_CONDITION)


@dataclass(frozen=True, eq=False)
class Inventory:
    """What a store has values of.

    Attributes:
        steels: The count of valid lab `samples` of each `dimension`, `condition` and `grade`. The
            condition is "none" where they state none.
        grades: All that are stored, also those without a lab result.
        properties: Those with a result. Each has a `name` and a `unit`.
        parameters: Those with a value, in the order of the process. Each has a `step` too.
        period: The times of the first and the last sample, if any has one.
    """

    steels: pl.DataFrame
    grades: list[str]
    properties: list[Quantity]
    parameters: list[Quantity]
    period: tuple[datetime, datetime] | None


def inventory_of(connection: Connection) -> Inventory:
    samples, recorded = _valid_samples(connection), recorded_ids(connection)
    steels = samples.group_by("dimension", _CONDITION, "grade").len("samples")
    times = samples["time"].drop_nulls().sort()
    parameters = {key: q for key, q in read_parameters(connection).items() if key in recorded}
    return Inventory(
        steels.sort("dimension", "condition", "grade"),
        stored_grades(connection),
        [q for q in read_properties(connection).values() if has_values(connection, q)],
        list(in_process_order(parameters)),
        (times[0], times[-1]) if len(times) else None,
    )


def ranges_of(connection: Connection, grade: str | None) -> pl.DataFrame:
    records = read_records(connection)
    samples = lab_samples(connection, records).filter(
        ~pl.col("void"), grade is None or pl.col("grade") == grade
    )
    samples = samples.sort("time", "sample_id").filter(
        pl.int_range(pl.len()).reverse().over("condition") < _NEWEST
    )
    if samples.is_empty():
        return pl.DataFrame(schema=_RANGES)
    matrix, specs = sample_matrix(connection, records, samples)[0], read_specs(connection)
    inputs = {each.name: numbers(each) for each in matrix.inputs if each.dtype.is_numeric()}
    formulas = {name: specs.limited_value(name, inputs) for name in (*BUILT_IN, *specs.formulas)}
    results = {each.name: numbers(each) for each in matrix.results}
    rows = [*_ranges("composition", None, inputs | formulas), *_ranges("property", None, results)]
    conditions = samples.select(_CONDITION).to_series()
    for name in conditions.unique().sort():
        own = (conditions == name).to_numpy()
        rows += _ranges("property", name, {key: values[own] for key, values in results.items()})
    return pl.DataFrame(rows, _RANGES, orient="row")


def _valid_samples(connection: Connection) -> pl.DataFrame:
    return lab_samples(connection, read_records(connection)).filter(~pl.col("void"))


def _ranges(
    kind: str, condition: str | None, columns: Mapping[str, Floats]
) -> Iterator[tuple[object, ...]]:
    for name, values in columns.items():
        if len(known := values[np.isfinite(values)]):
            ends = np.quantile(known, [_TAIL, 1 - _TAIL], method="nearest")
            yield kind, condition, name, len(known), *ends.tolist()
