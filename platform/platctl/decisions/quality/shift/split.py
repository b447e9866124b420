"""The shift of each property between two sets of a history's rows, as tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl

from platctl.analysis.explanation.periods import Estimate, Periods
from platctl.analysis.explanation.shift_parts import Shift, split_shift, verdict_on
from platctl.decisions.quality.history.measures import property_named
from platctl.decisions.quality.history.models import Modelled, models_of
from platctl.decisions.quality.history.plant_history import Measure, PlantHistory
from platctl.decisions.quality.shift.compared import Compared, Fitted, fitted_to
from platctl.decisions.quality.shift.doubts import extrapolated
from platctl.decisions.quality.shift.moves import MOVE, Move
from platctl.numerics.arrays import Mask
from platctl.progress import Progress, silent
from platctl.registry.default_model import ModelChoice
from platctl.store.connection import Connection

_PARTS = pl.Schema(
    {"property": str, "rank": int, "kind": str, "parameter": str}
    | {"contribution": float, "low": float, "high": float, "verdict": str}
)
_SHIFTS = pl.Schema(
    {"property": str, "unit": str, "typical": float, "predicted": float, "measured": float}
    | {"shift": float, "shift_low": float, "shift_high": float, "shift_verdict": str}
    | {"same_mix": float, "same_mix_low": float, "same_mix_high": float, "same_mix_verdict": str}
    | {"heats": int, "first_day": date, "last_day": date}
    | {"earlier_heats": int, "earlier_first_day": date, "earlier_last_day": date}
    | {"extrapolation": bool, "has_moved": bool}
)


@dataclass(frozen=True, eq=False)
class Split:
    """`shifts` has those of the asked properties that both sides have results of."""

    compared: Compared
    fitted: list[Fitted]
    periods: dict[Measure, Periods]
    shifts: dict[Measure, Shift]
    extrapolated: list[str]

    @classmethod
    def of(
        cls,
        compared: Compared,
        models: Sequence[Modelled],
        measures: Sequence[Measure],
        progress: Progress,
    ) -> "Split":
        results = {measure: compared.results(measure) for measure in measures}
        periods = {measure: compared.periods(~np.isnan(y)) for measure, y in results.items()}
        periods = {m: each for m, each in periods.items() if each.count(True) and each.count(False)}
        counted = np.zeros(len(compared.later), dtype=bool)
        for each in periods.values():
            counted |= each.weights > 0
        matched, fitted = compared.periods(counted).at_same_mix(), list[Fitted]()
        for done, modelled in enumerate(models):
            progress("Explaining", done, len(models))
            fitted += filter(None, [fitted_to(compared, modelled, matched)])
        walks, inflation = [each.walk for each in fitted], _inflation(fitted, matched)
        shifts = {}
        for done, (measure, own) in enumerate(periods.items()):
            progress("Judging the shifts", done, len(periods))
            shifts[measure] = split_shift(measure.name, results[measure], own, walks, inflation)
        return cls(compared, fitted, periods, shifts, extrapolated(compared, fitted))

    def summary(self, measures: Sequence[Measure]) -> pl.DataFrame:
        """A row for each of these properties."""
        rows, days = [], self.compared.history.samples["time"].dt.date()
        for measure in measures:
            shift, periods = self.shifts[measure], self.periods[measure]
            y, sides = self.compared.results(measure), list[object]()
            for later in True, False:
                own = days.filter((periods.later == later) & (periods.weights > 0))
                sides += periods.count(later), own.min(), own.max()
            typical = periods.mean(y, False)
            known = sum(p.estimate.size for p in shift.parts if p.kind in ("grade", "parameter"))
            means = typical, typical + known, periods.mean(y, True)
            judged = (c for e in (shift.total, shift.same_mix) for c in (*_ends(e), verdict_on(e)))
            flags = bool(self.extrapolated), shift.has_moved
            rows.append((measure.name, measure.unit, *means, *judged, *sides, *flags))
        return pl.DataFrame(rows, _SHIFTS, orient="row").fill_nan(None)

    def parts(self, measures: Sequence[Measure]) -> pl.DataFrame:
        rows = [
            (measure.name, rank, part.kind, part.parameter, *_ends(part.estimate), part.verdict)
            for measure in measures
            for rank, part in enumerate(self.shifts[measure].parts, 1)
        ]
        parts = pl.DataFrame(rows, _PARTS, orient="row").fill_nan(None)
        parts = parts.join(self._moves(), "parameter", "left", maintain_order="left")
        return parts.select("property", "rank", "kind", *MOVE, *_PARTS.names()[4:])

    def rows(self, measures: Sequence[Measure]) -> pl.DataFrame:
        """The parts, each with its property's summary."""
        by_step = pl.col("contribution").sum().over("property", "kind", "step")
        parts = self.parts(measures).with_columns(step_contribution=by_step)
        summary = self.summary(measures).drop("has_moved")
        return parts.join(summary, "property", "left", maintain_order="left")

    def _moves(self) -> pl.DataFrame:
        rows: dict[str, Mask] = {}
        for each in self.fitted:
            for variable, values in zip(each.walk.model.inputs, each.recorded.T, strict=True):
                own = rows.setdefault(variable.name, np.zeros(len(each.walk.rows), dtype=bool))
                own[each.walk.rows] = ~np.isnan(values) | bool(variable.levels)
        recorded = (each for each in self.compared.history.whole.recorded() if each.name in rows)
        moves = [Move.of(self.compared, each, rows[each.name]).row() for each in recorded]
        return pl.DataFrame(moves, MOVE, orient="row")


def shift_rows(
    connection: Connection,
    history: PlantHistory,
    period: Mask,
    earlier: Mask,
    properties: Sequence[str],
    model: ModelChoice = None,
    progress: Progress = silent,
) -> pl.DataFrame | None:
    """The rows of `explain(since=)`, or None where no model fits. A property that either side
    lacks has no rows, and the period's results of one must be of a single test condition."""
    compared = Compared.of(history, period, earlier)
    if not (models := len(compared.history) and models_of(connection, compared.history, model)):
        return None
    measures = [property_named(history, name, "properties") for name in dict.fromkeys(properties)]
    split = Split.of(compared, models, measures, progress)
    return split.rows(list(split.shifts))


def _ends(estimate: Estimate) -> tuple[float, float, float]:
    return estimate.size, estimate.size - estimate.reach, estimate.size + estimate.reach


def _inflation(fitted: Sequence[Fitted], matched: Periods) -> dict[str, float]:
    """Each input's campaigns are measured once, in the model with the most rows."""
    found: dict[str, float] = {}
    for each in fitted:
        own = matched.take(each.walk.rows)
        for variable, values in zip(each.walk.model.inputs, each.x.T, strict=True):
            if variable.name not in found:
                apart = own.apart(values)
                plain = own.plain_variance(apart)
                ratio = own.estimate(apart).variance / plain if plain > 0 else 1.0
                found[variable.name] = max(ratio, 1.0)
    return found
