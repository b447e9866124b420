"""Matching rows to be predicted with the results that their heats already have."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from platctl.analysis.forecast.predictions import Forecaster
from platctl.datasets.matrix import fill_blanks
from platctl.datasets.table import Table, subset
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.plant.spelling import grade_spelled
from platctl.registry.offsets import Standing
from platctl.registry.uncertainty.own_results import Kinship, OwnResults

_MOST_RESULTS = 120  # of a heat, the newest
_CORRUPT = 25.0  # times the local scale
# Of a result or an input's range: what rounding may leave, and more than a second analysis would.
_SAME, _OTHER = 1e-3, 0.01
_TOLD_APART = 0.9


class TestedSteel:
    """Samples with results, and their errors for what never learned from their heats."""

    def __init__(
        self, forecaster: Forecaster, kinship: Kinship, table: Table, names: pl.DataFrame
    ) -> None:
        """`table.x` has its blanks, and `table.heats` the model's codes or -1. `names` has each
        sample's heat, billet and sample; where no heat is named, equal inputs stand for it."""
        self._forecaster, self._kinship, self._table = forecaster, kinship, table
        self._filled = fill_blanks(table.x, table.inputs)[0]
        self._names = {key: np.array(names[key].to_list(), object) for key in ("billet", "sample")}
        self._samples: dict[str | bytes, list[int]] = defaultdict(list)
        for row, heat in enumerate(names["heat"]):
            self._samples[heat or self._stand_in(self._filled[row])].append(row)
        # Equal inputs name a steel only if hardly any two of the known steels have them.
        alike = [rows for heat, rows in self._samples.items() if isinstance(heat, bytes)]
        self._inputs_name = len(alike) >= _TOLD_APART * len(np.unique(table.heats))

    def standing(
        self,
        x: Floats,
        keys: pl.DataFrame,
        grades: Sequence[str | None],
        times: Floats | None,
        measured: Floats | None,
    ) -> Standing:
        """A row that states no grade or time has that of its heat's samples."""
        table, filled = self._table, fill_blanks(x, self._table.inputs)[0]
        grades, times = list(grades), np.full(len(x), np.nan) if times is None else times.copy()
        counting: list[tuple[int, ...]] = [()] * len(x)
        for row, named in enumerate(keys.iter_rows(named=True)):
            heat = named.get("heat") or self._stand_in(filled[row])
            samples = np.array(self._samples.get(heat, [])[-_MOST_RESULTS:], dtype=np.int64)
            if not len(samples) or not self._is_that_heat(x[row], samples, heat):
                continue
            stored = str(table.grades[samples[0]])
            if stored and grade_spelled(grades[row] or stored, [stored]) != stored:
                continue
            grades[row] = grades[row] or stored
            times[row] = table.times[samples[0]] if np.isnan(times[row]) else times[row]
            if measured is not None:
                samples = samples[~self._may_be(x[row], named, measured[row], samples)]
            counting[row] = tuple(samples.tolist())
        own = self._own_results(set(counting) - {()})
        found = np.array([own.get(samples) for samples in counting], dtype=object)
        standing = self._forecaster.standing(x, grades, times)
        return replace(standing, own=found) if any(found) else standing

    def _stand_in(self, x: Floats) -> bytes:
        return x[self._kinship.of_heat > 0].round(9).tobytes()

    def _apart(self, x: Floats, samples: Integers) -> Floats:
        """(samples, inputs), NaN where either lacks the input."""
        theirs = self._table.x[samples]
        apart = np.abs(self._kinship.apart(x[None], theirs)[0])
        return np.where(np.isnan(x + theirs), np.nan, apart)

    def _is_that_heat(self, x: Floats, samples: Integers, heat: str | bytes) -> bool:
        """Heat numbers come round again, and then most of the heat's own inputs differ."""
        if isinstance(heat, bytes):
            return self._inputs_name and len(np.unique(self._table.heats[samples])) == 1
        apart = np.fmin.reduce(self._apart(x, samples))[self._kinship.of_heat > 0]
        return bool((apart > _OTHER).sum() <= max((~np.isnan(apart)).sum() / 2, 2))

    def _may_be(
        self, x: Floats, named: dict[str, object], measured: Floats, samples: Integers
    ) -> Mask:
        """Which samples a file's row may be itself: by name, else by result, else by its inputs,
        unless they are those of the whole heat or billet. Any other row is a further test."""
        gaps = np.abs(self._table.y[samples] - measured) / np.abs(measured).clip(1e-9)
        has_result, same_result = ~np.isnan(gaps).all(axis=1), ~(gaps > _SAME).any(axis=1)
        same_inputs = np.asarray(~(self._apart(x, samples) > _SAME).any(axis=1))
        billet = self._names["billet"][samples] == (named.get("billet") or "")
        is_no_test = self._kinship.of_heat.all() or (billet.any() and same_inputs[billet].all())
        same = np.where(has_result, same_result, same_inputs & (not is_no_test))
        for key in ("sample", "billet"):
            if name := named.get(key):
                theirs = self._names[key][samples]
                agrees = theirs == name
                same = np.where(theirs.astype(bool), agrees & (same | (key == "sample")), same)
        return same

    def _own_results(self, wanted: set[tuple[int, ...]]) -> dict[tuple[int, ...], OwnResults]:
        if not wanted:
            return {}
        table, model = self._table, self._forecaster.model
        used = np.array(sorted(set().union(*wanted)))
        errors, local, doubt = np.zeros((3, *table.y.shape))
        errors[used], local[used], doubt[used] = self._forecaster.unseen(subset(table, used))
        errors[np.abs(errors) > _CORRUPT * np.sqrt(local**2 + doubt)] = np.nan
        heats = np.unique(table.heats[used])
        judges = dict(zip(heats.tolist(), model.out_of_bag(heats).T, strict=True))
        found = {}
        for samples in wanted:
            at = list(samples)
            recorded = np.asarray(~np.isnan(table.x[at]).all(axis=0))
            own = OwnResults(
                self._kinship,
                self._filled[at],
                recorded,
                errors[at],
                local[at],
                doubt[at],
                judges[table.heats[at[0]]],
            )
            if own.counts.any():
                found[samples] = own
        return found
