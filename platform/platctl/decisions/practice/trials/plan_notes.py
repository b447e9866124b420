"""What to tell beside a trial's plan: what it can show, and what to watch."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from platctl.analysis.optimization.levers import is_residual
from platctl.analysis.practice.trials.effects import MOST_HEATS_TOLD
from platctl.decisions.cautions import how_to_set_limits
from platctl.decisions.optimization.varied import ranges_text
from platctl.decisions.practice.trials.factors import Factor
from platctl.decisions.practice.trials.findings import amount
from platctl.decisions.practice.trials.ground import Ground
from platctl.errors import listing
from platctl.mentions import Argument
from platctl.numerics.arrays import Floats
from platctl.plant.specs import Limit

_OFF_DATA = 0.1  # of a level's heats


def power_summary(varied: pl.DataFrame, power: pl.DataFrame, heats: int) -> list[str]:
    """A sentence or two for each parameter, on the property that will show it best."""
    sentences = []
    clearness = (pl.col("model_effect").abs() / pl.col("detectable")).fill_nan(None)
    for name, low, high in varied["parameter", "low_level", "high_level"].rows():
        own = power.filter(parameter=name).drop_nulls("detectable")
        for row in own.sort(clearness, descending=True, nulls_last=True).head(1).to_dicts():
            needed, unit = row["heats_needed"], row["unit"]
            expects = amount(row["model_effect"], unit, signed=True)
            enough = f"{expects}, which takes about {needed} heats to show"
            if not row["model_effect"]:
                enough = "none"
            elif needed is None:
                enough = f"{expects}, which even {MOST_HEATS_TOLD:,} heats would not show"
            elif needed <= heats:
                enough = f"{expects}, so they are enough"
            sentences.append(
                f"With {name} from {low:g} to {high:g}, {heats} heats can show a change of"
                f" {amount(row['detectable'], unit)} in {row['property']}. The model expects"
                f" {enough}."
            )
    return sentences


def plan_notes(ground: Ground, runs: Floats, partners: list[list[str]]) -> list[str]:
    start, field = ground.start, ground.field
    adviser, practice = start.adviser, field.aims.practice
    notes = [*adviser.withdrawals, *start.limits.doubts(), *ground.remarks]
    if len(practice.x) < practice.among:
        notes.append(
            f"The plan is for steel like {len(practice.x)} of the {practice.among} training"
            f" {adviser.forecaster.words.heat}s: those "
            + (f"like {start.label}." if start.values.width else "of the commonest recipe.")
        )
    for factor, levels, others in zip(ground.factors, runs.T, partners, strict=True):
        notes += _on_factor(ground, factor, levels, others)
    if field.are_novel(runs).any():
        notes.append(
            "Some runs combine values as no training heat did, so their chances are less sure than"
            " they read."
        )
    if not ground.limits:
        notes.append(
            "There are no limits, so nothing says whether these heats will pass. To check that,"
            f" {how_to_set_limits([start.grade])}."
        )
    if weak := [name for name in ground.limits if name in adviser.blind]:
        notes.append(
            f"The model is no better than the mean for {listing(weak)}, so the chances cannot tell"
            " what the runs do to that."
        )
    if adviser.forecaster.words.heat != "heat":
        notes.append(
            "The store's files name no heats. Load the trial's results with `heat=` in"
            " `platctl.ingest_file()`, or they cannot be told from others."
        )
    return notes


def proposal_notes(ground: Ground, runs: Floats, wanted: Floats, power: pl.DataFrame) -> list[str]:
    """`wanted` holds today's values and the proposal's."""
    notes = [
        f"No run has {what}, since its chance of passing is too low."
        for what, run in zip(("today's values", "the proposal's own values"), wanted, strict=True)
        if not (runs == run).all(axis=1).any()
    ]
    shown = power.filter(pl.col("heats_needed") <= len(runs))["parameter"]
    if small := [name for name in ground.names if name not in shown]:
        notes.append(
            f"The proposal moves {listing(small)} too little for these heats to show it. Levels"
            " that lie further apart test the same influence with fewer heats: plan with"
            f" {Argument('vary', small[0])} in place of the proposal."
        )
    return notes


def _on_factor(
    ground: Ground, factor: Factor, levels: Floats, partners: list[str]
) -> Iterator[str]:
    aims, name, used = ground.field.aims, factor.name, Limit(levels.min(), levels.max())
    asked = Limit(factor.varied.ranges[0].low, factor.varied.ranges[-1].high).over(used)
    if asked != used:
        yield (
            f"{name} goes only from {ranges_text([used])}, and not from {ranges_text([asked])}, so"
            " that the heats stay inside the data and the limits, and will probably pass."
        )
    ends = np.array([[used.low], [used.high]]) + factor.misses
    if (beyond := factor.data.excludes(ends).mean(axis=1).max()) > _OFF_DATA:
        yield (
            f"At one level of {name}, about {beyond:.0%} of the heats will land outside the"
            f" training range of {ranges_text([factor.data])}."
        )
    if others := [partner for partner in partners if partner != "grade"]:
        yield (
            f"Keep {listing(others)} at the usual aim in every run. The records cannot tell that"
            f" from {name}, and the trial can only if {name} moves alone."
        )
    if not factor.is_input:
        yield f"{name} is no input of the model, so the chances take it to have no effect."
        return
    position = factor.varied.position
    variable = aims.forecaster.model.inputs[position]
    if is_residual(variable, factor.today, float(factor.misses.std())):
        yield (
            f"{name} is a residual in this steel. The trial works only if you can set it, by an"
            " addition or by the choice of scrap."
        )
    if refuting := ground.evidence.refuting(position, np.ones(len(ground.field.bounds), bool)):
        yield (
            f"Trial {refuting[0].trial} refuted the model's effect of {name}, so the chances of"
            " these runs may be too high."
        )
