"""What a plant trial showed, on its way to the user, the store and the models' verdicts."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from platctl.analysis.practice.trials import landing
from platctl.analysis.practice.trials.effects import estimate, fewest_heats, risk_of_each
from platctl.analysis.practice.trials.exchange import main_effects
from platctl.decisions.practice.trials import analysis_notes
from platctl.decisions.practice.trials.followers import Followers
from platctl.decisions.practice.trials.heat_states import State
from platctl.decisions.practice.trials.moves import Move, moves_of
from platctl.decisions.practice.trials.stored_trial import PlantTrial, read_trial
from platctl.decisions.practice.trials.trial_heats import TrialHeats
from platctl.decisions.quality.history.reading import read_history
from platctl.errors import Code, PlatctlError
from platctl.notebook import as_html
from platctl.numerics.arrays import Floats, Integers
from platctl.plant.text import counted, unused_name
from platctl.plant.verdict_of_trial import verdict_of
from platctl.progress import Progress
from platctl.registry.predictor import Predictor
from platctl.registry.stored_model import StoredModel
from platctl.registry.trial_steel import TrialSteel
from platctl.registry.trial_verdicts import judge_models
from platctl.store.analyses.plant_trials import newest_effects
from platctl.store.analyses.runs import Receipt, Run, save_answers
from platctl.store.connection import Store

_EFFECTS = pl.Schema(
    {"parameter": str, "property": str, "effect": float, "low": float, "high": float}
    | {"verdict": str, "model_effect": float, "unit": str, "low_level": float, "high_level": float}
    | {"heats": int, "reached": float, "followed": bool, "moved_along": str, "carried_by": str}
)
_MOVES = pl.Schema({"parameter": str, "moved": str, "change": float})


@dataclass(frozen=True, eq=False)
class TrialAnalysis:
    """An effect is that of going from the parameter's `low_level` to its `high_level`.

    Attributes:
        rows: parameter, property, `effect` with its 95% interval from `low` to `high`, `verdict`,
            `model_effect`, unit, the two levels, the `heats` that counted, the share of the
            planned step that they `reached`, whether the plan was `followed`, the inputs that
            `moved_along`, and those of them that the effect may be `carried_by`. The intervals
            hold all together.
        heats: Each run with its heat, its state, where it landed, and its mean results.
        is_in_force: Whether the trial's newest stored analysis gave these same figures.
    """

    trial: PlantTrial
    rows: pl.DataFrame
    heats: pl.DataFrame
    summary: list[str]
    notes: list[str]
    is_in_force: bool
    receipt: Receipt

    def _repr_html_(self) -> str:
        return as_html(self.rows, [f"Trial {self.trial.name}.", *self.summary, *self.notes])


def analyse(store: Store, name: str, save: bool, progress: Progress) -> TrialAnalysis:
    with store.reading() as connection:
        trial = read_trial(connection, name)
        # The plan's model cannot have learned from the trial's heats, as a later one may have.
        model = StoredModel.load(connection, trial.model)
        predictor, followers = model.predictor, Followers.of(connection, model)
        history = read_history(connection, progress)
        base = TrialSteel.read(connection, trial.run_id or 0)
        stored = newest_effects(connection).filter(plan_run_id=trial.run_id)
    heats, planned = TrialHeats.of(history, trial), trial.rows[:, 1:-1].to_numpy()
    design = main_effects(planned.min(axis=0), planned.max(axis=0))(planned)
    moves = moves_of(trial, heats, design, predictor, followers)
    # An input that follows the plan is part of what was tried, and so is no covariate.
    predicted = heats.predicted(predictor, {name for move in moves for name in move.changes})
    results = {name: heats.results(name, predicted[name]) for name in trial.settings["properties"]}

    means = {name: own[0] for name, own in results.items()}
    steel = heats.steel(base, means, {move.name: move.changes for move in moves})
    rows = _effects(trial, design, moves, results, predictor, steel, followers.spreads)
    table = _heats_table(trial, moves, means)
    notes = analysis_notes.on_heats(trial, table, heats.tests)
    # An analysis without figures is stored only to end an earlier one whose results are gone.
    if not rows["effect"].count() and not stored["effect_run_id"].count():
        raise _too_few(trial, rows, notes)
    for move, own in zip(moves, planned.T, strict=True):
        step = move.varied["high_level"] - move.varied["low_level"]
        far = table["heat"].filter(landing.astray(own, move.landed, step, move.varied["scatter"]))
        notes += analysis_notes.on_landing(move.varied, rows, far.to_list())
    notes += analysis_notes.on_intervals(trial, rows, {n: r[2] for n, r in results.items()})

    receipt = Receipt()
    if save:
        changes = [(m.name, *pair) for m in moves for pair in m.changes.items()]
        frames = steel.frames() | {
            "plant_trial_effect": rows.with_columns(plan_run_id=trial.run_id),
            "plant_trial_move": pl.DataFrame(changes, _MOVES, orient="row"),
            "plant_trial_heat": table["order", "heat", "state"].rename({"order": "position"}),
        }
        settings = {"trial": trial.name, "grade": trial.grade, "notes": notes}
        run = Run(trial.model.id, "trial_analysis", history.settings | settings, frames)
        receipt = save_answers(store, [run], progress, then=judge_models)
    is_in_force = bool(receipt.run_ids) or _figures(rows) == _figures(stored)
    summary = analysis_notes.summary(rows)
    return TrialAnalysis(trial, rows, table, summary, notes, is_in_force, receipt)


def _effects(
    trial: PlantTrial,
    design: Floats,
    moves: list[Move],
    results: dict[str, tuple[Floats, Floats, Integers]],
    predictor: Predictor,
    steel: TrialSteel,
    spreads: Mapping[str, float],
) -> pl.DataFrame:
    units, rows = dict(trial.power["property", "unit"].rows()), []
    estimates = {name: estimate(design, *own) for name, own in results.items()}
    for at, move in enumerate(moves):
        expected = steel.effects(predictor, move.name, move.changes)
        parts = move.parts(predictor, steel)
        for name, found in estimates.items():
            heats = int((~np.isnan(results[name][0])).sum())
            effect = low = high = carriers = None
            if found:
                effect = float(found.effect[at])
                margin = float(
                    found.margin(risk_of_each(len(trial.power), heats / len(design)))[at]
                )
                # Results that are all alike, as a coarse lab gives them, show no scatter.
                if 1e-9 * np.nanmax(np.abs(results[name][0])) < margin < np.inf:
                    low, high = effect - margin, effect + margin
                    theirs = {other: own[name] for other, own in parts.items()}
                    carriers = move.carriers(theirs, spreads, max(abs(effect), margin))
            verdict = verdict_of(low, high, expected[name], move.followed and not carriers)
            rows.append(
                move.varied
                | {"property": name, "unit": units[name], "effect": effect, "low": low}
                | {"high": high, "model_effect": expected[name], "heats": heats}
                | {"verdict": verdict.value, "carried_by": ", ".join(carriers or ()) or None}
                | {"reached": move.reached, "followed": move.followed}
                | {"moved_along": ", ".join(move.along) or None}
            )
    return pl.DataFrame([[row[name] for name in _EFFECTS] for row in rows], _EFFECTS, orient="row")


def _heats_table(trial: PlantTrial, moves: list[Move], results: dict[str, Floats]) -> pl.DataFrame:
    has_none = np.asarray(np.isnan(list(results.values())).all(axis=0))
    is_lost = pl.col("state").eq(State.TESTED.value) & pl.Series(has_none)
    state = pl.when(is_lost).then(pl.lit(State.NO_VALID_RESULT.value)).otherwise("state")
    table = trial.heats.select("order", "heat", state=state)
    columns = []
    for move, column in zip(moves, trial.columns.values(), strict=True):
        columns += [(column, trial.rows[column].to_numpy()), (f"{column}_landed", move.landed)]
    for name, values in [*columns, *results.items()]:
        own = pl.Series(unused_name(name, table.columns), values, nan_to_null=True)
        table = table.hstack([own])
    return table


def _figures(rows: pl.DataFrame) -> set[tuple[Any, ...]]:
    figures = pl.col("effect", "low", "high").round_sig_figs(9)
    return set(rows.select("parameter", "property", "verdict", figures).rows())


def _too_few(trial: PlantTrial, rows: pl.DataFrame, notes: list[str]) -> PlatctlError:
    have, needed = max(rows["heats"]), fewest_heats(len(trial.varied))
    return PlatctlError(
        f"Trial {trial.name} has results for {have} of its {counted(len(trial.rows), 'run')}. An"
        f" analysis needs {needed} that are no mere bounds, with both levels of each parameter.",
        " ".join(notes) or "Check the results of its heats.",
        code=Code.NOT_ENOUGH_DATA,
    )
