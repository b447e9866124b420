"""Is an influence a cause? Trials in the plant, whose heats are set by lot."""

from __future__ import annotations

import polars as pl

from platctl.api.use_case import use_case
from platctl.arguments import Count, Dimension, Id, Names, Seed, Text
from platctl.decisions.author import author_of
from platctl.decisions.practice.trials.analysing import TrialAnalysis, analyse
from platctl.decisions.practice.trials.assigning import assign, withdraw
from platctl.decisions.practice.trials.overview import listed_trials
from platctl.decisions.practice.trials.planning import plan
from platctl.decisions.practice.trials.request import HeatCount, TrialRequest
from platctl.decisions.practice.trials.stored_trial import PlantTrial, read_trial
from platctl.decisions.requests import Confidence, Row, Scatters
from platctl.progress import Progress, silent
from platctl.registry.default_model import ModelChoice
from platctl.store.connection import Store


@use_case
def plan_trial(
    store: Store,
    *,
    name: Text | None = None,
    grade: Text | None = None,
    heat: Text | None = None,
    sample: Text | None = None,
    row: Row | None = None,
    file: Text | None = None,
    vary: Names = (),
    proposal: Id | None = None,
    rank: Count | None = None,
    heats: HeatCount | None = None,
    properties: Names = (),
    require: Names = (),
    constraints: Names = (),
    scatter: Scatters | None = None,
    confidence: Confidence | None = None,
    seed: Seed | None = None,
    model: ModelChoice = None,
    dimension: Dimension | None = None,
    condition: Text | None = None,
    save: bool = True,
    progress: Progress = silent,
) -> PlantTrial:
    """Choose the few heats that best show what some parameters do, and store the plan.

    The runs are in random order, and each will probably pass. `require`, `constraints` and
    `scatter` are those of `optimize`.

    Args:
        name: By which to assign and analyse it. A plan that is not saved needs none.
        grade: Whose usual heats the trial's are like. In its place, a `heat`, a `sample` or
            a `row` of a loaded `file` picks the heats of its recipe.
        vary: Entries like "V", or "V=0.09:0.11" to set the levels.
        proposal: In place of all those, a stored `optimize` run. The levels are then today's
            values and those of its proposal of this `rank`, by default the best.
        heats: By default 12, or more for many parameters.
        properties: Those to judge, by default all. Fewer give narrower intervals.
        confidence: Each run's least chance of passing. By default it is 0.8, or ten points below
            today's chance if that is less, but never under 0.5.
        seed: Decides the order. By default it follows from the name.
    """
    return plan(store, TrialRequest.among(locals()), progress)


@use_case
def list_trials(store: Store) -> pl.DataFrame:
    """Every plant trial, newest first: how many of its `heats` are `assigned`, how many its newest
    analysis `analysed`, and what that `confirmed` and `refuted`."""
    with store.reading() as connection:
        return listed_trials(connection)


@use_case
def show_trial(store: Store, name: Text) -> PlantTrial:
    """A stored plan, with the heats that have been assigned to its runs."""
    with store.reading() as connection:
        return read_trial(connection, name)


@use_case
def assign_trial(
    store: Store,
    name: Text,
    heats: Names,
    *,
    run: Count | None = None,
    author: Text | None = None,
    progress: Progress = silent,
) -> PlantTrial:
    """Give these heats to the trial's next free runs, or one heat to this `run`.

    They need not be in the store yet. A heat is refused if it ever had a result, is assigned
    already, or is of another grade, and then none is assigned. The answer's `notes` are about
    this assignment.
    """
    return assign(store, name, [*heats], run, author_of(author), progress)


@use_case
def withdraw_trial_heat(
    store: Store,
    name: Text,
    heat: Text,
    *,
    reason: Text,
    author: Text | None = None,
    progress: Progress = silent,
) -> PlantTrial:
    """Free the run of a heat that was mistyped or scrapped. One whose result counts must stay."""
    return withdraw(store, name, heat, reason, author_of(author), progress)


@use_case
def analyse_trial(
    store: Store, name: Text, *, save: bool = True, progress: Progress = silent
) -> TrialAnalysis:
    """Estimate each varied parameter's effect from the trial's heats, and store the verdicts.

    An influence is `refuted` where the 95% interval excludes the model's effect, else `confirmed`
    where it excludes zero, else `inconclusive`. So it is too where another input moved along, and
    may carry the effect. Once stored, the verdicts show in `ranking`, and `optimize` follows them.
    Until every run has a result, the intervals are wider.
    """
    return analyse(store, name, save, progress)
