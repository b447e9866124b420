"""Which of the varied parameters may move and how far, and why the others stay."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

import numpy as np
import polars as pl

from platctl.analysis.forecast.predictions import model_inputs
from platctl.analysis.optimization.aims import Aims, Credit
from platctl.analysis.optimization.levers import Evidence, is_residual
from platctl.analysis.optimization.practice import practice_of
from platctl.analysis.optimization.proposals import InfeasibleError
from platctl.analysis.optimization.region import Region, inside_limit, landing_range
from platctl.analysis.optimization.survivors import with_failed_heats
from platctl.datasets.table import subset
from platctl.decisions.adviser import Adviser
from platctl.decisions.influence.rankings import influence_run, stored_ranking
from platctl.decisions.optimization.rules import Rules
from platctl.decisions.optimization.start import Start
from platctl.decisions.optimization.varied import Varied, ranges_text
from platctl.numerics.arrays import Floats, Mask
from platctl.plant.specs import Limit
from platctl.progress import Progress
from platctl.store.analyses.plant_trials import verdicts_in_force
from platctl.store.connection import Connection


class Held(StrEnum):
    """Why a parameter is not moved for a gain."""

    RESIDUAL = "residual"
    NOT_ESTABLISHED = "not_established"
    NO_ROOM = "no_room"
    REFUTED = "refuted"


@dataclass(frozen=True)
class Freedom:
    varied: Sequence[Varied]
    aims: Aims
    region: Region
    ranges: list[list[Limit]]
    held: list[Held | None]
    evidence: Evidence
    concerned: Mask  # (properties,): those with a limit, and the goals

    @property
    def prices(self) -> Floats:
        return np.array([each.price or 0.0 for each in self.varied])

    @property
    def counted(self) -> Mask:
        """(varied,): those on which a saving may rest."""
        return np.array([why in (None, Held.NO_ROOM) for why in self.held])

    def among_all_grades(self) -> Self:
        """With aims that may lie near the heats of any grade."""
        matters = self.evidence.matters(self.concerned)
        return replace(self, region=Region(self.aims, self.ranges, matters, self.region.rules))

    def table(self) -> pl.DataFrame:
        inputs, practice = self.aims.forecaster.model.inputs, self.aims.practice
        return pl.DataFrame(
            {
                "parameter": [each.name for each in self.varied],
                "unit": pl.Series([inputs[at].unit for at in practice.varied], dtype=pl.String),
                "start_value": self.aims.start,
                "scatter": practice.scatter,
                "low": self.region.low,
                "high": self.region.high,
                "price": pl.Series([each.price for each in self.varied], dtype=pl.Float64),
                "held": pl.Series([why and why.value for why in self.held], dtype=pl.String),
            }
        )


def evidence_for(connection: Connection, adviser: Adviser, progress: Progress) -> Evidence:
    """The verdicts of the model's swings, and over them those of plant trials. The swings of an
    older method are judged anew."""
    model, past = adviser.model, adviser.forecaster.past
    learned = subset(past.table, (past.keys["split"] == "training").to_numpy())
    tried = verdicts_in_force(connection, model.record.id)
    if len(set(model.predictor.model.member_heats)) == 1:
        return Evidence.from_lines(learned).with_trials(learned, tried)
    ranked = stored_ranking(connection, model, "swing")
    if ranked.is_empty() or model.record.is_of_older_method:
        ranked = influence_run(connection, model, "swing", {}, progress).frames["influence"]
    recorded = Evidence.from_verdicts(learned, ranked).with_tails(model.predictor.model.tails)
    return recorded.with_trials(learned, tried)


def freedom_of(
    start: Start,
    varied: Sequence[Varied],
    rules: Rules,
    evidence: Evidence,
    ideals: Floats,
    progress: Progress,
) -> Freedom:
    """`ideals` is 0 for a property that neither has a limit nor is a goal."""
    forecaster, concerned = start.adviser.forecaster, ideals != 0
    x = model_inputs(forecaster.model.inputs, start.values, len(start.keys))
    columns, matters = np.array([each.position for each in varied]), evidence.matters(concerned)
    practice = practice_of(forecaster.past, start.grade, x[0], columns, matters, start.within)
    practice = with_failed_heats(practice, forecaster)
    stated = {at: each.scatter for at, each in enumerate(varied) if each.scatter is not None}
    aims = Aims(
        forecaster,
        x,
        start.grade,
        practice.with_scatter(stated),
        progress,
        made=start.made,
        standing=start.standing,
    )

    composition = start.limits.on_composition()
    limits = [composition.get(each.name, Limit()) for each in varied]
    levels = np.maximum(np.median(practice.x[:, columns], axis=0), aims.start * start.made)
    residual = [
        limit.low <= 0 and is_residual(forecaster.model.inputs[column], level, scatter)
        for limit, column, level, scatter in zip(
            limits, columns, levels, practice.own_scatter, strict=True
        )
    ]
    # The model cannot foresee the harm of such a move either, so no other gain may justify it.
    refuted = [bool(evidence.refuting(column, concerned)) for column in columns]
    moving = [each.name for at, each in enumerate(varied) if not (residual[at] or refuted[at])]
    established = np.array([evidence.established(column, moving) for column in columns])
    aims.credit = Credit(established, ideals)

    kept = rules.for_scenarios(start, aims)
    broken = [rule.constraint for rule in kept if rule.room(aims, aims.start[None])[0] < 0]
    ranges, held = [], list[Held | None]()
    for at, (each, limit) in enumerate(zip(varied, limits, strict=True)):
        today = Limit(float(aims.start[at]), float(aims.start[at]))
        why = None if established[at, concerned].any() else Held.NOT_ESTABLISHED
        why = Held.REFUTED if refuted[at] else Held.RESIDUAL if residual[at] else why
        room = _inside(each.ranges, landing_range(aims, at, limit))
        may_stay = bool(_inside(each.ranges, today & limit))
        needed = why != Held.RESIDUAL and any(each.name in c.names for c in broken)
        if not (room or may_stay):
            raise _no_value(start, aims, at, each, limit)
        if may_stay and (not room or (why and not needed)):
            room, why = [today], why or Held.NO_ROOM
            aims.kept[at] |= not start.made and each.scatter is None  # as typical as the rest
        elif may_stay and (start.is_steel or _inside([today], inside_limit(aims, at, limit))):
            room = [*room, today]
        ranges.append(room)
        held.append(why)
    region = Region(aims, ranges, matters, kept, start.grade)
    return Freedom(varied, aims, region, ranges, held, evidence, concerned)


def _inside(ranges: Sequence[Limit], limit: Limit) -> list[Limit]:
    return [both for each in ranges if (both := each & limit).low <= both.high]


def _no_value(start: Start, aims: Aims, at: int, each: Varied, limit: Limit) -> InfeasibleError:
    variable, steel = aims.forecaster.model.inputs[each.position], aims.forecaster.words.steel
    seen, room = Limit(variable.low, variable.high), landing_range(aims, at, limit)
    allows = f", and {start.grade} allows {limit.text(each.name)}" * (limit != Limit())
    fits = "no aim keeps clear of those ends"
    if room.low <= room.high:
        rounded = Limit(float(f"{room.low:.4g}"), float(f"{room.high:.4g}"))
        fits = f"aims of {ranges_text([rounded])} keep clear of those ends"
    return InfeasibleError(
        f"{each.typed} leaves no value: the training {steel}s have {seen.text(each.name)}{allows}."
        f" With a scatter of {aims.practice.scatter[at]:.2g}, {fits}.",
        "Give a range inside that, or state a smaller `scatter=`.",
        argument="vary",
    )
