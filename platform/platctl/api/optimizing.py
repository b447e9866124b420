"""What should we aim for? The best settings that meet every requirement together."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from platctl.analysis.forecast import predictions
from platctl.analysis.forecast.predictions import Forecast
from platctl.analysis.optimization.aims import Aims
from platctl.analysis.optimization.proposals import (
    InfeasibleError,
    Proposal,
    cost_goal,
    property_goal,
    propose,
    undominated,
)
from platctl.datasets.table import Floats
from platctl.decisions.adviser import Adviser
from platctl.decisions.optimization.question import (
    Subject,
    all_limits,
    check_request,
    goal_signs,
    grade_subject,
    heat_subject,
    varied_inputs,
)
from platctl.errors import listing
from platctl.numerics.threads import one_blas_thread
from platctl.plant.lists import as_names
from platctl.plant.specs import limits_text
from platctl.plant.text import unused_name
from platctl.progress import Progress, silent
from platctl.registry.default_model import Chooser, Scope
from platctl.registry.records import ModelRecord
from platctl.store.analyses.runs import Receipt, Run, save_answers
from platctl.store.connection import Store

__all__ = ["InfeasibleError", "Proposals", "optimize"]


@dataclass(frozen=True)
class Proposals:
    """`rows` holds, best first: `rank`; each varied parameter; the predictions, as `predict` gives
    them; `chance`, `cost` and `saving`."""

    rows: pl.DataFrame
    varied: pl.DataFrame  # parameter, unit, start_value, low, high, price
    limits: str
    model: ModelRecord
    notes: list[str]
    receipt: Receipt


def optimize(
    store: Store,
    *,
    heat: str | None = None,
    grade: str | None = None,
    vary: Sequence[str],
    require: Sequence[str] = (),
    costs: Mapping[str, float | str] | None = None,
    maximize: Sequence[str] = (),
    minimize: Sequence[str] = (),
    confidence: float = 0.9,
    model: int | str | None = None,
    dimension: float | None = None,
    condition: str | None = None,
    progress: Progress = silent,
) -> Proposals:
    """`vary` holds entries like "V" or "Cr=0.9:1.2", and `require` limits like "Rm>=1150".

    Raises InfeasibleError, naming what blocks, where no setting will do.
    """
    vary, maximize, minimize = map(as_names, (vary, maximize, minimize))
    check_request(heat, grade, vary, len(maximize) + len(minimize), confidence)
    with store.reading() as connection:
        chooser = Chooser(connection, model, Scope(dimension, condition))
        if heat is not None:
            subject = heat_subject(connection, heat, chooser, require)
        else:
            subject = grade_subject(connection, str(grade), chooser, require)
        columns, varied = varied_inputs(connection, subject, vary, costs or {})
    adviser, stored = subject.adviser, subject.adviser.forecaster.model
    senses = goal_signs(adviser, maximize, minimize)
    limits = all_limits(subject, confidence, has_goal=bool(senses))
    prices = varied["price"].fill_null(0).to_numpy()
    by_cost = not senses or (len(senses) == 1 and bool(costs) and prices.any())
    goals = [cost_goal(prices)] * int(by_cost)
    goals += [property_goal(at, sign, len(columns)) for at, sign in senses.items()]

    x = predictions.model_inputs(stored.inputs, subject.values, len(subject.keys))
    aims = Aims(adviser.forecaster, x, subject.grade, columns)
    varied = varied.insert_column(2, pl.Series("start_value", aims.start))
    settings = adviser.settings() | {
        "heat": heat and heat.strip(),
        "grade": subject.grade,
        "vary": varied.to_dicts(),
        "limits": limits_text(limits),
        "maximize": list(maximize),
        "minimize": list(minimize),
        "cost_is_a_goal": bool(by_cost),
        "confidence": confidence,
        "billets": subject.keys["billet"].to_list(),
        "inputs": [json.loads(row) for row in predictions.inputs_as_json(stored.inputs, x)],
    }
    record = adviser.model.record
    try:
        # The matrices are small, so more threads would only wait for each other.
        with one_blas_thread():
            ranges = varied["low", "high"].to_numpy()
            found = propose(aims, ranges, limits, goals, confidence, progress)
    except InfeasibleError as error:
        blocked = Run(record.id, "optimize", settings | {"infeasible": str(error)}, {})
        unstored = " This answer was not stored." * bool(save_answers(store, [blocked]).failure)
        raise InfeasibleError(f"Model {record}: {error}{unstored}") from None
    found = _worth_showing(found, prices if by_cost else None, senses)
    return _answer(store, subject, found, varied, settings)


def _answer(
    store: Store,
    subject: Subject,
    found: list[Proposal],
    varied: pl.DataFrame,
    settings: dict[str, Any],
) -> Proposals:
    adviser, record = subject.adviser, subject.adviser.model.record
    forecast = Forecast.joined([proposal.forecast for proposal in found])
    departed = frozenset().union(
        *adviser.departures(subject.values, subject.keys["grade"].to_list())
    )
    forecast = replace(forecast, departures=forecast.departures | departed)
    chosen = np.array([proposal.setting for proposal in found])
    keys = subject.keys[[proposal.billet for proposal in found]]
    money, values = _money(chosen, varied), _long_values(chosen, varied)
    results = adviser.results(keys, forecast) | {
        "proposal": money.with_row_index("position", 1),
        "proposed_value": values,
    }
    return Proposals(
        _rows(adviser, keys, chosen, varied, forecast, money),
        varied,
        settings["limits"],
        record,
        subject.notes + _cautions(subject, varied, forecast, by_cost=settings["cost_is_a_goal"]),
        save_answers(store, [Run(record.id, "optimize", settings, results)]),
    )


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


def _long_values(chosen: Floats, varied: pl.DataFrame) -> pl.DataFrame:
    return pl.concat(
        varied.with_columns(position=position, value=setting)
        for position, setting in enumerate(chosen, 1)
    )


def _rows(
    adviser: Adviser,
    keys: pl.DataFrame,
    chosen: Floats,
    varied: pl.DataFrame,
    forecast: Forecast,
    money: pl.DataFrame,
) -> pl.DataFrame:
    model = adviser.forecaster.model
    verdict = predictions.verdict_frame(model, forecast)
    last = money.with_columns(*verdict.drop("filled"), *keys, model_id=adviser.model.record.id)
    rows = pl.DataFrame({"rank": np.arange(len(chosen)) + 1})
    for name, values in zip(varied["parameter"], chosen.T, strict=True):
        rows = rows.with_columns(pl.Series(unused_name(name, rows.columns + last.columns), values))
    figures = predictions.figure_columns(model, forecast, rows.columns + last.columns)
    return rows.with_columns(*figures, *last)


def _cautions(
    subject: Subject, varied: pl.DataFrame, forecast: Forecast, *, by_cost: bool
) -> list[str]:
    adviser = subject.adviser
    notes = adviser.cautions([subject.grade], forecast.take([0]))
    if by_cost and (free := varied.filter(pl.col("price").is_null())["parameter"].to_list()):
        notes.append(
            f"There is no price for {listing(free)}, so it counts as free. Give one with --cost."
            if len(free) < len(varied)
            else "No varied parameter has a price, so the best proposal is the smallest change."
        )
    fixed = subject.values.drop(*varied["parameter"], strict=False)
    if faults := adviser.off_spec(fixed, subject.keys["grade"].to_list()).drop_nulls().to_list():
        notes.append(f"The heat stays outside its grade's composition: {faults[0]}.")
    inputs = adviser.forecaster.model.inputs
    if causes := predictions.marked_names(inputs, forecast.causes.max(axis=0, keepdims=True))[0]:
        notes.append(
            f"Whatever is varied, some billet is unlike the training heats in {causes}. Its chance"
            " is less sure than it reads."
        )
    return notes
