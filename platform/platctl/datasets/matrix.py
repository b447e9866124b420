"""The wide matrix: one row per sample, one column per parameter, as the plant recorded it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from platctl.datasets.table import Edge, Variable
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.numerics.grades_and_time.timeline import completed_times
from platctl.plant.quantities import Quantity

BOUNDS = pl.Schema({"row": pl.Int64, "property": str, "qualifier": str, "value": float})


@dataclass(frozen=True)
class Matrix:
    """Frames with the same rows, kept apart because a parameter may have any name."""

    samples: pl.DataFrame  # keys, grade, dimension, time
    parameters: tuple[Quantity, ...]
    properties: tuple[Quantity, ...]
    inputs: pl.DataFrame  # one column for each parameter that has any value
    results: pl.DataFrame  # one column for each property that has any value; a bound is blank
    # Inputs that are a bound or a mean of unequal values: row, parameter, bound, lowest, highest
    marks: pl.DataFrame
    bounds: pl.DataFrame = field(default_factory=BOUNDS.to_frame)  # results such as >1200
    edges: tuple[Edge, ...] = ()

    @cached_property
    def times(self) -> Floats:
        """Each sample's time in days, with stray and missing ones replaced. It needs the heats."""
        return completed_times(days(self.samples["time"]), self.samples["heat_group"].to_numpy())

    def at_face_value(self) -> pl.DataFrame:
        """The results, with each bound's own number in its place."""
        return self.with_bounds(self.results, self.bounds)

    def beyond(self, qualifier: str) -> pl.DataFrame:
        """Like the results, but with nothing in it but the bounds of this kind."""
        blank = self.results.clear(len(self.results))
        return self.with_bounds(blank, self.bounds.filter(qualifier=qualifier))

    @staticmethod
    def with_bounds(results: pl.DataFrame, bounds: pl.DataFrame) -> pl.DataFrame:
        return results.with_columns(
            results[name].clone().scatter(own["row"], own["value"])
            for (name,), own in bounds.partition_by("property", as_dict=True).items()
        )

    def recorded(self) -> list[Quantity]:
        names = set(self.inputs.columns)
        return [quantity for quantity in self.parameters if quantity.name in names]

    def rows(self, *splits: str) -> Integers:
        return np.flatnonzero(self.samples["split"].is_in(splits).fill_null(False).to_numpy())

    def with_samples(self, *columns: pl.Series | pl.Expr) -> "Matrix":
        return replace(self, samples=self.samples.with_columns(*columns))


def numbers(column: pl.Series) -> Floats:
    """A column of numbers, with NaN for a blank."""
    return np.asarray(column.to_numpy(), dtype=np.float64)


def days(times: pl.Series) -> Floats:
    """Times in days since 1970, with NaN for a blank."""
    return numbers(times.cast(pl.Datetime("ms")).dt.epoch("ms") / 86_400_000)


def encode(values: pl.DataFrame, variables: Sequence[Variable], rows: int | Integers) -> Floats:
    """(rows, variables) as a model takes them; NaN for a blank, or for a text that it never saw.

    `rows` is how many the frame has, or the positions of those that are wanted.
    """
    count, wanted = (len(rows), rows) if isinstance(rows, np.ndarray) else (rows, slice(None))
    x = np.full((count, len(variables)), np.nan)
    present = set(values.columns)
    for position, variable in enumerate(variables):
        if variable.name in present:
            column = values[variable.name]
            if variable.levels:
                codes = {level: float(code) for code, level in enumerate(variable.levels)}
                column = column.replace_strict(codes, default=None, return_dtype=pl.Float64)
            x[:, position] = numbers(column)[wanted]
    return x


def fill_blanks(x: Floats, variables: Sequence[Variable]) -> tuple[Floats, Mask]:
    """The inputs with each blank filled, and where that was."""
    blank = np.isnan(x)
    return np.where(blank, [variable.fill for variable in variables], x), blank


def may_be_repeats(sets: Integers, billet_mean: Mask, least_sets: int) -> Mask:
    """Of one property's tests. Those that name no billet all take their heat's means, though their
    billets differ. They count only where they are most, and the others give too few sets."""
    are_needed = np.count_nonzero(np.bincount(sets[~billet_mean]) > 1) < least_sets
    return np.asarray(~billet_mean | (are_needed and 2 * billet_mean.sum() > len(sets)))


def equal_rows(columns: Sequence[pl.Series]) -> Integers:
    """A code for each row, shared by rows that are equal in all columns. Codes rise with the
    values, so the order of the rows does not decide them."""
    frame = pl.DataFrame({str(position): column for position, column in enumerate(columns)})
    first = frame.with_row_index("row").select(pl.col("row").min().over(frame.columns))
    rows, member = np.unique(first.to_series().to_numpy(), return_inverse=True)
    order = frame[rows].select(pl.arg_sort_by(frame.columns)).to_series().to_numpy()
    return np.argsort(order)[member].astype(np.int64)
