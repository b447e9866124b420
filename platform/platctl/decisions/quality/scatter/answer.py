"""The whole answer on a property's scatter, with a model's account where there is one."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from platctl.decisions.quality.history.filters import Filters
from platctl.decisions.quality.history.limits import limits_of
from platctl.decisions.quality.history.measures import property_named
from platctl.decisions.quality.history.models import models_if_clear
from platctl.decisions.quality.history.notes import heat_names, notes_on
from platctl.decisions.quality.history.plant_history import Measure, PlantHistory
from platctl.decisions.quality.scatter.by_input import INPUTS, STEPS, Part, input_table, step_table
from platctl.decisions.quality.scatter.input_words import (
    failure_text,
    input_findings,
    input_notes,
    input_step,
)
from platctl.decisions.quality.scatter.ranking import FEW_HEATS
from platctl.decisions.quality.scatter.sources import Sources, sources_of
from platctl.errors import conflict
from platctl.notebook import as_html
from platctl.numerics.arrays import Floats
from platctl.plant.specs import Limit, parse_requirements
from platctl.plant.text import counted
from platctl.progress import Progress
from platctl.registry.default_model import ModelChoice
from platctl.store.analyses.runs import Receipt, Run
from platctl.store.connection import Connection


@dataclass(frozen=True, eq=False)
class Variance:
    """Where a property's scatter comes from. Shares are fractions of the variance.

    Attributes:
        rows: source, sd, share, the sd's 90% interval, and share_within_grade. The sources are
            grade, dimension, period, heat and within_heat, as far as the data tell them.
        steps: Each process step's share within a grade, and last the unexplained. Like
            `parameters`, it is empty without a model that has skill.
        parameters: Each input's share, its own `scatter`, and for the leading ones the property's
            `halved_sd` and `halved_failure_chance` if that were halved, beside today's.
        findings: Sentences, the most important first.
        basis: How many tests and heats the figures rest on.
    """

    property: str
    unit: str | None
    rows: pl.DataFrame
    findings: list[str]
    next_step: str
    notes: list[str]
    basis: str
    simulated: bool
    sources: Sources = field(repr=False)
    steps: pl.DataFrame = field(default_factory=STEPS.to_frame)
    parameters: pl.DataFrame = field(default_factory=INPUTS.to_frame)
    model_ids: tuple[int, ...] = ()
    receipt: Receipt = field(default_factory=Receipt)

    failure_text = staticmethod(failure_text)

    def newest_tests(self, heats: int) -> pl.DataFrame:
        """The tests of so many heats, or without times of evenly spread ones: position, heat, name,
        grade, time, value and `deviation` from the mean of the grade and dimension."""
        tests = self.sources.tests
        rows = tests.samples.select("heat_group", "heat", "grade", "time").with_columns(
            name=heat_names(tests.samples),
            value=tests.values(self.sources.measure),
            deviation=self.sources.about_kind,
        )
        order = rows.group_by("heat_group").agg(pl.col("time").min()).sort("time", "heat_group")
        if not order["time"].count():
            order = order.gather_every(max(len(order) // heats, 1))
        order = order.tail(heats).select("heat_group").with_row_index("position")
        return order.join(rows, "heat_group", maintain_order="left_right").drop("heat_group")

    def as_run(self, asked: dict[str, Any]) -> Run:
        tests = self.sources.tests
        settings = {"property": self.property, **asked, **tests.settings}
        settings |= {"unit": self.unit, "tests": len(tests), "models": list(self.model_ids)}
        settings |= {"period_heats": self.sources.period_heats or None}
        frames = {"variance_source": self.rows.with_columns(unit=pl.lit(self.unit, pl.String))}
        frames |= {"variance_step": self.steps, "variance_input": self.parameters}
        frames = {n: f.with_columns(property=pl.lit(self.property)) for n, f in frames.items()}
        return Run(next(iter(self.model_ids), None), "variance", settings, frames)

    def _repr_html_(self) -> str:
        return as_html(self.rows, [self.basis, *self.findings, *self.notes])


def variance_of(
    connection: Connection,
    history: PlantHistory,
    name: str,
    filters: Filters,
    require: Sequence[str],
    model: ModelChoice,
    progress: Progress,
) -> Variance:
    measure = property_named(history, name, "property")
    required = _required(history, measure, require)
    chosen = filters.chosen(history)
    sources = sources_of(chosen, measure)
    tests, condition = sources.tests, sources.tests.samples["condition"].drop_nulls().head(1)
    basis = counted(len(tests), "test")
    if tests.grouping != "test":
        basis += f" of {tests.counted(len(np.unique(tests.heats)))}"
    days = tests.samples["time"].dt.date().drop_nulls().sort()
    basis += "".join(f", {text}" for text in condition)
    basis += f", {days[0]} to {days[-1]}" if len(days) else ""
    found = Variance(
        *(measure.name, measure.unit, sources.rows, sources.findings, sources.next_step),
        [*sources.notes, *notes_on(chosen, [measure], {measure: required})],
        *(basis, history.simulated, sources),
    )
    return _with_model(connection, found, required, model, progress) if len(found.rows) else found


def _with_model(
    connection: Connection, found: Variance, required: Limit, model: ModelChoice, progress: Progress
) -> Variance:
    sources, name, tests = found.sources, found.property, found.sources.tests

    def without(cause: str, remedy: str = "") -> Variance:
        text = f"{cause}, so the scatter is not split by process step or input. {remedy}"
        return replace(found, notes=[*found.notes, text.strip()])

    models, unclear = models_if_clear(connection, tests, model)
    if unclear:
        return replace(found, notes=[*found.notes, unclear])
    if not (models := [each for each in models if name in each.adviser.properties]):
        return without(f"No model predicts {name} for this steel", "`platctl.train()` makes one.")
    if not (models := [each for each in models if name not in each.adviser.unskilled]):
        return without(f"The model is no better than the mean for {name}")
    if not (models := [m for m in models if len(np.unique(tests.heats[m.at])) >= FEW_HEATS]):
        return without(f"The model is for fewer than {tests.counted(FEW_HEATS)} of these")
    limits = _limits(sources, required)
    parts = [Part.of(connection, sources, each, limits) for each in models]
    if (inputs := input_table(parts, progress)).is_empty():
        return without(f"The model explains nothing of {name} within these grades")
    steps = step_table(inputs)
    return replace(
        found,
        steps=steps,
        parameters=inputs,
        findings=[*found.findings, *input_findings(sources, steps, inputs)],
        next_step=input_step(sources, inputs) or found.next_step,
        notes=[*found.notes, *input_notes(sources, parts, inputs, limits)],
        model_ids=tuple(each.adviser.model.record.id for each in models),
    )


def _required(history: PlantHistory, measure: Measure, require: Sequence[str]) -> Limit:
    required = Limit()
    for typed, limit in parse_requirements(require):
        if (named := property_named(history, typed, "require")) != measure:
            cause = f"`require=` limits {named.name}, and the question is about {measure.name}."
            raise conflict(cause, f"Give a limit on {measure.name}.", "require")
        required &= limit
    if required.low > required.high:
        cause = f"No result can meet {required.text(measure.name)}."
        raise conflict(cause, "Check `require=`.", "require")
    return required


def _limits(sources: Sources, required: Limit) -> Floats:
    """(tests, 2). A required end replaces the grade's, and both do if they would cross."""
    own, stated = limits_of(sources.tests, sources.measure), np.array([required.low, required.high])
    ends = np.where(np.isfinite(stated), stated, np.column_stack([own.low, own.high]))
    return np.where(ends[:, :1] <= ends[:, 1:], ends, stated)
