"""Whether each model in use still holds: withdrawn data, drift, dead sensors, a stale level."""

from dataclasses import replace

import numpy as np
import polars as pl

from platctl.datasets.matrix import days
from platctl.decisions.attention.check import Check, Remark, Verdict, plausible
from platctl.decisions.heats.heat_list import heat_list
from platctl.decisions.model_overview import overview_of
from platctl.decisions.monitoring.drift_check import Drift, check_drift
from platctl.progress import Progress
from platctl.registry.records import ModelRecord
from platctl.registry.stored_model import StoredModel
from platctl.store.connection import Connection, Store
from platctl.store.memory import Memory
from platctl.store.plant.heat_lists import heats_of_dimension
from platctl.store.state import read_state

_VERDICTS: dict[str, Verdict] = {"alarm": "alarm", "not_judged": "unchecked", "no_drift": "clear"}
_MORE_RESULTS = "Load newer lab results as they come."
_DRIFTS = Memory[Drift](16)


def models_in_use(store: Store, progress: Progress) -> Check:
    with store.reading() as connection:
        records, findings = _in_use(connection)
    if not records and not findings:
        text = "There is no model yet, so drift and dead sensors are not checked."
        return Check([Remark("unchecked", text, "Make one with `platctl.train()`.")])
    drifts = []
    for record in records:
        with store.reading() as connection:
            stored = StoredModel.load(connection, record)
            if withdrawals := stored.withdrawals(connection):
                findings += [Remark("alarm", text, model_id=record.id) for text in withdrawals]
                continue  # the values that left would pass for dead sensors
            drifts.append(drift := _drift(store, connection, stored, progress))
            findings += _stale_level(connection, stored, drift)
        remedy = _MORE_RESULTS * (drift.verdict == "not_judged")
        verdict = _VERDICTS[drift.verdict]
        findings += [Remark(verdict, text, remedy, model_id=record.id) for text in drift.findings]
    notes = [f"Model {drift.model.id}: {note}" for drift in drifts for note in drift.notes]
    return Check(findings, notes=notes, drifts=drifts)


def _drift(store: Store, connection: Connection, stored: StoredModel, progress: Progress) -> Drift:
    """New limits and other models change nothing in it."""
    state, record = read_state(connection), stored.record
    key = record.id, record.digest, state.load, state.exclusion
    found = _DRIFTS.get(connection, key, lambda: check_drift(store, stored, progress, save=False))
    return replace(found, model=record)


def _in_use(connection: Connection) -> tuple[list[ModelRecord], list[Remark]]:
    """The default model of each steel that has any, and where none is the default."""
    chosen, undecided = {}, []
    for steel in overview_of(connection).steels:
        if record := steel.in_use:
            chosen[record.id] = record
        else:
            text = "It is one of several models for the same steel, and none of them is in use."
            remedy = "Choose one with `platctl.promote()`."
            undecided.append(Remark("unchecked", text, remedy, model_id=steel.models[-1].id))
    return list(chosen.values()), undecided


def _stale_level(connection: Connection, stored: StoredModel, drift: Drift) -> list[Remark]:
    if not (level := stored.predictor.model.level):
        return []
    record, rows = stored.record, heat_list(connection).rows
    rows = rows.filter(plausible(rows["time"]))
    if record.dimension:
        own = pl.col("heat_id").is_in(heats_of_dimension(connection, record.dimension).implode())
        rows = rows.filter(own | pl.col("heat_id").is_null())
    times = days((rows.filter(grade=record.grade) if record.grade else rows)["time"])
    if not (times > level.stale_after).any():
        return []
    text = (
        f"It knows the plant's level up to {np.datetime64(int(level.newest), 'D')}, and the newest"
        f" steel is {times.max() - level.newest:,.0f} days later."
    )
    first = "Update it" if drift.heats else "Load the newer results, and update it"
    return [Remark("watch", text, f"{first} with `platctl.refresh()`.", model_id=record.id)]
