"""Keeping the results that refreshed a model, so that corrections cannot change what it saw."""

import io
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from platctl.datasets.dataset import screened_table
from platctl.datasets.matrix import BOUNDS, Matrix
from platctl.datasets.table import Table, Variable
from platctl.numerics.by_heat import numbered

_KEYS = "sample_id", "heat", "sample", "grade", "dimension", "condition", "void", "time"


@dataclass(frozen=True, eq=False)
class NewerResults:
    """Screened samples that came after a model's dataset, with that model's columns."""

    frame: pl.DataFrame  # each column's name begins with its part of a matrix, or a bound's sign

    @classmethod
    def of(cls, today: Matrix, table: Table, first_heat: int) -> Self:
        """The samples of `table`, whose heats get codes from `first_heat` on."""
        codes = pl.Series(first_heat + numbered(table.heats))
        samples = today.samples[table.rows].select(*_KEYS, heat_group=codes, split=pl.lit("newer"))
        parts = {
            "inputs": (today.inputs, table.inputs),
            "results": (today.results, table.properties),
        }
        parts |= {qualifier: (today.beyond(qualifier), table.properties) for qualifier in "<>"}
        values = (
            frame[variable.name].gather(table.rows).alias(f"{part}.{variable.name}")
            for part, (frame, variables) in parts.items()
            for variable in variables
            if variable.name in frame.schema
        )
        return cls(samples.select(pl.all().name.prefix("samples.")).with_columns(values))

    @classmethod
    def thawed(cls, parquet: bytes) -> Self:
        return cls(pl.read_parquet(parquet))

    def frozen(self) -> bytes:
        buffer = io.BytesIO()
        self.frame.rechunk().write_parquet(buffer)
        return buffer.getvalue()

    @property
    def matrix(self) -> Matrix:
        def part(name: str) -> pl.DataFrame:
            own = (column for column in self.frame if column.name.startswith(f"{name}."))
            return pl.DataFrame([c.alias(c.name.partition(".")[2]) for c in own])

        bounds = [
            (row, column.name, qualifier, column[row])
            for qualifier in "<>"
            for column in part(qualifier)
            for row in column.is_not_null().arg_true()
        ]
        frames = part("inputs"), part("results"), pl.DataFrame()
        return Matrix(part("samples"), (), (), *frames, pl.DataFrame(bounds, BOUNDS, orient="row"))

    def table(self, inputs: tuple[Variable, ...], properties: tuple[Variable, ...]) -> Table:
        return screened_table(self.matrix, np.arange(len(self.frame)), inputs, properties)
