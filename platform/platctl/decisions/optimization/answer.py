"""The proposals that a search finds, on their way to the user and the store."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from platctl.analysis.forecast.predictions import Forecast
from platctl.analysis.forecast.tables import figure_columns, input_frame, verdict_frame
from platctl.analysis.optimization.proposals import (
    InfeasibleError,
    Proposal,
    cost_goal,
    property_goal,
    propose,
    savings,
    undominated,
)
from platctl.decisions.optimization.bands import band_of, own_band
from platctl.decisions.optimization.freedom import Freedom
from platctl.decisions.optimization.groundwork import groundwork_of
from platctl.decisions.optimization.limits import present_bounds
from platctl.decisions.optimization.nearest import nearest_heats
from platctl.decisions.optimization.notes import practice_notes, proposal_notes, trial_reasons
from platctl.decisions.optimization.obstacles import explained
from platctl.decisions.optimization.start import Start
from platctl.decisions.requests import OptimizeRequest
from platctl.notebook import as_html
from platctl.numerics.threads import one_blas_thread
from platctl.plant.specs import limits_text, percent
from platctl.plant.text import unused_name
from platctl.progress import Progress
from platctl.registry.records import ModelRecord
from platctl.store.analyses.runs import Receipt, Run, save_answers
from platctl.store.connection import Store

_CLEARLY_SAFER = 0.005


@dataclass(frozen=True)
class Proposals:
    """`rows` holds, best first: `rank`; each varied parameter; the predictions, as `predict` gives
    them; `cost`, `saving`, `chance`, `present_chance` and `trial_first`."""

    rows: pl.DataFrame
    varied: pl.DataFrame  # parameter, unit, start_value, scatter, low, high, price, held
    nearest: pl.DataFrame  # real heats like the best proposal: their varied values and results
    limits: str  # with the constraints
    start: str  # such as "heat H1", "row 12 of tests.csv", "grade 51CrV4" or "the typical sample"
    model: ModelRecord
    notes: list[str]
    receipt: Receipt

    def _repr_html_(self) -> str:
        limits = [f"Limits: {self.limits}."] * bool(self.limits)
        lines = [f"Model {self.model}, for {self.start}.", *self.notes, *limits]
        return as_html(self.rows, lines) + as_html(self.nearest, ["Nearest to the best, as made:"])


def proposals(store: Store, request: OptimizeRequest, progress: Progress) -> Proposals:
    with one_blas_thread():  # the matrices are small, so more would only wait for each other
        return _proposals(store, request, progress)


def _proposals(store: Store, request: OptimizeRequest, progress: Progress) -> Proposals:
    with store.reading() as connection:
        ground = groundwork_of(connection, request, progress)
    start, senses, limits = ground.start, ground.senses, ground.limits
    adviser, record, freedom = start.adviser, start.adviser.model.record, ground.freedom(progress)
    aims, prices = freedom.aims, freedom.prices
    by_cost = not senses or bool(len(senses) == 1 and request.costs and prices.any())
    goals = [cost_goal(aims.start, prices, freedom.counted)] if by_cost else []
    goals += [property_goal(at, sign) for at, sign in senses.items()]

    today = aims.forecast(aims.start, present_bounds(start))[1]
    present = float(today.chance[0])
    settings = _settings(start, request, freedom)
    settings |= {"limits": limits_text(limits), "cost_is_a_goal": by_cost}
    settings["present"] = dict(zip(adviser.properties, today.value[0].tolist(), strict=True))
    notes = practice_notes(start, freedom)
    try:
        try:
            found = propose(aims, freedom.region, limits, goals, request.confidence)
        except InfeasibleError:
            if not (
                adviser.forecaster.words.graded and adviser.forecaster.past.peers(start.grade).grade
            ):
                raise
            freedom = freedom.among_all_grades()
            found = propose(aims, freedom.region, limits, goals, request.confidence)
            notes.append(
                f"No aim near those of {start.grade} will do, so these draw on other grades."
            )
    except InfeasibleError as error:
        so_far = (
            f" The present chance is {percent(present)}." if error.argument == "require" else ""
        )
        cause, remedy = explained(error, start, freedom)
        cause += so_far
        blocked = Run(record.id, "optimize", settings | {"infeasible": cause}, {})
        unstored = " This answer was not stored." * bool(
            save_answers(store, [blocked], progress).failure
        )
        raise InfeasibleError(
            f"Model {record}, for {start.label}{band_of(start)}: {cause}{unstored}",
            " ".join([remedy, *start.notes, *start.limits.doubts(), *notes]),
            argument=error.argument,
            blocking=error.fields.get("blocking", []),
        ) from None

    found = _worth_showing(found, freedom, senses, by_cost=by_cost)
    chosen = np.array([proposal.setting for proposal in found])
    forecast = Forecast.joined([proposal.forecast for proposal in found])
    departed = frozenset().union(*adviser.departures(start.values, start.keys["grade"].to_list()))
    forecast = replace(forecast, departures=forecast.departures | departed)
    rows, results = _tables(start, found, freedom, forecast, present)
    with store.reading() as connection:
        nearest, results["similar_heat"] = nearest_heats(connection, start, freedom, chosen[0])
    notes = start.notes + notes + proposal_notes(start, freedom, chosen, forecast, by_cost=by_cost)
    receipt = save_answers(store, [Run(record.id, "optimize", settings, results)], progress)
    held = limits_text(limits) + band_of(start) * bool(limits)
    kept = ", ".join(filter(None, [held, *(c.text for c in ground.rules.constraints)]))
    return Proposals(rows, freedom.table(), nearest, kept, start.label, record, notes, receipt)


def _settings(start: Start, request: OptimizeRequest, freedom: Freedom) -> dict[str, Any]:
    ranges = [[[each.low, each.high] for each in own] for own in freedom.ranges]
    varied = zip(freedom.table().to_dicts(), ranges, strict=True)
    return start.adviser.settings() | {
        "heat": start.keys["heat"][0],
        "grade": start.grade,
        "start": start.label,
        "band": own_band(start),
        "vary": [each | {"ranges": own} for each, own in varied],
        "scatter": request.scatters(),
        "constraints": [rule.constraint.text for rule in freedom.region.rules],
        "maximize": list(request.maximize),
        "minimize": list(request.minimize),
        "confidence": request.confidence,
        "billets": start.keys["billet"].to_list(),
        "inputs": input_frame(freedom.aims.forecaster.model.inputs, freedom.aims.x).to_dicts(),
    }


def _worth_showing(
    found: list[Proposal], freedom: Freedom, senses: dict[int, int], *, by_cost: bool
) -> list[Proposal]:
    """With one goal, a later proposal must be safer; with two, better in the second."""
    values = np.vstack([proposal.forecast.value for proposal in found])
    scores = [sign * values[:, at] for at, sign in senses.items()]
    if by_cost:
        chosen = np.array([proposal.setting for proposal in found])
        scores.insert(0, -savings(chosen, freedom.aims.start, freedom.prices, freedom.counted))
    if len(scores) > 1:
        return [found[row] for row in undominated(np.column_stack(scores))]
    kept: list[Proposal] = []
    for row in np.argsort(scores[0], kind="stable"):
        if not kept or found[row].forecast.chance[0] > kept[-1].forecast.chance[0] + _CLEARLY_SAFER:
            kept.append(found[row])
    return kept


def _tables(
    start: Start, found: list[Proposal], freedom: Freedom, forecast: Forecast, present: float
) -> tuple[pl.DataFrame, dict[str, pl.DataFrame]]:
    """The rows that the user gets, and the frames that the store does."""
    adviser, model, varied = start.adviser, start.adviser.forecaster.model, freedom.table()
    chosen = np.array([proposal.setting for proposal in found])
    keys, priced = start.keys[[p.billet for p in found]], 1.0 if varied["price"].count() else np.nan
    saved = savings(chosen, freedom.aims.start, freedom.prices, freedom.counted)
    trials = [", ".join(trial_reasons(freedom, setting)) or None for setting in chosen]
    own = pl.DataFrame(
        {
            "cost": priced * chosen @ freedom.prices,
            "saving": priced * saved + 0.0,
            "present_chance": np.full(len(chosen), present),
            "trial_first": pl.Series(trials, dtype=pl.String),
        },
        nan_to_null=True,
    )
    values = (varied.with_columns(position=at, value=row) for at, row in enumerate(chosen, 1))
    results = adviser.results(keys, forecast) | {
        "proposal": own.with_row_index("position", 1),
        "proposed_value": pl.concat(values),
    }
    verdict = verdict_frame(model, forecast).drop("filled")
    last = own["cost", "saving"].with_columns(*verdict, *keys, model_id=adviser.model.record.id)
    last = last.with_columns(*own["present_chance", "trial_first"])
    rows = pl.DataFrame({"rank": np.arange(len(chosen)) + 1})
    for name, column in zip(varied["parameter"], chosen.T, strict=True):
        rows = rows.with_columns(pl.Series(unused_name(name, rows.columns + last.columns), column))
    figures = figure_columns(model, forecast, rows.columns + last.columns)
    return rows.with_columns(*figures, *last), results
