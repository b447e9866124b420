"""A plant's tests and heats in one matrix, and any recorded or computed number among them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import polars as pl

from platctl.datasets.matrix import Matrix, days, numbers
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.plant.formulas import Formula
from platctl.plant.quantities import Step
from platctl.plant.specs import Specs
from platctl.plant.text import counted

# What stands for a heat where the plant names none: tests of one chemistry, of equal settings, or
# each test alone.
Grouping = Literal["heat", "chemistry", "setting", "test"]


@dataclass(frozen=True)
class Measure:
    """A number that each sample or heat has."""

    name: str
    kind: Literal["property", "parameter", "formula"]
    unit: str | None
    step: Step
    formula: Formula | None = None


@dataclass(frozen=True, eq=False)
class PlantHistory:
    """A row for each valid test, and rows without results for the heats that await the lab.

    Corrupt values and excluded results are blank. Threads share it, so nobody may change it.

    Attributes:
        samples: sample_id, heat, billet, sample, source_row, grade, dimension, condition, time,
            `tested`, `heat_group`, `replicate_group` (tests of a heat with equal inputs) and `row`.
        whole: The store's matrix, in which each of the samples has that `row`.
        corrupt: What the screen blanked in it: row, step, parameter, value, rule.
        retests: The retests that a failure brought, like `samples`. They are left out, since they
            would count the weakest steel several times.
        settings: The version of the limits and the newest load, for a stored run.
    """

    samples: pl.DataFrame
    whole: Matrix
    corrupt: pl.DataFrame
    retests: pl.DataFrame
    specs: Specs
    grouping: Grouping
    simulated: bool
    settings: dict[str, Any]

    def __len__(self) -> int:
        return len(self.samples)

    @cached_property
    def rows(self) -> Integers:
        return self.samples["row"].to_numpy().astype(np.int64)

    @cached_property
    def heats(self) -> Integers:
        """A code for each row's heat."""
        return self.samples["heat_group"].to_numpy().astype(np.int64)

    @cached_property
    def times(self) -> Floats:
        """In days, and NaN where unknown."""
        return days(self.samples["time"])

    @cached_property
    def inputs(self) -> pl.DataFrame:
        return self.whole.inputs[self.rows] if self.whole.inputs.width else self.whole.inputs

    @property
    def properties(self) -> list[Measure]:
        tested = self.whole.results.schema
        own = (each for each in self.whole.properties if each.name in tested)
        return [Measure(each.name, "property", each.unit, Step.LAB) for each in own]

    @property
    def parameters(self) -> list[Measure]:
        """The numeric ones, in the order of the process."""
        own = (each for each in self.whole.recorded() if not each.is_text)
        return [Measure(each.name, "parameter", each.unit, each.step) for each in own]

    def where(self, wanted: Mask | pl.Expr) -> "PlantHistory":
        return replace(self, samples=self.samples.filter(wanted))

    def among(self, other: "PlantHistory") -> Mask:
        """Which rows the other has too. It may come from another reading of the same snapshot."""
        key = pl.coalesce("sample_id", -pl.col("heat_id"))
        theirs = other.samples.select(key).to_series().implode()
        return self.samples.select(key.is_in(theirs)).to_series().to_numpy()

    def values(self, measure: Measure) -> Floats:
        """For each row, or NaN. A result such as >1200 is NaN here, and stands in `bounds`."""
        if measure.formula is not None:
            names = (name for name in measure.formula.names if name in self.whole.inputs.schema)
            values = measure.formula.value({name: self._column(name) for name in names})
            values = np.broadcast_to(values, len(self))
            return np.where(np.isfinite(values), values, np.nan)
        if measure.kind == "parameter":
            return self._column(measure.name)
        return numbers(self.whole.results[measure.name])[self.rows]

    def bounds(self, measure: Measure) -> tuple[Floats, Floats]:
        """What each row's result is only known to lie above, and below; else NaN."""
        above, below = np.full((2, len(self.whole.samples)), np.nan)
        if measure.kind == "property":
            own = self.whole.bounds.filter(property=measure.name)
            for side, qualifier in (above, ">"), (below, "<"):
                given = own.filter(qualifier=qualifier)
                side[given["row"].to_numpy()] = given["value"].to_numpy()
        return above[self.rows], below[self.rows]

    def face_values(self, measure: Measure) -> Floats:
        """The values, with each bound's own number in its place."""
        return np.asarray(np.fmax.reduce([self.values(measure), *self.bounds(measure)]))

    def blanked(self, measure: Measure) -> pl.DataFrame:
        """These rows' values that the screen took out: row, value, rule and the sample's names."""
        is_result = (pl.col("step") == Step.LAB.value) == (measure.kind == "property")
        own = self.corrupt.filter(is_result, parameter=measure.name).select("row", "value", "rule")
        return own.join(self.samples, "row", maintain_order="left")

    def counted(self, heats: int) -> str:
        """Such as "20 heats", or "20 chemistries" where those stand for the heats."""
        return counted(heats, self.grouping).replace("chemistrys", "chemistries")

    def _column(self, name: str) -> Floats:
        return numbers(self.whole.inputs[name])[self.rows]
