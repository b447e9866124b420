"""From any number to the model, the samples and the source rows behind it. None of this writes."""

from __future__ import annotations

import polars as pl

from platctl.analysis.influence.methods import Method
from platctl.api.use_case import use_case
from platctl.arguments import Count, Id, Text
from platctl.decisions.evidence.frozen_values import FrozenValues, read_frozen
from platctl.decisions.evidence.influence_data import InfluenceData, read_influence_data
from platctl.decisions.evidence.model_samples import ModelSamples, read_model_samples
from platctl.decisions.evidence.past_answers import StoredRun, listed_runs, read_run
from platctl.decisions.evidence.trail import Trail, read_trail
from platctl.registry.default_model import ModelChoice, choose_model, opened
from platctl.report.findings import Findings, read_findings
from platctl.store.connection import Store


@use_case
def influence_findings(
    store: Store, model: ModelChoice = None, method: Method = "swing"
) -> Findings:
    """A model's stored `ranking` in plain words, property by property."""
    with store.reading() as connection:
        return read_findings(connection, opened(connection, model), method)


@use_case
def influence_data(
    store: Store, model: ModelChoice = None, *, property: Text, parameter: Text
) -> InfluenceData:
    """The stored curves of a property against a parameter, and the samples' own values of both."""
    with store.reading() as connection:
        return read_influence_data(connection, opened(connection, model), property, parameter)


@use_case
def model_samples(
    store: Store, model: ModelChoice = None, property: Text | None = None
) -> ModelSamples:
    """The samples behind a model, with their held-out predictions, and those that it left out.

    Args:
        property: Whose results to give. By default the model's first.
    """
    with store.reading() as connection:
        return read_model_samples(connection, opened(connection, model), property)


@use_case
def value_trail(store: Store, *, sample_id: Id | None = None, heat: Text | None = None) -> Trail:
    """Every stored value of one sample or one heat, with its load, its row and its corrections."""
    with store.reading() as connection:
        return read_trail(connection, sample_id, heat)


@use_case
def frozen_values(
    store: Store,
    model: ModelChoice = None,
    *,
    sample_id: Id | None = None,
    heat: Text | None = None,
) -> FrozenValues:
    """One sample, or a heat's samples, as a model had them, and where today's values differ."""
    with store.reading() as connection:
        return read_frozen(connection, opened(connection, model), sample_id, heat)


@use_case
def list_runs(
    store: Store,
    model: ModelChoice = None,
    *,
    method: Text | None = None,
    before: Id | None = None,
    count: Count = 500,
) -> pl.DataFrame:
    """The newest `count` stored answers, newest first.

    Args:
        model: Only this model's. By default those of all models.
        method: Only those of this kind, such as predict, explain, optimize, swing or drift.
        before: Only those with a lower ID, to go on where a list ended.
    """
    with store.reading() as connection:
        model_id = None if model is None else choose_model(connection, model).id
        return listed_runs(connection, model_id, method, before, count)


@use_case
def show_run(store: Store, run_id: Id, table: Text | None = None) -> StoredRun:
    """A stored answer with its model, settings, time and author.

    Args:
        table: Which of its `tables` to read. By default the first.
    """
    with store.reading() as connection:
        return read_run(connection, run_id, table)
