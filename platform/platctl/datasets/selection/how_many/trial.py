"""The samples on which further inputs are tried, and what a saving of errors amounts to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from platctl.datasets.selection.information import curve_terms, mostly_within
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.numerics.by_heat import numbered
from platctl.numerics.correlation import standardised


@dataclass(frozen=True, eq=False)
class InputTrial:
    terms: Floats  # (samples, terms) of each input's curve, the chosen inputs' first
    source: Integers  # (terms,) counts the further inputs from 0, and is below 0 for the chosen
    is_bend: Mask  # (terms,) neither a line nor a text's level
    results: Floats  # (samples, properties), standardised and mostly within groups; or NaN
    groups: Sequence[Integers]
    heats: Integers
    blocks: Integers  # from 0: the samples that are held out together

    @classmethod
    def of(
        cls,
        x: Floats,
        is_text: Mask,
        y: Floats,
        chosen: list[int],
        groups: Sequence[Integers],
        heats: Integers,
        blocks: Integers,
    ) -> Self:
        order = [*chosen, *np.setdiff1d(np.arange(x.shape[1]), chosen)]
        basis = curve_terms(x[:, order], is_text[order])
        column, term = np.nonzero(basis.any(axis=0))
        y = y[:, standardised(y).any(axis=0)]
        results = np.where(np.isnan(y), np.nan, standardised(y).clip(-4, 4))
        for values, known in zip(results.T, ~np.isnan(y.T), strict=True):
            for codes in groups:
                values[known] = mostly_within(values[known], codes[known])
        is_bend = (term > 0) & ~is_text[order][column]
        source, terms = column - len(chosen), basis[:, column, term]
        return cls(terms, source, is_bend, results, groups, heats, numbered(blocks))

    @property
    def further(self) -> int:
        return int(self.source.max(initial=-1)) + 1

    def saving(self, before: Floats, after: Floats) -> tuple[float, float]:
        """From absolute errors like `results`: the share that is saved, and its standard error."""
        saved = np.nan_to_num(before - after) / (np.nansum(before, axis=0) + 1e-9)
        by_block = np.bincount(self.blocks, saved.mean(axis=1))
        return float(by_block.sum()), float(by_block.std() * np.sqrt(len(by_block)))
