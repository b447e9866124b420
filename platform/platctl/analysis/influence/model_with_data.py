"""A model with the data behind it, and how small an effect those data can show."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median
from typing import Self

import numpy as np
import polars as pl

from platctl.analysis.evaluation.skill import skilled_properties
from platctl.analysis.influence.partners import Ties
from platctl.datasets.table import Table
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.numerics.by_heat import numbered
from platctl.registry.model import Model
from platctl.registry.predictor import Predictor
from platctl.registry.standardised_columns import Columns

# A column with less than this share of its variance to itself is a function of the others.
_LEAST_OWN_VARIANCE = 1e-8


@dataclass(frozen=True, eq=False)
class ModelWithData:
    predictor: Predictor
    training: Table
    verification: Table | None
    dropped: Mapping[str, list[str]]  # for an input, the parameters left out that move with it
    learned: frozenset[str]  # the properties that the model predicts better than the mean does

    @classmethod
    def of(
        cls,
        predictor: Predictor,
        training: Table,
        verification: Table | None,
        fates: Iterable[tuple[str, str, Sequence[str]]],
        metrics: pl.DataFrame,
    ) -> Self:
        """`fates` holds each parameter's name, why it stayed or went, and its partners."""
        dropped = defaultdict(list)
        for name, reason, partners in fates:
            for partner in partners if reason in ("redundant", "least_informative") else ():
                dropped[partner].append(name)
        return cls(
            predictor, training, verification, dropped, frozenset(skilled_properties(metrics))
        )

    @property
    def model(self) -> Model:
        return self.predictor.model

    @property
    def single_fit(self) -> bool:
        return len(set(self.model.member_heats)) == 1

    @cached_property
    def ties(self) -> Ties:
        return Ties.of(self.training)

    @cached_property
    def resolution(self) -> Floats:
        """(inputs, properties): `resolve` for each input, beside all but its tight partners."""
        return np.array([self.resolve(at, ~tight) for at, tight in enumerate(self.ties.tight)])

    def resolve(self, position: int, beside: Mask) -> Floats:
        """(properties,): the standard error of a straight line's rise over the input's range,
        were it fitted together with the inputs that `beside` marks.

        Members can agree more closely than their data allow, as when all have shut one gate or
        kept the same one of two similar inputs. No error is taken to be smaller than this one.
        """
        source = self._layout.source
        own, others = source == position, beside[source]
        return np.array([line.error(own, others) for line in self._lines])

    @cached_property
    def _layout(self) -> Columns:
        return Columns.of(self.training.inputs, self.training.x)

    @cached_property
    def _lines(self) -> list["_Lines"]:
        table, layout = self.training, self._layout
        spans = np.array([1 if v.levels else (v.high - v.low) or 1 for v in table.inputs])
        columns = layout.standardised(table.x) * layout.spread / spans[layout.source]
        unseen = self.model.out_of_bag(table.heats)
        errors = table.y - unseen_mean(self.predictor.members(table.x), unseen)
        return [_Lines(columns, column, table.heats) for column in errors.T]


def unseen_mean(by_member: Floats, unseen: Mask) -> Floats:
    """(samples, properties): the mean of the members that never saw the sample's heat, or NaN."""
    counts = np.where(unseen.any(axis=0), unseen.sum(axis=0), np.nan)
    return np.asarray((by_member * unseen[..., None]).sum(axis=0) / counts[:, None])


class _Lines:
    """Linear regression on the samples that have one property's held-out error."""

    def __init__(self, columns: Floats, errors: Floats, heats: Integers) -> None:
        known = ~np.isnan(errors)
        self._errors = errors[known]
        self._heat = numbered(heats[known])
        self._columns = columns[known] - columns[known].sum(axis=0) / max(known.sum(), 1)
        self._gram = self._columns.T @ self._columns

    def error(self, own: Mask, others: Mask) -> float:
        """For a text, whose columns are its levels, that of the median level."""
        unexplained = self._columns[:, own]
        if others.any():
            gram = self._gram[others]
            ridge = np.diag(1e-10 * self._gram.diagonal()[others] + 1e-12)
            weights = np.zeros((len(own), own.sum()))
            weights[others] = np.linalg.solve(gram[:, others] + ridge, gram[:, own])
            unexplained = unexplained - self._columns @ weights
        return median(map(self._slope_error, unexplained.T, self._gram.diagonal()[own]))

    def _slope_error(self, unexplained: Floats, whole: float) -> float:
        """The sandwich estimate by heat, or the plain one where that is larger."""
        leverage = unexplained @ unexplained
        if leverage <= _LEAST_OWN_VARIANCE * whole + 1e-18:
            return np.inf
        by_heat = (np.bincount(self._heat, unexplained * self._errors) ** 2).sum()
        return float(np.sqrt(max(by_heat, leverage * np.mean(self._errors**2))) / leverage)
