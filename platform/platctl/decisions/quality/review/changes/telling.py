"""A change in plain sentences, with its picture and a next step."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from platctl.decisions.quality.review.changes.stakes import Effect, Move
from platctl.decisions.quality.review.changes.stories import Story
from platctl.decisions.quality.review.changes.watched import Watched
from platctl.decisions.quality.review.finding import (
    ReviewFinding,
    Trace,
    amount,
    days_text,
    difference,
    in_a_hundred,
    joined,
)
from platctl.decisions.quality.review.period import Period
from platctl.errors import listing
from platctl.mentions import call
from platctl.plant.quantities import Step
from platctl.plant.text import interval_decimals

_MOST_EFFECTS = 3
_MOSTLY = 0.65
_PLACES = {
    Step.COMPOSITION: "the melt shop",
    Step.CASTING: "the caster",
    Step.HYDROGEN_REMOVAL: "the holding pits",
    Step.REHEATING: "the reheating furnace",
    Step.ROLLING_MILL: "the rolling mill",
    Step.CONTINUOUS_MILL: "the continuous mill",
    Step.COOLING_BED: "the cooling bed",
}


def finding_of(period: Period, story: Story, watched: Sequence[Watched]) -> ReviewFinding:
    move = story.lead
    own, change, days = move.watched, move.change, period.days_of(move.heats)
    grade = period.grade_name(change.grade)
    steel = period.history.counted(len(move.heats)) + f" of {grade}" * bool(grade)
    details = [_against_the_past(period, move), *_effects(move), *_failures(move.own)]
    unrecorded = _unrecorded_share(move, watched)
    if unrecorded is not None and not own.is_error:
        details.append(_cause(unrecorded))
    if story.followers:
        others = listing([_brief(period, each, move) for each in story.followers], 5)
        details.append(f"With it: {others}.")
    return ReviewFinding(
        change.kind,
        f"{_happened(period, move)} in {steel}, {days_text(*days)}.",
        [text for text in details if text],
        _next_step(move, str(days[0]), grade, unrecorded),
        move.stake,
        _trace(period, move, grade),
        own.measure.name,
        grade,
        list(dict.fromkeys(each.watched.measure.name for each in story.followers)),
        change.size,
        own.measure.unit if change.kind == "level" else None,
        len(move.heats),
        days,
        change.stretch.p_value,
        own.condition,
    )


def _happened(period: Period, move: Move) -> str:
    own, size = move.watched, move.change.size
    if own.text:
        return f"{own.label} was {own.text} {'more' if size > 0 else 'less'} often"
    if move.change.kind == "scatter":
        subject = f"What the model misses of {own.label}" if own.is_error else own.label
        return f"{subject} scattered {size:.1f} times as widely as usual"
    by = difference(size, own.measure.unit)
    if own.is_error:
        return f"{own.label} was {by} {'higher' if size > 0 else 'lower'} than its inputs predict"
    return f"{own.label} {'rose' if size > 0 else 'fell'} by {by}"


def _brief(period: Period, move: Move, lead: Move) -> str:
    is_elsewhere = move.change.grade != lead.change.grade
    where = f" in {period.grade_name(move.change.grade) or 'other steel'}" * is_elsewhere
    return _happened(period, move) + where


def _against_the_past(period: Period, move: Move) -> str:
    own, change, unit = move.watched, move.change, move.watched.measure.unit
    if own.is_error:
        return "So something has changed that the model does not take in, in the plant or the lab."
    if change.kind == "scatter":
        usual, new = (difference(change.spread * factor, unit) for factor in (1, change.size))
        return f"From heat to heat it scatters by about {new}, against {usual} before."
    now = float(period.heat_means(own.values)[move.heats].mean())
    before = now - change.size
    if own.text:
        return f"It was so in {now:.0%} of them, against {min(max(before, 0), 1):.0%} before."
    decimals = interval_decimals(min(now, before), max(now, before))
    new, usual = (f"{value:.{decimals}f}".replace("-", "−") for value in (now, before))
    means = f"Their mean is {new}{amount(0, unit)[1:]}, against {usual} before"
    if not change.spread:
        return f"{means}, when it never varied."
    return f"{means}: {abs(change.size) / change.spread:.1f} times the usual scatter between heats."


def _failures(effect: Effect | None) -> list[str]:
    if effect is None or effect.before is None or effect.after is None:
        return []
    before, after = in_a_hundred(effect.before), in_a_hundred(effect.after)
    if effect.after < 0.0005 and before == after:
        return [f"{effect.of.label} stays well inside its limits."]
    if before == after:
        return []
    if not effect.of.is_result:
        return [f"Its own limits should then be missed by {after} heats, against {before}."]
    return [f"If it lasts, {after} tests should fail on {effect.of.label}, against {before}."]


def _effects(move: Move) -> list[str]:
    if move.watched.is_result:
        return []
    if not (effects := move.effects[:_MOST_EFFECTS]):
        if move.is_model_input:
            return ["The model expects little effect on the properties."]
        return ["In the earlier heats, no property clearly followed such a change."]
    texts = []
    for by_model in dict.fromkeys(each.by_model for each in effects):
        parts = joined([_effect_text(each) for each in effects if each.by_model == by_model])
        opening = "The model expects" if by_model else "In the earlier heats, that went with"
        texts.append(f"{opening} {parts}.")
    lead = effects[0]
    if move.change.kind == "level" and (measured := lead.measured(move.heats)) is not None:
        by = difference(measured, lead.of.measure.unit)
        side = "above" if measured > 0 else "below"
        texts.append(f"The lab found {lead.of.label} {by} {side} the usual in these heats.")
    return [*texts, *_failures(lead)]


def _effect_text(effect: Effect) -> str:
    if not effect.shift:
        return f"{effect.widening - 1:.0%} more scatter in {effect.of.label}"
    measure = effect.of.measure
    by = difference(effect.shift, None if measure.unit == measure.name else measure.unit)
    return f"{effect.of.label} {by} {'higher' if effect.shift > 0 else 'lower'}"


def _unrecorded_share(move: Move, watched: Sequence[Watched]) -> float | None:
    """How much of a property's shift the model's errors share."""
    own = move.watched
    errors = next((each for each in watched if each.is_error and each.label == own.label), None)
    if not own.is_result or errors is None or move.change.kind != "level":
        return None
    gaps = errors.found.gaps[move.heats]
    return float(np.nanmean(gaps) / move.change.size) if np.isnan(gaps).mean() < 0.5 else None


def _cause(unrecorded: float) -> str:
    if unrecorded >= _MOSTLY:
        return "The model's inputs do not account for it, so look for something unrecorded."
    part = "most" if unrecorded <= 1 - _MOSTLY else "about half"
    return f"The model's inputs account for {part} of it."


def _next_step(move: Move, day: str, grade: str | None, unrecorded: float | None) -> str:
    own = move.watched
    chart = call("chart", name=own.measure.name, grade=grade)
    if not own.is_result:
        place = _PLACES.get(own.measure.step, "those who set it")
        follow = "" if own.text else f" Follow it with {chart}."
        return f"Ask {place} what changed around {day}, and check the measurement itself.{follow}"
    if unrecorded is not None and unrecorded < _MOSTLY and not own.is_error:
        return f"See which parameters moved it with {call('explain', since=day, grade=grade)}."
    return (
        f"Have the lab test a kept specimen from before {day}, to tell the test from the steel."
        f" Then ask what changed in the plant, and follow it with {chart}."
    )


def _trace(period: Period, move: Move, grade: str | None) -> Trace:
    """In its own figures for one kind of steel, and else as gaps, which compare across grades."""
    own, stretch, found = move.watched, move.change.stretch, move.watched.found
    among = ~np.isnan(found.gaps) & (grade is None or period.grades == move.change.grade)
    shown = np.flatnonzero(among)[-(int(among[period.first :].sum()) * 2 + 120) :]
    usual = period.heat_means(found.usual)[shown]
    is_alike = np.ptp(usual) <= 0.2 * move.change.spread and not own.is_error
    origin = float(usual.mean()) * is_alike
    label = f"{own.label} is {own.text}" if own.text else own.label
    label += "" if is_alike else " less its prediction" if own.is_error else " less its usual"
    values = period.heat_means(own.values) if is_alike else found.gaps
    points = period.heats[shown].with_columns(
        value=values[shown], marked=pl.Series(np.isin(shown, stretch.heats))
    )
    before = origin + float(stretch.weights @ found.gaps[stretch.past])
    level = before + move.change.size if move.change.kind == "level" else None
    unit = None if own.text else own.measure.unit
    return Trace(label, unit, points, period.since, (before, move.change.spread), level)
