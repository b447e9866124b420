"""What should we aim for? The best settings that meet every requirement together."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from sqlalchemy import Connection
from threadpoolctl import threadpool_limits

from platctl.analysis import predictions
from platctl.analysis.aims import Aims
from platctl.analysis.chances import HEATS_FOR_A_CHANCE
from platctl.analysis.comparable import FEWEST_HEATS
from platctl.analysis.predictions import Forecast
from platctl.analysis.proposals import (
    InfeasibleError,
    Proposal,
    cost_goal,
    property_goal,
    propose,
    undominated,
)
from platctl.api.advising import Adviser
from platctl.api.models import StoredModel
from platctl.api.predicting import heat_matrix
from platctl.api.subjects import inputs_of, models_for
from platctl.datasets.request import resolve_name
from platctl.datasets.table import Floats, Integers
from platctl.errors import PlatctlError, UsageError, listing
from platctl.plant.specs import Limit, finite_number, limits_text
from platctl.plant.text import unused_name
from platctl.progress import Progress, silent
from platctl.registry.calibration import heats_needed
from platctl.registry.records import ModelRecord, choose_model
from platctl.store.answers import Answer, Receipt, store_promptly
from platctl.store.connection import Store
from platctl.store.current import read_parameters
from platctl.store.tables import decisions

__all__ = ["InfeasibleError", "Proposals", "optimize"]

_MOST_VARIED = 12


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


@dataclass(frozen=True)
class _Subject:
    """The billets of a heat, or one row with no input known for a grade."""

    adviser: Adviser
    keys: pl.DataFrame  # heat, billet, grade
    values: pl.DataFrame
    notes: list[str]

    @property
    def grade(self) -> str | None:
        grade: str | None = self.keys["grade"][0]
        return grade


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
    progress: Progress = silent,
) -> Proposals:
    """`vary` holds entries like "V" or "Cr=0.9:1.2", and `require` limits like "Rm>=1150".

    Raises InfeasibleError, naming what blocks, where no setting will do.
    """
    _check_request(heat, grade, vary, len(maximize) + len(minimize), confidence)
    with store.reading() as connection:
        if heat is not None:
            subject = _heat(connection, heat, model, dimension, require)
        else:
            subject = _grade(connection, str(grade), model, dimension, require)
        columns, varied = _varied(connection, subject, vary, costs or {})
    adviser, stored = subject.adviser, subject.adviser.forecaster.model
    senses = _senses(adviser, maximize, minimize)
    limits = _limits(subject, confidence, has_goal=bool(senses))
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
        with threadpool_limits(1):
            ranges = varied["low", "high"].to_numpy()
            found = propose(aims, ranges, limits, goals, confidence, progress)
    except InfeasibleError as error:
        blocked = Answer(record.id, "optimize", settings | {"infeasible": str(error)}, {})
        unstored = " This answer was not stored." * bool(store_promptly(store, [blocked]).failure)
        raise InfeasibleError(f"Model {record}: {error}{unstored}") from None
    found = _worth_showing(found, prices if by_cost else None, senses)

    forecast = Forecast.joined([proposal.forecast for proposal in found])
    chosen = np.array([proposal.setting for proposal in found])
    keys = subject.keys[[proposal.billet for proposal in found]]
    money, values = _money(chosen, varied), _long_values(chosen, varied)
    results = adviser.results(keys, forecast) | {
        decisions.proposal: money.with_row_index("position", 1),
        decisions.proposed_value: values,
    }
    return Proposals(
        _rows(adviser, keys, chosen, varied, forecast, money),
        varied,
        limits_text(limits),
        record,
        subject.notes + _cautions(subject, varied, forecast, by_cost=bool(by_cost)),
        store_promptly(store, [Answer(record.id, "optimize", settings, results)]),
    )


def _check_request(
    heat: str | None, grade: str | None, vary: Sequence[str], goals: int, confidence: float
) -> None:
    if (heat is None) == (grade is None):
        raise UsageError("Give either --heat or --grade.")
    if not 0 < len(vary) <= _MOST_VARIED:
        raise UsageError(f"Give 1 to {_MOST_VARIED} parameters to --vary, like V or Cr=0.9:1.2.")
    if goals > 2:
        raise UsageError("Give at most two goals with --maximize and --minimize; --require others.")
    if not 0.5 <= confidence < 1:
        raise UsageError(f"--confidence is {confidence:g}; give 0.5 or more and under 1, like 0.9.")


def _heat(
    connection: Connection,
    heat: str,
    model: int | str | None,
    dimension: float | None,
    require: Sequence[str],
) -> _Subject:
    matrix = heat_matrix(connection, heat)
    models, notes = models_for(connection, matrix.samples, model, dimension)
    if len({chosen.record.id for chosen, _ in models}) > 1:
        sizes = listing(f"{chosen.record.dimension:g}" for chosen, _ in models)
        raise UsageError(f"Heat {heat} has billets of {sizes} mm. Choose one with --dimension.")
    rows = [row for _, some in models for row in some]
    keys = matrix.samples["heat", "billet", "grade"][rows]
    return _Subject(
        Adviser.load(connection, models[0][0], require), keys, inputs_of(matrix, rows), notes
    )


def _grade(
    connection: Connection,
    typed: str,
    model: int | str | None,
    dimension: float | None,
    require: Sequence[str],
) -> _Subject:
    chosen = StoredModel.load(connection, choose_model(connection, model, dimension))
    adviser = Adviser.load(connection, chosen, require)
    past = adviser.forecaster.past
    known = sorted({*past.keys["grade"].drop_nulls(), *adviser.specs.grades})
    grade = resolve_name(typed, known, "grade")
    if past.peers(grade).grade is None:
        raise PlatctlError(
            f"Model {chosen.record.id} learned from fewer than {FEWEST_HEATS} heats of {grade}, too"
            " few to show how that grade scatters. Start from one of them with --heat."
        )
    keys = pl.DataFrame(
        [(None, None, grade)], dict.fromkeys(("heat", "billet", "grade"), str), orient="row"
    )
    return _Subject(adviser, keys, pl.DataFrame(), [])


def _varied(
    connection: Connection, subject: _Subject, vary: Sequence[str], costs: Mapping[str, float | str]
) -> tuple[Integers, pl.DataFrame]:
    """Each varied input's position; and its range, within the training heats' and the grade's."""
    adviser, rows = subject.adviser, {}
    known = [quantity.name for quantity in read_parameters(connection).values()]
    given = {
        resolve_name(name, known, "parameter"): finite_number(cost, f"--cost {name}")
        for name, cost in costs.items()
    }
    for text in vary:
        typed, asked = (text, Limit()) if text.strip() in known else _parse_range(text)
        position = adviser.model.input_position(connection, typed)
        variable = adviser.forecaster.model.inputs[position]
        name, seen = variable.name, Limit(variable.low, variable.high)
        if variable.levels:
            raise PlatctlError(f"{name} is a text. Compare its values with `predict --set`.")
        if position in rows:
            raise UsageError(f"--vary names {name} twice. Give it once.")
        own = adviser.specs.of(subject.grade).composition.get(name, Limit())
        both = asked & seen & own
        if both.low > both.high:
            raise InfeasibleError(
                f"--vary {text} leaves no value: the training heats have {seen.text(name)}"
                + (f", and {subject.grade} allows {own.text(name)}" if own != Limit() else "")
                + ". Give a range inside that."
            )
        if asked.over(both) != both:
            subject.notes.append(
                f"--vary {text} is cut to {both.text(name)}, by the training range or the grade."
            )
        price = given.pop(name, adviser.specs.prices.get(name))
        rows[position] = name, variable.unit, both.low, both.high, price
    if given:
        subject.notes.append(f"The cost of {listing(given)} plays no part, since it is not varied.")
    schema = {"parameter": str, "unit": str, "low": float, "high": float, "price": float}
    return np.array(list(rows)), pl.DataFrame(list(rows.values()), schema, orient="row")


def _parse_range(text: str) -> tuple[str, Limit]:
    name, equals, ends = text.rpartition("=")
    if not equals:
        return text, Limit()
    low, colon, high = (part.strip() for part in ends.partition(":"))
    limit = Limit(
        finite_number(low, f"--vary {text}") if low else -np.inf,
        finite_number(high, f"--vary {text}") if high else np.inf,
    )
    if not colon or limit.low > limit.high:
        raise UsageError(f"--vary {text} is not NAME or NAME=LOW:HIGH, as in --vary Cr=0.9:1.2.")
    return name, limit


def _senses(adviser: Adviser, maximize: Sequence[str], minimize: Sequence[str]) -> dict[int, int]:
    """For each property that is a goal, the sign that makes less better."""
    senses = {adviser.model.property_position(name): -1 for name in maximize}
    senses |= {adviser.model.property_position(name): 1 for name in minimize}
    if len(senses) < len(maximize) + len(minimize):
        raise UsageError("--maximize and --minimize name one property twice. Give it once.")
    asked = {*adviser.required, *(adviser.properties[at] for at in senses)}
    if weak := [name for name in adviser.unskilled if name in asked]:
        raise PlatctlError(
            f"Model {adviser.model.record.id} is no better than the mean for {listing(weak)}, so a"
            " proposal would follow noise. Leave that out, or train on more heats or other inputs."
        )
    return senses


def _limits(subject: _Subject, confidence: float, *, has_goal: bool) -> dict[str, Limit]:
    """The grade's limits and the stated ones: all must hold."""
    adviser, own = subject.adviser, subject.adviser.specs.of(subject.grade).properties
    limits = {}
    needed = max(heats_needed(confidence), HEATS_FOR_A_CHANCE)
    for name, heats in zip(adviser.properties, adviser.forecaster.scatter.heats, strict=True):
        asked = adviser.required.get(name, Limit())
        if (limit := asked & own.get(name, Limit())) == Limit():
            continue
        if limit.low > limit.high:
            raise InfeasibleError(
                f"{asked.text(name)} blocks: {subject.grade} allows only {own[name].text(name)}."
                " Relax one of them."
            )
        if asked.over(limit) != limit:
            subject.notes.append(f"{subject.grade} demands more than {asked.text(name)}.")
        if heats < needed:
            raise PlatctlError(
                f"A {100 * confidence:g}% chance for {name} needs {needed} training heats with a"
                f" result, and the model has {heats}. Lower --confidence, or train on more heats."
            )
        limits[name] = limit
    if not limits and not has_goal:
        raise UsageError(
            'There is nothing to meet. Give a limit, like --require "Rm>=1100", or a goal with'
            " --maximize or --minimize; or run `platctl specs load FILE`."
        )
    return limits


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
    subject: _Subject, varied: pl.DataFrame, forecast: Forecast, *, by_cost: bool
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
    if causes := predictions.marked_names(inputs, forecast.causes.any(axis=0)[None])[0]:
        notes.append(
            f"Whatever is varied, some billet is unlike the training heats in {causes}. Its chance"
            " is less sure than it reads."
        )
    return notes
