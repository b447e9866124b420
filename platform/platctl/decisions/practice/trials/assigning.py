"""Giving a trial's runs their heats, and taking a heat back, before any result is known."""

from dataclasses import replace
from datetime import UTC, datetime, time, timedelta
from typing import Any

import polars as pl

from platctl.decisions.adviser import Adviser
from platctl.decisions.practice.trials.heat_states import State, is_of_other_grade
from platctl.decisions.practice.trials.repeats import old_names
from platctl.decisions.practice.trials.stored_trial import PlantTrial, read_trial
from platctl.errors import Code, PlatctlError, conflict, invalid, listing, unknown_name
from platctl.mentions import call
from platctl.plant.spelling import spelled
from platctl.plant.text import counted
from platctl.progress import Progress
from platctl.store.analyses.plant_trials import add_assignments, read_assignments, read_trials
from platctl.store.connection import Connection, Store
from platctl.store.plant.known_heats import KnownHeat, known_heats, newest_time
from platctl.store.state import read_state

_LONGEST_NAME = 200
_ZONES = timedelta(hours=12)  # the plant's clock may be so far behind ours
_LIVE = timedelta(days=60)


def assign(
    store: Store, name: str, typed: list[str], run: int | None, author: str, progress: Progress
) -> PlantTrial:
    """All the heats, or none."""
    names = [each.strip() for each in typed]
    if not names or not all(0 < len(n) <= _LONGEST_NAME and n.isprintable() for n in names):
        raise invalid("A heat's name is missing or unreadable.", "Give it as it loads.", "heats")
    if run is not None and len(names) > 1:
        raise conflict("A run takes one heat.", "Give one, or leave out `run=`.", "run")
    with store.writing(progress) as connection:
        trial = read_trial(connection, name)
        runs = _free_runs(trial, len(names), run)
        heats = known_heats(connection, names, trial.varied["parameter"].to_list())
        _check_heats(connection, trial, heats)
        shared = _record(connection, trial, author)
        shared["tested_from"] = _tested_from(connection, trial)
        rows = [
            shared | {"position": order, "heat": heat.name, "was_made": heat.has_values}
            for order, heat in zip(runs, heats, strict=True)
        ]
        add_assignments(connection, rows)
        return replace(read_trial(connection, name), notes=_notes(trial, heats, runs))


def withdraw(
    store: Store, name: str, typed: str, reason: str, author: str, progress: Progress
) -> PlantTrial:
    if not reason.strip():
        raise invalid("The reason is missing.", "Say why, for whoever audits this.", "reason")
    with store.writing(progress) as connection:
        trial = read_trial(connection, name)
        known = trial.heats["heat"].drop_nulls().to_list()
        if (heat := spelled(typed, known)) not in known:
            cause = f"Trial {trial.name} has no heat {typed}."
            raise unknown_name(cause, typed, known, argument="heat")
        order, state = trial.heats.filter(heat=heat)["order", "state"].row(0)
        if state == State.TESTED:
            raise PlatctlError(
                f"Heat {heat} has a result, so it stays: to choose among results would bend the"
                " verdict.",
                "If the result is wrong, correct it at its source, or see `platctl.exclude()`.",
                code=Code.CANNOT_UNDO,
                argument="heat",
            )
        row = {"position": order, "heat": heat, "withdrawn": True, "reason": reason.strip()}
        add_assignments(connection, [_record(connection, trial, author) | row])
        return replace(read_trial(connection, name), notes=[f"Run {order} is free again."])


def _record(connection: Connection, trial: PlantTrial, author: str) -> dict[str, Any]:
    last_load = (read_state(connection).load or (0,))[0]
    flags = {"withdrawn": False, "was_made": False}
    return {"plan_run_id": trial.run_id, "author": author, "last_load_id": last_load} | flags


def _tested_from(connection: Connection, trial: PlantTrial) -> datetime | None:
    """The day before which a test must have been known. Where the store's times lag far behind
    the clock, as a simulated plant's do, it is that of the model's newest sample."""
    newest, moment = newest_time(connection), datetime.now(UTC).replace(tzinfo=None) - _ZONES
    if newest is not None and newest < moment - _LIVE:
        model = Adviser.load(connection, trial.model, ()).model
        learned = model.screened(connection).samples["time"].max()
        if not isinstance(learned, datetime):
            return None
        moment = learned
    return datetime.combine(moment.date(), time())


def _free_runs(trial: PlantTrial, count: int, run: int | None) -> list[int]:
    free = trial.heats.filter(state=State.FREE.value)["order"].to_list()
    remedy = f"To replace a heat, see {call('withdraw_trial_heat')}."
    if run is not None and run not in free:
        taken = trial.heats.filter(order=run)["heat"]
        if taken.is_empty():
            cause = f"Trial {trial.name} has only {counted(len(trial.rows), 'run')}."
            raise invalid(cause, "Give a lower `run=`.", "run")
        raise conflict(f"Run {run} has heat {taken[0]} already.", remedy, "run")
    if count > len(free):
        cause = f"Trial {trial.name} has {counted(len(free), 'free run')}, and not {count}."
        raise conflict(cause, f"Give fewer heats. {remedy}" if free else remedy, "heats")
    return free[:count] if run is None else [run]


def _check_heats(connection: Connection, trial: PlantTrial, heats: list[KnownHeat]) -> None:
    names = dict(read_trials(connection)["run_id", "name"].rows())
    standing = read_assignments(connection).filter(pl.col("standing"))
    taken = {
        heat.casefold(): f"is assigned already, to run {order} of trial {names[plan]}"
        for heat, order, plan in standing["heat", "position", "plan_run_id"].rows()
    }
    old = old_names(connection, trial.model, [heat.name for heat in heats if not heat.is_stored])
    for heat in heats:
        code, fault = Code.CONFLICTING_ARGUMENTS, taken.get(heat.name.casefold())
        if not fault and heat.first_result_load is not None:
            fault = (
                f"got a result in load {heat.first_result_load}, and only a heat that is assigned"
                " before its results exist can count"
            )
        if not fault and (kind := old.get(heat.name.lower())):
            fault = f"is in the store as the {kind} of steel that has been tested"
        if not fault and is_of_other_grade(heat, trial.grade):
            fault = f"is of {listing(sorted(heat.grades))}, and the trial is for {trial.grade}"
        if fault:
            remedy = "Choose a heat that is still to be made. Nothing was assigned."
            raise PlatctlError(f"Heat {heat.name} {fault}.", remedy, code=code, argument="heats")
        taken[heat.name.casefold()] = "is named twice"


def _notes(trial: PlantTrial, heats: list[KnownHeat], runs: list[int]) -> list[str]:
    pairs = (f"{heat.name} to run {order}" for heat, order in zip(heats, runs, strict=True))
    notes = [f"Assigned {listing(pairs, 4)}."]
    if new := [heat.name for heat in heats if not heat.is_stored]:
        notes.append(
            f"The store does not have {listing(new)} yet, so check the spelling. A mistyped heat"
            f" can be taken back with {call('withdraw_trial_heat')}, but no heat can be assigned"
            " once it has a result."
        )
    if made := [heat.name for heat in heats if heat.has_values]:
        notes.append(
            f"The store already has a value of {listing(trial.varied['parameter'])} for"
            f" {listing(made)}. A heat must be made to its run's setting, and not picked because"
            " it happens to fit."
        )
    return notes
