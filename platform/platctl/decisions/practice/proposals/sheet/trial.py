"""The trial to run before a proposal becomes the practice."""

import math
from typing import Any

import polars as pl

from platctl.decisions.practice.proposals.refutations import trial_result
from platctl.decisions.practice.proposals.sheet.grounds import Grounds
from platctl.decisions.practice.proposals.sheet.terms import with_unit
from platctl.decisions.practice.trials.planning import plan
from platctl.decisions.practice.trials.request import TrialRequest
from platctl.decisions.practice.trials.stored_trial import PlantTrial
from platctl.decisions.quality.review.finding import difference, joined
from platctl.errors import PlatctlError
from platctl.mentions import call
from platctl.plant.specs import Limit, percent
from platctl.plant.text import unused_name
from platctl.progress import Progress
from platctl.store.connection import Store

_MOST_HEATS = 48  # that the page asks for


def trial_lines(store: Store, grounds: Grounds, progress: Progress) -> list[str]:
    if not grounds.chief or grounds.refutations:
        return []
    if not (untried := grounds.untried):
        return [f"None is needed: the effect of {joined(grounds.chief)} has been tried."]
    waiting = grounds.trials.filter(pl.col("parameter").is_in(untried), pl.col("verdict").is_null())
    for row in waiting.head(1).to_dicts():
        return [
            f"Wait for trial {row['trial']}. It has {row['assigned']} of its"
            f" {row['planned_heats']} heats, and is not yet analysed."
        ]
    unsettled = grounds.trials.filter(pl.col("parameter").is_in(untried), property=grounds.deciding)
    earlier = [
        f"Trial {row['trial']} did not settle it: {trial_result(row)}."
        for row in unsettled.drop_nulls("low").head(1).to_dicts()
    ]
    asked = _asked(grounds, untried)
    try:
        trial = _planned(store, asked, progress)
        needed = trial.power["heats_needed"].fill_null(0).to_list()
        if len(trial.rows) < (most := max(needed)) <= _MOST_HEATS:
            asked["heats"] = 4 * math.ceil(most / 4)
            trial = _planned(store, asked, progress)
    except PlatctlError:
        return [
            f"Try {joined(untried)} on some heats chosen at random. No safe plan for that was"
            f" found, and {call('plan_trial', **asked)} says why."
        ]
    return [*earlier, *_told(trial, grounds), f"Plan it with {call('plan_trial', **asked)}."]


def _asked(grounds: Grounds, parameters: list[str]) -> dict[str, Any]:
    """The levels are left open, since wider ones than the proposal's show more with fewer heats."""
    proposal, asked = grounds.proposal, dict[str, Any]()
    asked |= {"heat": proposal.heat} if proposal.heat else {"grade": proposal.grade}
    asked |= {"vary": parameters, "properties": [grounds.deciding]}
    if proposal.settings.get("require"):
        ends = (
            end.text(name)
            for name, limit in proposal.limits.items()
            for end in (Limit(low=limit.low), Limit(high=limit.high))
            if end != Limit()
        )
        asked["require"] = list(ends)
    if not grounds.is_only_model:
        asked["model"] = proposal.model.id
    taken = {name.casefold() for name in grounds.trial_names}
    return asked | {"name": unused_name(f"proposal-{proposal.run_id}", taken)}


def _planned(store: Store, asked: dict[str, Any], progress: Progress) -> PlantTrial:
    return plan(store, TrialRequest(**asked, save=False), progress)


def _told(trial: PlantTrial, grounds: Grounds) -> list[str]:
    name, unit = grounds.deciding, grounds.unit_of(grounds.deciding)
    unit = None if unit == name else unit
    levels = [
        f"{parameter} at {low:g} or {with_unit(high, own)}"
        for parameter, own, low, high in trial.varied[
            "parameter", "unit", "low_level", "high_level"
        ].rows()
    ]
    lines = [f"Make {len(trial.rows)} heats with {joined(levels)}, in an order drawn by lot."]
    if chances := trial.rows["chance"].drop_nulls().to_list():
        lines.append(f"The riskiest has a chance of {percent(min(chances))} to pass.")
    for row in trial.power.drop_nulls("detectable").to_dicts():
        shown, expected = (difference(row[key], unit) for key in ("detectable", "model_effect"))
        is_weak = row["detectable"] > abs(row["model_effect"])
        lines.append(
            f"They can show whether {row['parameter']} moves {name} by {shown}, and"
            f" {'only ' * is_weak}{expected} is expected{', so they may not settle it' * is_weak}."
        )
    return lines
