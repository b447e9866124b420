"""The steps from a stored model to its refreshed successor: gather, refresh and register."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from platctl.datasets.assembly.todays_samples import shares_a_heat, table_like, todays_matrix
from platctl.datasets.freezing.newer_results import NewerResults
from platctl.datasets.matrix import days
from platctl.datasets.table import Table, stacked, subset
from platctl.errors import Code, PlatctlError, listing
from platctl.notebook import as_html
from platctl.numerics.grades_and_time.timeline import first_day
from platctl.plant.text import counted
from platctl.progress import Progress
from platctl.registry.default_model import default_for_same_steel, opened
from platctl.registry.offsets import Refresh
from platctl.registry.predictor import Predictor
from platctl.registry.records import ModelRecord, check_name, register_refreshed
from platctl.registry.stored_model import StoredModel, TrainingData
from platctl.registry.trial_verdicts import judge_models
from platctl.store.analyses.runs import Run, add_run
from platctl.store.connection import Connection, Store
from platctl.store.digests import digest_of
from platctl.training.refresh import refreshed


@dataclass(frozen=True, eq=False)
class Refreshed:
    """A model that a refresh has made, with what changed.

    Attributes:
        model: The new model, opened. Its record's `parent_id` is the one that was refreshed.
        changes: For each property, the `heats` with a newer result, and the `level` and the mean
            `half_width` of the 90% interval that a row without a date gets. `level_before` and
            `half_width_before` are the parent's.
        notes: Which newer results were left out, and why.
        stays_default: The older model that is still the default for this steel, if one is.
    """

    model: StoredModel
    changes: pl.DataFrame
    notes: list[str]
    stays_default: ModelRecord | None

    def _repr_html_(self) -> str:
        lines = [f"Stored model {self.model.record}.", *self.notes]
        if self.stays_default:
            lines.append(f"Model {self.stays_default} stays the default.")
        return as_html(self.changes, lines)


def refresh_model(
    store: Store,
    parent: StoredModel,
    name: str | None,
    swings_of: Callable[[Connection, StoredModel], Run],
    progress: Progress,
) -> Refreshed:
    """Every refresh starts from the model as it was trained, with all results since. So a result
    that an earlier refresh used can still be corrected or excluded."""
    _check_level(parent)
    with store.reading() as connection:
        check_name(connection, name)
        trained = parent.as_trained(connection)
        data = trained.training_data(connection)
        newer, notes = _newer_results(connection, parent, data, progress)
        progress("Following the level", 0, None)
        model, frozen = trained.predictor.model, newer.frozen()
        table, names = newer.table(model.inputs, model.properties), newer.matrix.samples["heat"]
        used = tuple(names.drop_nulls().unique(maintain_order=True))
        refresh = Refresh(digest_of(frozen), len(np.unique(table.heats)), used)
        model = refreshed(trained.predictor, data.training, table)
        predictor = Predictor(replace(model, refresh=refresh))
        swings = swings_of(connection, replace(trained, predictor=predictor))
    progress("Storing the model", 0, None)
    with store.writing(progress) as connection:
        key = register_refreshed(connection, predictor.model, parent.record, frozen, name)
        judge_models(connection, key)
        add_run(connection, replace(swings, model_id=key))
    with store.reading() as connection:
        stored = opened(connection, key)
        default = default_for_same_steel(connection, stored.record)
    stays = default if default and default.id != key else None
    return Refreshed(stored, _changes(parent, stored, table), notes, stays)


def _check_level(model: StoredModel) -> None:
    record = model.record
    if model.predictor.model.level:
        return
    if record.recipe == "paper":
        why, remedy = "the paper's recipe has none", "Train a committee with `platctl.train()`."
    elif record.is_of_older_method:
        why, remedy = "an older method trained it", "Train anew with `platctl.train()`."
    else:
        why = "too few of its heats have times"
        remedy = "Load the times with `time=` or a mapping's `time`, and train anew."
    raise PlatctlError(
        f"Model {record.id} has no level to refresh: {why}.",
        remedy,
        code=Code.NOT_ENOUGH_DATA,
        argument="model",
    )


def _newer_results(
    connection: Connection, parent: StoredModel, data: TrainingData, progress: Progress
) -> tuple[NewerResults, list[str]]:
    """With notes on those that tell nothing of the level."""
    notes = []
    today = todays_matrix(connection, parent.record.request, progress)
    table = table_like(data.training, today, parent.record.request)
    old = stacked(data.training, data.verification)
    table = subset(table, ~shares_a_heat(old, data.samples, table, today.samples))
    # By the recorded times, since a table's own are guessed where there is none.
    times = days(today.samples["time"])[table.rows]
    first = first_day(days(data.samples["time"])[old.rows], old.heats)
    undated, older = np.isnan(times), times < first
    unseen = parent.predictor.model.unseen(table.grades)
    if older.any():
        notes.append(
            f"Left out: {counted(len(np.unique(table.heats[older])), 'heat')} dated before the"
            " model's first."
        )
    if undated.any():
        notes.append(
            f"Left out: {counted(len(np.unique(table.heats[undated])), 'heat')} without a time."
            " Load the times with `time=` or a mapping's `time`."
        )
    if unseen.any():
        notes.append(
            f"Left out: {counted(len(np.unique(table.heats[unseen])), 'heat')} of"
            f" {listing(np.unique(table.grades[unseen]).tolist())}, which the model never saw."
            " Train anew to learn from them."
        )
    newer = NewerResults.of(
        today, subset(table, ~(undated | older | unseen)), int(old.heats.max()) + 1
    )
    before = parent.newer_results(connection)
    if newer.frame.is_empty() or (before and before.frame.equals(newer.frame)):
        raise PlatctlError(
            f"There are no newer results to refresh model {parent.record.id} with.",
            " ".join(notes) or "Load the lab's results for newer heats first.",
            code=Code.NOT_ENOUGH_DATA,
        )
    return newer, notes


def _changes(parent: StoredModel, model: StoredModel, newer: Table) -> pl.DataFrame:
    columns = {}
    for suffix, each in (("_before", parent), ("", model)):
        standing = each.predictor.standing(newer.x, newer.grades.tolist())
        found = each.predictor.predict(newer.x, standing=standing)
        columns[f"level{suffix}"] = each.level()["undated"].to_numpy()
        columns[f"half_width{suffix}"] = (found.high - found.low).mean(axis=0) / 2
    heats = [len(np.unique(newer.heats[known])) for known in ~np.isnan(newer.at_face_value.T)]
    figures = {name: columns[name] for name in ("level_before", "level")}
    return (
        model.level()
        .select("property", "unit", model_id=model.record.id, heats=pl.Series(heats))
        .hstack(pl.DataFrame(figures | columns))
    )
