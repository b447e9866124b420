"""A model with the data behind it, and how small an effect those data can show."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median
from typing import Self

import numpy as np
import polars as pl

from platctl.analysis.evaluation.skill import skilled_properties
from platctl.analysis.influence.curves import central_row
from platctl.analysis.influence.partners import Ties
from platctl.datasets.grades_and_times import groups_of
from platctl.datasets.hidden_results.restoring import widening
from platctl.datasets.table import Table
from platctl.numerics.arrays import Floats, Mask
from platctl.numerics.by_heat import deviations, numbered
from platctl.numerics.grades_and_time.design import Groups
from platctl.numerics.grades_and_time.mixed_model import regress
from platctl.numerics.side_by_side import side_by_side
from platctl.progress import silent
from platctl.registry.model import Model
from platctl.registry.predictor import Predictor
from platctl.registry.standardised_columns import Columns

# A column with less than this share of its variance to itself is a function of the others.
_LEAST_OWN_VARIANCE = 1e-8
_LEAST_HEATS = 8
_WITHIN_GRADE = 0.2  # of an input's variance


@dataclass(frozen=True, eq=False)
class ModelWithData:
    predictor: Predictor
    training: Table
    verification: Table | None
    dropped: Mapping[str, list[str]]  # for an input, the parameters left out that move with it
    learned: frozenset[str]  # the properties that the model predicts better than the mean does
    # What each sample's grade and time add to the values of `predictor`, which has one standing.
    shifts: Callable[[Table], Floats] = lambda table: np.zeros(table.y.shape)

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
        central = [central_row(training)]
        standing = predictor.standing(training.x[central], training.grades[central].tolist())

        def shifts(table: Table) -> Floats:
            return predictor.standing_in(table).shift - standing.shift

        learned = frozenset(skilled_properties(metrics))
        return cls(predictor.held(standing), training, verification, dropped, learned, shifts)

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
    def follows_grade(self) -> Mask:
        """(inputs,): those that differ mostly between grades, and little within them."""
        x, grade = self.training.x, np.unique(self.training.grades, return_inverse=True)[1]
        within = np.array([deviations(column, grade).var() for column in x.T])
        return np.asarray(within < _WITHIN_GRADE * x.var(axis=0))

    @cached_property
    def resolution(self) -> Floats:
        """(inputs, properties): `resolve` for each input, beside all but its tight partners."""
        return np.array([self.resolve(at, ~tight) for at, tight in enumerate(self.ties.tight)])

    @cached_property
    def errors(self) -> Floats:
        """(samples, properties): measured, less what the members that never saw the heat say."""
        table = self.training
        unseen = self.model.out_of_bag(table.heats)
        return table.y - unseen_mean(self.predictor.members(table.x), unseen) - self.shifts(table)

    def resolve(self, position: int, beside: Mask, *, within: bool = True) -> Floats:
        """(properties,): the standard error of a straight line's rise over the input's range,
        were it fitted together with the inputs that `beside` marks. `within` grades, only
        their own variation counts, and neighbouring heats count for less where they err alike.

        Members can agree more closely than their data allow, as when all have shut one gate or
        kept the same one of two similar inputs. No error is taken to be smaller than this one.
        """
        source = self._layout.source
        own, others = source == position, beside[source]
        return np.asarray(
            [line.error(own, others, within) for line in self._lines] * self._widening
        )

    @cached_property
    def _widening(self) -> Floats:
        return widening(self.training)

    @cached_property
    def _layout(self) -> Columns:
        return Columns.of(self.training.inputs, self.training.x)

    @cached_property
    def _lines(self) -> list["_Lines"]:
        table, layout = self.training, self._layout
        spans = np.array([1 if v.levels else (v.high - v.low) or 1 for v in table.inputs])
        columns, groups = layout.standardised(table.x), groups_of(table)
        columns *= layout.spread / spans[layout.source]
        pairs = list(zip(self.errors.T, self.shifts(table).T, strict=True))
        return side_by_side(lambda pair, _: _Lines(columns, *pair, groups), pairs, "", silent)


def unseen_mean(by_member: Floats, unseen: Mask) -> Floats:
    """(samples, properties): the mean of the members that never saw the sample's heat, or NaN."""
    counts = np.where(unseen.any(axis=0), unseen.sum(axis=0), np.nan)
    return np.asarray((by_member * unseen[..., None]).sum(axis=0) / counts[:, None])


class _Lines:
    """Linear regression on the samples that have one property's held-out error."""

    def __init__(self, columns: Floats, errors: Floats, shift: Floats, groups: Groups) -> None:
        known = np.flatnonzero(~np.isnan(errors))
        heat, errors = numbered(groups.heats[known]), errors[known]
        terms = columns[known]
        terms -= terms.sum(axis=0) / max(len(known), 1)
        self._gram, self._square = terms.T @ terms, errors @ errors / max(len(known), 1)
        by_heat = np.array([np.bincount(heat, errors * column) for column in terms.T])
        self._by_heats = by_heat @ by_heat.T
        self._information: Floats | None = None
        if (groups.grade_count or groups.period_count) and heat.max(initial=0) >= _LEAST_HEATS:
            spread = np.sqrt(self._gram.diagonal() / len(known)).clip(1e-12)
            terms /= spread
            found = regress(terms, errors + shift[known], groups.of(known))
            self._information = found.information() * spread * spread[:, None]
            self._inflation = found.inflation()

    def error(self, own: Mask, others: Mask, within: bool) -> float:
        """For a text, whose columns are its levels, that of the median level."""
        if not within or self._information is None:
            return self._by_heat(own, others)
        weights = _shares(self._information, own, others)
        left = (self._information[:, own] * (np.eye(len(own))[:, own] - weights)).sum(axis=0)
        return max(
            self._by_heat(own, others), median(np.sqrt(self._inflation[own] / left.clip(1e-200)))
        )

    def _by_heat(self, own: Mask, others: Mask) -> float:
        unexplained = np.eye(len(own))[:, own] - _shares(self._gram, own, others)
        return median(map(self._slope_error, unexplained.T, self._gram.diagonal()[own]))

    def _slope_error(self, unexplained: Floats, whole: float) -> float:
        """The sandwich estimate by heat, or the plain one where that is larger. `unexplained`
        weighs the columns so that they leave what the others do not explain of one."""
        leverage = unexplained @ self._gram @ unexplained
        if leverage <= _LEAST_OWN_VARIANCE * whole + 1e-18:
            return np.inf
        by_heat = unexplained @ self._by_heats @ unexplained
        return float(np.sqrt(max(by_heat, leverage * self._square)) / leverage)


def _shares(gram: Floats, own: Mask, others: Mask) -> Floats:
    """(columns, own): the regression of each own column on the others."""
    weights = np.zeros((len(own), own.sum()))
    ridge = np.diag(1e-10 * gram.diagonal()[others] + 1e-12)
    weights[others] = np.linalg.solve(gram[others][:, others] + ridge, gram[others][:, own])
    return weights
