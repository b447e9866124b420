"""The order in which the heats were cast, as far as the store tells it."""

from typing import Literal

import numpy as np
import polars as pl

from platctl.decisions.quality.history.plant_history import PlantHistory
from platctl.numerics.arrays import Integers
from platctl.numerics.by_heat import numbered

Order = Literal["time", "number", "none"]
# Names are running numbers if so many share their letters, such as the furnace's.
_HEATS_PER_PREFIX = 10


class HeatOrder:
    def __init__(self, history: PlantHistory) -> None:
        heats = history.samples.group_by("heat_group").agg(
            pl.col("time", "heat", "sample_id").min()
        )
        digits = pl.col("heat").str.replace_all(r"\D", "")
        heats = heats.with_columns(letters=pl.col("heat").str.replace_all(r"\d", ""))
        by_number = pl.col("letters"), digits.str.len_chars(), digits, pl.col("sample_id")
        heats = heats.sort(*by_number, "heat_group", nulls_last=True)
        self._by_number = _ranks(history, heats)
        heats = heats.sort("time", nulls_last=True, maintain_order=True)
        self._by_time, self._timed = _ranks(history, heats), heats["time"].count()
        few_prefixes = heats["letters"].n_unique() <= max(len(heats) / _HEATS_PER_PREFIX, 1)
        self._are_numbered = few_prefixes and heats["heat"].str.contains(r"\d").sum() == len(heats)

    def of(self, rows: Integers) -> tuple[Integers, int, Order]:
        """These rows' heats numbered from 0, how many of the first are in order, and by what."""
        ranks, heats = np.unique(self._by_time[rows], return_inverse=True)
        if 2 * (timed := int((ranks < self._timed).sum())) > len(ranks):
            return heats, timed, "time"
        if self._are_numbered:
            return numbered(self._by_number[rows]), len(ranks), "number"
        return heats, 0, "none"


def _ranks(history: PlantHistory, heats: pl.DataFrame) -> Integers:
    codes = heats["heat_group"].to_numpy()
    ranks = np.argsort(codes)
    return np.asarray(ranks[np.searchsorted(codes[ranks], history.heats)])
