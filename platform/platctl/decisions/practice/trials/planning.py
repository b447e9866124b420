"""Planning a plant trial, and storing the plan."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from platctl.analysis.optimization.proposals import InfeasibleError
from platctl.analysis.practice.trials.effects import detectable, fewest_heats, heats_needed
from platctl.analysis.practice.trials.exchange import main_effects, random_order
from platctl.analysis.practice.trials.safe_runs import safe_runs
from platctl.decisions.optimization.bands import band_of
from platctl.decisions.practice.proposals.stored_proposal import StoredProposal, read_proposal
from platctl.decisions.practice.trials.ground import Ground, ground_of, judged_properties
from platctl.decisions.practice.trials.plan_notes import plan_notes, proposal_notes
from platctl.decisions.practice.trials.recipe import recipe_of
from platctl.decisions.practice.trials.request import TrialRequest
from platctl.decisions.practice.trials.stored_trial import PlantTrial, read_trial, trial_of
from platctl.errors import Code, PlatctlError, invalid, listing
from platctl.numerics.arrays import Floats
from platctl.numerics.threads import one_blas_thread
from platctl.plant.specs import limits_text, percent
from platctl.plant.text import counted
from platctl.progress import Progress
from platctl.registry.trial_steel import model_effects, points_of
from platctl.store.analyses.plant_trials import read_trials
from platctl.store.analyses.runs import Run, add_run
from platctl.store.connection import Connection, Store

_USUAL_HEATS = 12
# A run's least chance by default, and how far it may lie below that of a poorer practice.
_LIKELY, _LEEWAY, _LEAST_CHANCE = 0.8, 0.1, 0.5


def plan(store: Store, request: TrialRequest, progress: Progress) -> PlantTrial:
    name = (request.name or "").strip() or None
    with one_blas_thread(), store.reading() as connection:
        if request.save:
            _check_name(connection, str(name))
        run, ground = _planned(connection, request, name, progress)
    if not request.save:
        return trial_of(ground.start.adviser.model.record, run.settings, run.frames)
    with store.writing(progress) as connection:
        _check_name(connection, str(name))
        add_run(connection, run)
        return read_trial(connection, str(name))


def _check_name(connection: Connection, name: str) -> None:
    if name.casefold() in map(str.casefold, read_trials(connection)["name"]):
        raise PlatctlError(
            f"A trial is named {name} already.",
            "Choose another `name=`.",
            code=Code.NAME_TAKEN,
            argument="name",
        )


def _planned(
    connection: Connection, request: TrialRequest, name: str | None, progress: Progress
) -> tuple[Run, Ground]:
    progress("Planning the trial", 0, None)
    if request.proposal is None:
        rank, ground = None, ground_of(connection, request.as_search(), None, progress)
        wanted = np.zeros((0, len(ground.factors)))
    else:
        proposal = read_proposal(connection, request.proposal, rank := request.rank or 1)
        ground, wanted = _of_proposal(connection, request, proposal, progress)
    start, adviser = ground.start, ground.start.adviser
    judged = judged_properties(adviser, [*request.properties])
    heats = _heats(request.heats, len(ground.factors))
    partners = ground.partners(connection)

    present = float(ground.field.chances(ground.field.today[None])[0])
    usual = np.clip(np.floor(100 * (present - _LEEWAY)) / 100, _LEAST_CHANCE, _LIKELY)
    confidence = request.confidence or float(np.nan_to_num(usual, nan=_LIKELY))
    # To part a parameter from its partners is to make a combination that was never made.
    apart = any(partners) or any(factor.is_stated for factor in ground.factors)
    found = safe_runs(ground.field, heats, confidence, wanted, novel=apart)
    if not found and not apart:
        found = safe_runs(ground.field, heats, confidence, wanted, novel=True)
    if not found:
        raise _too_risky(ground, confidence, present)
    ordered = random_order(found[0], request.lot)
    chance_of = {run.tobytes(): chance for run, chance in zip(*found, strict=True)}
    chances = np.array([chance_of[run.tobytes()] for run in ordered])

    frames = _frames(ground, ordered, chances, partners, judged)
    about: dict[str, Any] = {"name": name, "grade": start.grade, "heats": heats}
    about |= {"proposal_run_id": request.proposal, "proposal_rank": rank}
    rules = [rule.constraint.text for rule in ground.field.rules]
    held = limits_text(ground.limits) + band_of(start) * bool(ground.limits)
    settings: dict[str, Any] = adviser.settings() | {
        "trial": name,
        "grade": start.grade,
        "start": start.label,
        "recipe": recipe_of(ground),
        "parameters": ground.names,
        "properties": [adviser.properties[at] for at in judged],
        "limits": ", ".join(filter(None, dict.fromkeys([held, *rules]))),
        "confidence": confidence,
        "present_chance": None if np.isnan(present) else present,
        "seed": request.lot,
        "notes": plan_notes(ground, ordered, partners),
    }
    if request.proposal is not None:
        settings["notes"] += proposal_notes(ground, ordered, wanted, frames["plant_trial_power"])
    frames["plant_trial"] = pl.DataFrame([about])
    return Run(adviser.model.record.id, "trial_plan", settings, frames), ground


def _of_proposal(
    connection: Connection, request: TrialRequest, proposal: StoredProposal, progress: Progress
) -> tuple[Ground, Floats]:
    """With today's values and the proposal's. A limit that the proposal is to reach, and today's
    steel mostly misses, would leave nothing to compare it with. The grade's own then hold."""
    search = request.testing(proposal)
    ground = ground_of(connection, search, proposal, progress)
    moves = proposal.values.rows_by_key("parameter", named=True, unique=True)
    wanted = np.array([[moves[n][k] for n in ground.names] for k in ("start_value", "value")])
    if search.require and not request.require:
        has_own = replace(ground.start.limits, required={}).on_properties()
        if has_own and ground.field.chances(wanted[:1])[0] < _LEAST_CHANCE + _LEEWAY:
            ground = ground_of(connection, replace(search, require=()), proposal, progress)
            ground.remarks.append(
                f"The chances leave out the proposal's {listing(search.require)}, which today's"
                " steel often misses."
            )
    return ground, wanted


def _heats(asked: int | None, varied: int) -> int:
    if asked is not None and asked < fewest_heats(varied):
        raise invalid(
            f"{counted(asked, 'heat')} cannot show the effect of {counted(varied, 'parameter')}"
            " with an interval.",
            f"Give `heats=` of {fewest_heats(varied)} or more.",
            "heats",
        )
    return asked or max(_USUAL_HEATS, -(-fewest_heats(varied) // 4) * 4)


def _too_risky(ground: Ground, confidence: float, present: float) -> InfeasibleError:
    rules = [rule.constraint.text for rule in ground.field.rules]
    demands = [f"a chance of {percent(confidence)} for {limits_text(ground.limits)}"]
    demands = demands * bool(ground.limits) + rules
    remedies = ["Give other levels, or vary fewer parameters"]
    remedies += ["lower `confidence=`"] * (bool(ground.limits) and confidence > _LEAST_CHANCE)
    return InfeasibleError(
        f"For {ground.start.label}, too few settings of {listing(ground.names)} keep"
        f" {' and '.join(demands)} to compare them."
        + (f" The present chance is {percent(present)}." if ground.limits else ""),
        f"{'; or '.join(remedies)}.",
        argument="vary",
        blocking=[*(limit.text(name) for name, limit in ground.limits.items()), *rules],
    )


def _frames(
    ground: Ground, runs: Floats, chances: Floats, partners: list[list[str]], judged: list[int]
) -> dict[str, pl.DataFrame]:
    predictor, names = ground.start.adviser.model.predictor, ground.names
    low, high = runs.min(axis=0), runs.max(axis=0)
    base, outputs = ground.base_heats((low + high) / 2), predictor.model.properties
    expected = []
    for name, step in zip(names, (high - low).tolist(), strict=True):
        slopes = ground.followers.slopes(name, names).items()
        effects = model_effects(predictor, base, {key: step * slope for key, slope in slopes})
        expected.append([effects[outputs[at].name] for at in judged])
    design, noise = main_effects(low, high)(runs), ground.noise((low + high) / 2)[judged]
    shown = detectable(design, noise, np.size(expected), np.array([len(runs)]))[0]
    needed = heats_needed(design, noise, np.array(expected))
    units = {each.name: each.unit for each in ground.dataset.parameters}
    settings = {
        "position": np.arange(1, len(runs) + 1).repeat(len(names)),
        "parameter": names * len(runs),
        "value": runs.ravel(),
        "chance": chances.repeat(len(names)),
    }
    varied = {
        "parameter": names,
        "unit": pl.Series([units[name] for name in names], dtype=pl.String),
        "start_value": ground.field.today,
        "low_level": low,
        "high_level": high,
        "scatter": [float(factor.misses.std()) for factor in ground.factors],
        "partners": pl.Series([", ".join(own) or None for own in partners], dtype=pl.String),
    }
    power = {
        "parameter": [name for name in names for _ in judged],
        "property": [outputs[at].name for at in judged] * len(names),
        "unit": pl.Series([outputs[at].unit for at in judged] * len(names), dtype=pl.String),
        "model_effect": np.ravel(expected),
        "detectable": shown.ravel(),
        "heats_needed": pl.Series(needed.ravel(), nan_to_null=True).cast(pl.Int64),
    }
    return {
        "plant_trial_setting": pl.DataFrame(settings, nan_to_null=True),
        "plant_trial_parameter": pl.DataFrame(varied),
        "plant_trial_power": pl.DataFrame(power, nan_to_null=True),
        "base_point": points_of(base),
    }
