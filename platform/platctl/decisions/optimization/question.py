"""An optimisation's question, checked: where it starts, what may vary and what must hold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from platctl.analysis.forecast.comparable_heats import FEWEST_HEATS
from platctl.analysis.forecast.pass_chance import HEATS_FOR_A_CHANCE
from platctl.analysis.optimization.proposals import InfeasibleError
from platctl.datasets.table import Integers
from platctl.decisions.adviser import Adviser
from platctl.decisions.model_for_rows import billets_in_condition, models_for
from platctl.decisions.stored_heats import (
    averaged,
    heat_records,
    inputs_at,
    own_samples,
    samples_of,
)
from platctl.errors import PlatctlError, UsageError, listing
from platctl.plant.specs import Limit, finite_number
from platctl.plant.spelling import resolve_name
from platctl.registry.default_model import Chooser
from platctl.registry.intervals import heats_needed
from platctl.registry.stored_model import StoredModel
from platctl.store.connection import Connection
from platctl.store.plant.current_values import read_parameters

_MOST_VARIED = 12


@dataclass(frozen=True)
class Subject:
    """The billets of a heat, or one row with no input known for a grade."""

    adviser: Adviser
    keys: pl.DataFrame  # heat, billet, grade
    values: pl.DataFrame
    notes: list[str]

    @property
    def grade(self) -> str | None:
        grade: str | None = self.keys["grade"][0]
        return grade


def check_request(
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


def heat_subject(
    connection: Connection, heat: str, chooser: Chooser, require: Sequence[str]
) -> Subject:
    records, matrix = billets_in_condition(connection, chooser, heat_records(connection, heat))
    models, notes = models_for(connection, chooser, matrix.samples)
    if len(models) > 1:
        raise UsageError(
            f"Heat {heat} has billets for models {listing(chosen.record for chosen, _ in models)}."
            " Choose one with --dimension or --model."
        )
    rows = [row for _, some in models for row in some]
    if names := averaged(models[0][0], matrix, rows):
        notes.append(f"The heat's samples differ in {listing(names)}, so each counts as a billet.")
        billets, matrix = matrix.samples[rows], own_samples(connection, records)
        rows = samples_of(billets, matrix)["sample_row"].unique().sort().to_list()
    keys = matrix.samples["heat", "billet", "grade"][rows]
    return Subject(
        Adviser.load(connection, models[0][0], require), keys, inputs_at(matrix.inputs, rows), notes
    )


def grade_subject(
    connection: Connection, typed: str, chooser: Chooser, require: Sequence[str]
) -> Subject:
    chosen = StoredModel.load(connection, chooser.choose(replace(chooser.given, grade=typed)))
    adviser = Adviser.load(connection, chosen, require)
    past = adviser.forecaster.past
    known = sorted({*past.keys["grade"].drop_nulls(), *adviser.specs.grades})
    if not known:
        raise PlatctlError("The model's heats have no grades. Start from one of them with --heat.")
    grade = resolve_name(typed, known, "grade")
    if past.peers(grade).grade is None:
        raise PlatctlError(
            f"Model {chosen.record.id} learned from fewer than {FEWEST_HEATS} heats of {grade}, too"
            " few to show how that grade scatters. Start from one of them with --heat."
        )
    keys = pl.DataFrame(
        [(None, None, grade)], dict.fromkeys(("heat", "billet", "grade"), str), orient="row"
    )
    return Subject(adviser, keys, pl.DataFrame(), [])


def varied_inputs(
    connection: Connection, subject: Subject, vary: Sequence[str], costs: Mapping[str, float | str]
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


def goal_signs(
    adviser: Adviser, maximize: Sequence[str], minimize: Sequence[str]
) -> dict[int, int]:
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


def all_limits(subject: Subject, confidence: float, *, has_goal: bool) -> dict[str, Limit]:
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
