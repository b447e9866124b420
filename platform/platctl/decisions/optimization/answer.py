"""The proposals that a search finds, on their way to the user and the store."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from platctl.analysis.forecast.predictions import Forecast, marked_names, model_inputs
from platctl.analysis.forecast.tables import figure_columns, input_frame, verdict_frame
from platctl.analysis.optimization.aims import Aims
from platctl.analysis.optimization.proposals import (
    InfeasibleError,
    Proposal,
    cost_goal,
    property_goal,
    propose,
    undominated,
)
from platctl.decisions.cautions import cautions
from platctl.decisions.optimization.limits import all_limits, goal_signs, varied_inputs
from platctl.decisions.optimization.start import Start, start_of
from platctl.decisions.requests import OptimizeRequest
from platctl.errors import listing
from platctl.notebook import as_html
from platctl.numerics.arrays import Floats
from platctl.numerics.threads import one_blas_thread
from platctl.plant.specs import limits_text
from platctl.plant.text import unused_name
from platctl.progress import Progress
from platctl.registry.records import ModelRecord
from platctl.store.analyses.runs import Receipt, Run, save_answers
from platctl.store.connection import Store


@dataclass(frozen=True)
class Proposals:
    """`rows` holds, best first: `rank`; each varied parameter; the predictions, as `predict` gives
    them; `chance`, `cost` and `saving`."""

    rows: pl.DataFrame
    varied: pl.DataFrame  # parameter, unit, start_value, low, high, price
    limits: str
    start: str  # such as "heat H1", "row 12 of tests.csv", "grade 51CrV4" or "the typical sample"
    model: ModelRecord
    notes: list[str]
    receipt: Receipt

    def _repr_html_(self) -> str:
        limits = [f"Limits: {self.limits}."] * bool(self.limits)
        return as_html(self.rows, [f"Model {self.model}, for {self.start}.", *self.notes, *limits])


def proposals(store: Store, request: OptimizeRequest, progress: Progress) -> Proposals:
    with store.reading() as connection:
        start = start_of(connection, request)
        columns, varied = varied_inputs(connection, start, request)
    adviser, record = start.adviser, start.adviser.model.record
    inputs = adviser.forecaster.model.inputs
    senses = goal_signs(adviser, request)
    limits = all_limits(start, request.confidence, has_goal=bool(senses))
    prices = varied["price"].fill_null(0).to_numpy()
    by_cost = not senses or bool(len(senses) == 1 and request.costs and prices.any())
    goals = [cost_goal(prices)] if by_cost else []
    goals += [property_goal(at, sign, len(columns)) for at, sign in senses.items()]

    x = model_inputs(inputs, start.values, len(start.keys))
    aims = Aims(adviser.forecaster, x, start.grade, columns, progress)
    varied = varied.insert_column(2, pl.Series("start_value", aims.start))
    settings = adviser.settings() | {
        "heat": start.keys["heat"][0],
        "grade": start.grade,
        "start": start.label,
        "vary": varied.to_dicts(),
        "limits": limits_text(limits),
        "maximize": list(request.maximize),
        "minimize": list(request.minimize),
        "cost_is_a_goal": by_cost,
        "confidence": request.confidence,
        "billets": start.keys["billet"].to_list(),
        "inputs": input_frame(inputs, x).to_dicts(),
    }
    try:
        with one_blas_thread():  # the matrices are small, so more would only wait for each other
            ranges = varied["low", "high"].to_numpy()
            found = propose(aims, ranges, limits, goals, request.confidence)
    except InfeasibleError as error:
        blocked = Run(record.id, "optimize", settings | {"infeasible": error.cause}, {})
        receipt = save_answers(store, [blocked], progress)
        unstored = " This answer was not stored." if receipt.failure else ""
        raise InfeasibleError(
            f"Model {record}, for {start.label}: {error.cause}{unstored}",
            error.remedy,
            argument=error.argument,
            blocking=error.fields.get("blocking", []),
        ) from None
    found = _worth_showing(found, prices if by_cost else None, senses)
    forecast = Forecast.joined([proposal.forecast for proposal in found])
    departed = frozenset().union(*adviser.departures(start.values, start.keys["grade"].to_list()))
    forecast = replace(forecast, departures=forecast.departures | departed)
    rows, results = _tables(start, found, varied, forecast)
    notes = start.notes + _cautions(start, varied, forecast, by_cost=by_cost)
    receipt = save_answers(store, [Run(record.id, "optimize", settings, results)], progress)
    return Proposals(rows, varied, limits_text(limits), start.label, record, notes, receipt)


def _worth_showing(
    found: list[Proposal], prices: Floats | None, senses: dict[int, int]
) -> list[Proposal]:
    """With one goal, a later proposal must be safer; with two, better in the second."""
    values = np.vstack([proposal.forecast.value for proposal in found])
    scores = [sign * values[:, at] for at, sign in senses.items()]
    if prices is not None:
        costs = np.array([proposal.setting @ prices for proposal in found])
        scores.insert(0, costs if prices.any() else np.arange(len(found), dtype=float))
    if len(scores) == 1:
        scores.append(-np.nan_to_num([proposal.forecast.chance[0] for proposal in found]))
    return [found[row] for row in undominated(np.column_stack(scores))]


def _money(chosen: Floats, varied: pl.DataFrame) -> pl.DataFrame:
    prices = varied["price"].fill_null(0).to_numpy()
    cost = chosen @ prices if varied["price"].count() else np.full(len(chosen), np.nan)
    saving = varied["start_value"].to_numpy() @ prices - cost
    return pl.DataFrame({"cost": cost, "saving": saving}, nan_to_null=True)


def _tables(
    start: Start, found: list[Proposal], varied: pl.DataFrame, forecast: Forecast
) -> tuple[pl.DataFrame, dict[str, pl.DataFrame]]:
    """The rows that the user gets, and the frames that the store does."""
    adviser, model = start.adviser, start.adviser.forecaster.model
    chosen = np.array([proposal.setting for proposal in found])
    keys, money = start.keys[[proposal.billet for proposal in found]], _money(chosen, varied)
    values = (varied.with_columns(position=at, value=row) for at, row in enumerate(chosen, 1))
    results = adviser.results(keys, forecast) | {
        "proposal": money.with_row_index("position", 1),
        "proposed_value": pl.concat(values),
    }
    verdict = verdict_frame(model, forecast)
    last = money.with_columns(*verdict.drop("filled"), *keys, model_id=adviser.model.record.id)
    rows = pl.DataFrame({"rank": np.arange(len(chosen)) + 1})
    for name, column in zip(varied["parameter"], chosen.T, strict=True):
        rows = rows.with_columns(pl.Series(unused_name(name, rows.columns + last.columns), column))
    figures = figure_columns(model, forecast, rows.columns + last.columns)
    return rows.with_columns(*figures, *last), results


def _cautions(
    start: Start, varied: pl.DataFrame, forecast: Forecast, *, by_cost: bool
) -> list[str]:
    adviser, steel = start.adviser, start.adviser.forecaster.words.steel
    notes = cautions(adviser, [start.grade], forecast.take([0]))
    if by_cost and (free := varied.filter(pl.col("price").is_null())["parameter"].to_list()):
        notes.append(
            f"There is no price for {listing(free)}, so it counts as free. Give one with `costs=`."
            if len(free) < len(varied)
            else "No varied parameter has a price, so the best proposal is the smallest change."
        )
    fixed = start.values.drop(*varied["parameter"], strict=False)
    if faults := adviser.off_spec(fixed, start.keys["grade"].to_list()).drop_nulls().to_list():
        notes.append(f"The {steel} stays outside its grade's composition: {faults[0]}.")
    inputs = adviser.forecaster.model.inputs
    if causes := marked_names(inputs, forecast.causes.max(axis=0, keepdims=True))[0]:
        notes.append(
            f"Whatever is varied, some billet is unlike the training {steel}s in {causes}. Its"
            " chance is less sure than it reads."
        )
    return notes
