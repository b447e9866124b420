"""The tests of a period and of the time before it, with the models that fit them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from platctl.analysis.explanation.paired_shares import PairedShares, without_blanks
from platctl.analysis.explanation.periods import Periods
from platctl.analysis.explanation.shift_parts import Walk
from platctl.analysis.forecast.comparable_heats import SEED
from platctl.datasets.matrix import equal_rows
from platctl.decisions.adviser import Adviser
from platctl.decisions.quality.history.filters import in_one_condition
from platctl.decisions.quality.history.models import Modelled
from platctl.decisions.quality.history.plant_history import Measure, PlantHistory
from platctl.numerics.arrays import Floats, Integers, Mask

# Older heats would tell of another practice, and cost time.
MOST_EARLIER_HEATS = 1000


@dataclass(frozen=True, eq=False)
class Compared:
    """`history` has the tests of both sides, oldest first, and `later` marks the period's."""

    history: PlantHistory
    later: Mask

    @classmethod
    def of(cls, history: PlantHistory, period: Mask, earlier: Mask) -> "Compared":
        samples = history.samples.with_columns(later=period)
        samples = samples.filter(pl.Series(period | earlier) & pl.col("tested"))
        samples = samples.sort("time", "row")
        heats = samples.filter(~pl.col("later"))["heat_group"].unique(maintain_order=True)
        newest = pl.col("heat_group").is_in(heats.tail(MOST_EARLIER_HEATS).implode())
        samples = samples.filter(pl.col("later") | newest)
        return cls(replace(history, samples=samples.drop("later")), samples["later"].to_numpy())

    @cached_property
    def steels(self) -> Integers:
        return equal_rows(self.history.samples["grade", "dimension", "condition"].get_columns())

    def periods(self, counted: Mask) -> Periods:
        return Periods.of(self.history.heats, self.steels, self.later, counted)

    def results(self, measure: Measure) -> Floats:
        """NaN outside the period's test condition. A bound counts at its own number, since
        leaving it out would bend the mean further."""
        y = self.history.face_values(measure)
        if not (tested := self.later & ~np.isnan(y)).any():
            return np.asarray(y)
        condition = in_one_condition(self.history.where(tested), measure).samples["condition"][0]
        return np.where(self.history.samples["condition"].eq_missing(condition), y, np.nan)


@dataclass(frozen=True, eq=False)
class Fitted:
    """A model with its rows of the time before, and of the period's steels that are not new."""

    adviser: Adviser
    recorded: Floats  # (rows, inputs), NaN for a blank
    x: Floats
    learned: Mask  # (rows,): of a heat that the model learned from
    walk: Walk


def fitted_to(compared: Compared, modelled: Modelled, matched: Periods) -> Fitted | None:
    rows = np.zeros(len(compared.later), dtype=bool)
    rows[modelled.at] = True
    rows &= matched.weights + matched.past > 0
    if not matched.only(rows).share:
        return None
    recorded = modelled.x[np.argsort(modelled.at)][rows[np.sort(modelled.at)]]
    forecaster, own = modelled.adviser.forecaster, matched.take(rows)
    model, past = forecaster.model, forecaster.past
    x = without_blanks(recorded, model.inputs, own, SEED)
    paired = PairedShares.of(forecaster.predictor.from_inputs, model.inputs, x, own, SEED)
    ids = compared.history.samples["sample_id"].filter(rows)
    heats = ids.replace_strict(past.keys["sample_id"], past.table.heats, default=-1)
    judges = model.out_of_bag(heats.to_numpy())
    learned, (whole, *members) = ~np.asarray(judges.all(axis=0)), paired.values
    by_judges = (judges[..., None] * members).sum(axis=0) / judges.sum(axis=0).clip(1)[:, None]
    unseen = np.where((learned & judges.any(axis=0))[:, None], by_judges, whole)
    return Fitted(modelled.adviser, recorded, x, learned, Walk(model, rows, paired, unseen))
