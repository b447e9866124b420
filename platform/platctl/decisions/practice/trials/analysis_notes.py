"""What a trial showed in words, and what casts doubt on it."""

from collections.abc import Iterator, Mapping
from datetime import timedelta
from typing import Any

import polars as pl

from platctl.decisions.practice.trials.findings import doubt, finding
from platctl.decisions.practice.trials.heat_states import State
from platctl.decisions.practice.trials.stored_trial import PlantTrial
from platctl.decisions.quality.history.plant_history import PlantHistory
from platctl.errors import listing
from platctl.numerics.arrays import Integers
from platctl.plant.text import counted
from platctl.plant.verdict_of_trial import Verdict

_REPLACE = "`platctl.withdraw_trial_heat()` frees a run for another heat."
_NOT_COUNTED = {
    State.NOT_LOADED: f"Not in the store: {{}}. If one is mistyped or was not made, {_REPLACE}",
    State.AWAITING: f"Awaiting a result: {{}}. If one was scrapped, {_REPLACE}",
    State.OTHER_GRADE: f"Not counted, being of another grade: {{}}. {_REPLACE}",
    State.TESTED_BEFORE: f"Not counted, being tested before the assignment: {{}}. {_REPLACE}",
    State.REPEATED: "Not counted, since a test repeats one that the store held before the"
    f" assignment: {{}}. {_REPLACE}",
    State.NO_VALID_RESULT: "Not counted, for lack of a valid result in the model's dimension and"
    " condition: {}.",
}


def summary(rows: pl.DataFrame) -> list[str]:
    sentences = [
        f"{verdict.capitalize()}: {finding(row)}."
        for verdict in (Verdict.REFUTED, Verdict.CONFIRMED)
        for row in rows.filter(verdict=verdict.value).to_dicts()
    ]
    sentences += [
        f"Inconclusive for {row['property']}: {doubt(row)}. To tell them apart, run a trial that"
        f" keeps {row['carried_by']} at the usual aim, or varies that too."
        for row in rows.drop_nulls("carried_by").to_dicts()
    ]
    open_ones = "These heats settle nothing. That is no proof that there is no effect."
    return sentences or [open_ones]


def on_heats(trial: PlantTrial, table: pl.DataFrame, tests: PlantHistory) -> list[str]:
    notes = []
    if free := len(table.filter(state=State.FREE.value)):
        notes.append(
            f"No heat is assigned to {counted(free, 'run')}: see `platctl.assign_trial()`."
        )
    for state, text in _NOT_COUNTED.items():
        if heats := table.filter(state=state.value)["heat"].to_list():
            notes.append(text.format(listing(heats)))
    if gone := trial.withdrawn["heat", "reason"].rows():
        notes.append(f"Withdrawn: {listing(f'{heat} ({reason})' for heat, reason in gone)}.")
    tested = trial.heats.filter(table["state"] == State.TESTED.value)
    if made := tested.filter("was_made")["heat"].to_list():
        notes.append(
            f"The varied values of {listing(made)} were known when they were assigned. If heats"
            " were picked to fit their runs, this is no trial, and shows no cause."
        )
    dated = tests.samples["heat", "time"].join(tested, "heat")
    early = dated.filter(pl.col("time") < pl.col("assigned_at") - timedelta(days=2))
    # A simulated plant's calendar lags the clock.
    if not tests.simulated and (count := early["heat"].n_unique()):
        notes.append(
            f"The assignment came days after the recorded time of {counted(count, 'heat')}. The"
            " verdicts hold only if nobody knew the results then."
        )
    blanked = pl.concat([tests.blanked(each)["heat"] for each in tests.properties])
    excluded = tests.samples.filter(pl.col("excluded").list.len() > 0)["heat"]
    if lost := sorted({*blanked, *excluded}):
        notes.append(f"A result of {listing(lost)} was excluded or screened out as corrupt.")
    return notes


def on_landing(varied: Mapping[str, Any], rows: pl.DataFrame, astray: list[str]) -> Iterator[str]:
    name = varied["parameter"]
    row = rows.filter(parameter=name).row(0, named=True)
    if row["reached"] is None:
        yield f"Too few of these heats record {name} to check that they were made as planned."
    elif not row["followed"]:
        yield (
            f"The plan was not followed: {name} made only {max(row['reached'], 0):.0%} of its"
            " planned step, so there is no verdict on it."
        )
    else:
        yield (
            f"{name} made {row['reached']:.0%} of its planned step, and the model's effect is for"
            " the step that was made."
            + f" Far from their setting, but counted as planned: {listing(astray)}."
            * bool(astray)
        )
    if row["moved_along"]:
        yield (
            f"{row['moved_along']} moved with the plan for {name}. Both the trial's effect and the"
            " model's are those of the whole move."
        )


def on_intervals(
    trial: PlantTrial, rows: pl.DataFrame, sides: Mapping[str, Integers]
) -> Iterator[str]:
    runs, each = len(trial.rows), rows.unique("property", maintain_order=True)
    if short := each.filter(pl.col("heats") < runs)["property", "heats"].rows():
        yield (
            f"Not all {runs} runs have a result ({listing(f'{n}: {c}' for n, c in short)}). Until"
            " they have, the intervals are wider, so that looking often cannot fake a verdict. If"
            " the missing heats are those that failed, the effects are too small."
        )
    for name, own in sides.items():
        if bounded := trial.heats["heat"].filter(own != 0).to_list():
            yield (
                f"The {name} of {listing(bounded)} is only a bound. It counts as lying somewhere"
                " beyond that, on a normal curve."
            )
    if blank := each.filter(pl.col("low").is_null())["property"].to_list():
        yield f"The results of {listing(blank)} are too few, or too much alike, for an interval."
    if len(rows) > 1:
        yield f"The {len(rows)} intervals are widened, so that all hold together 95 times in 100."
