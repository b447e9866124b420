"""What the data have, so that no sentence speaks of heats or grades where there are none."""

from dataclasses import dataclass

import polars as pl


@dataclass(frozen=True)
class PlantWords:
    heat: str = "heat"  # or "group": samples that are alike, where no heat is named
    graded: bool = False

    @classmethod
    def of(cls, samples: pl.DataFrame) -> "PlantWords":
        heat = "heat" if samples["heat"].count() else "group"
        return cls(heat, samples["grade"].drop_nulls().n_unique() > 1)

    @property
    def mean(self) -> str:
        return "grade mean" if self.graded else "mean"

    @property
    def steel(self) -> str:
        """For a sentence that counts nothing, in which "group" would only puzzle."""
        return "heat" if self.heat == "heat" else "sample"
