"""What became of a trial's plan: the steps as made, and what else moved with them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from platctl.analysis.practice.trials import landing
from platctl.analysis.practice.trials.effects import estimate
from platctl.decisions.practice.trials.followers import Followers
from platctl.decisions.practice.trials.stored_trial import PlantTrial
from platctl.decisions.practice.trials.trial_heats import TrialHeats
from platctl.numerics.arrays import Floats
from platctl.registry.predictor import Predictor
from platctl.registry.trial_steel import TrialSteel

# The chance of naming one that did not follow the plan, among the partners and among the rest.
_PARTNERS_RISK, _OTHERS_RISK = 0.05, 0.01
_MATERIAL = 0.25  # of an effect


@dataclass(frozen=True, eq=False)
class Move:
    """What became of one varied parameter's plan.

    Attributes:
        own: Its change, and those of the numbers that are worked out from it.
        along: The changes of other inputs, and of those numbers beyond their formulas.
    """

    varied: dict[str, Any]
    landed: Floats
    reached: float | None
    followed: bool
    own: dict[str, float]
    along: dict[str, float]

    @property
    def name(self) -> str:
        return str(self.varied["parameter"])

    @property
    def changes(self) -> dict[str, float]:
        return {n: self.own.get(n, 0) + self.along.get(n, 0) for n in self.own | self.along}

    def parts(self, predictor: Predictor, steel: TrialSteel) -> dict[str, dict[str, float]]:
        """For each that moved along, by property: the part that the model gives to it."""
        return {n: steel.effects(predictor, self.name, {n: d}) for n, d in self.along.items()}

    def carriers(
        self, parts: Mapping[str, float], spreads: Mapping[str, float], size: float
    ) -> list[str]:
        """Those that moved along and may carry a material part of an effect of this `size`.

        The model's part for a partner is a guess, so a partner also goes by how far it moved
        beside the parameter, each in units of its own spread.
        """
        found = {name for name, part in parts.items() if abs(part) > _MATERIAL * size}
        if not found and abs(sum(parts.values())) > _MATERIAL * size:
            found = set(parts)
        step = abs(self.own[self.name]) / (spreads.get(self.name) or np.inf)
        for name in _partners(self.varied) & self.along.keys():
            if abs(self.along[name]) > _MATERIAL * step * spreads.get(name, 0):
                found.add(name)
        return sorted(found)


def moves_of(
    trial: PlantTrial, heats: TrialHeats, design: Floats, predictor: Predictor, followers: Followers
) -> list[Move]:
    names = trial.varied["parameter"].to_list()
    formulas = [followers.by_formula(name, names) for name in names]
    alongs = _moved_along(trial, heats, design, predictor, formulas)
    moves = []
    for at, (row, along) in enumerate(zip(trial.varied.to_dicts(), alongs, strict=True)):
        landed, step = heats.parameter(row["parameter"]), row["high_level"] - row["low_level"]
        share, followed = landing.reached(design, landed, at, step)
        made = step * (1 if share is None else share)
        own = {n: made * slope for n, slope in followers.slopes(row["parameter"], names).items()}
        for name, slope in formulas[at].items():
            if (found := estimate(design, heats.parameter(name))) is None:
                continue
            own[name] = change = float(found.effect[at])
            # Something else is behind a change beyond the formula's, but not behind a lesser one.
            if along.pop(name, None) is not None:
                own[name] = min(max(change, min(0, made * slope)), max(0, made * slope))
                along |= {name: change - own[name]} if change != own[name] else {}
        moves.append(Move(row, landed, share, followed, own, along))
    return moves


def _moved_along(
    trial: PlantTrial,
    heats: TrialHeats,
    design: Floats,
    predictor: Predictor,
    formulas: list[dict[str, float]],
) -> list[dict[str, float]]:
    """A follower is judged on what its varied sources leave unexplained."""
    names = trial.varied["parameter"].to_list()
    partners = {name for row in trial.varied.to_dicts() for name in _partners(row)} - {*names}
    others = {variable.name for variable in predictor.model.inputs} - {*names} - partners

    def unexplained(name: str) -> Floats:
        sources = ((n, own[name]) for n, own in zip(names, formulas, strict=True) if name in own)
        return heats.parameter(name) - sum(slope * heats.parameter(n) for n, slope in sources)

    beside = (
        landing.moved_along(design, {name: unexplained(name) for name in sorted(group)}, risk)
        for group, risk in ((partners, _PARTNERS_RISK), (others, _OTHERS_RISK))
    )
    return [first | second for first, second in zip(*beside, strict=True)]


def _partners(varied: Mapping[str, Any]) -> set[str]:
    return set(varied["partners"].split(", ") if varied["partners"] else ())
