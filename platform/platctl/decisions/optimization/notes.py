"""What to tell the user beside the proposals: what stays and why, and what needs a trial."""

from collections import defaultdict

import numpy as np

from platctl.analysis.forecast.predictions import Forecast, marked_names
from platctl.decisions.cautions import cautions
from platctl.decisions.optimization.freedom import Freedom, Held
from platctl.decisions.optimization.start import Start
from platctl.decisions.optimization.varied import ranges_text
from platctl.errors import listing
from platctl.numerics.arrays import Floats
from platctl.plant.specs import Limit

_USUAL = (0.05, 0.95)


def practice_notes(start: Start, freedom: Freedom) -> list[str]:
    """They also explain a refusal."""
    practice, words, notes = freedom.aims.practice, freedom.aims.forecaster.words, []
    free = freedom.region.free
    if not start.values.width and len(practice.x) < practice.among:
        ends = np.quantile(practice.x[:, practice.varied], _USUAL, axis=0, method="nearest").T
        usual = (
            f"{freedom.varied[at].name} {ranges_text([Limit(*ends[at])])}"
            for at in np.flatnonzero(free | ~free.any()).tolist()
        )
        notes.append(
            f"{start.grade} is made to several recipes. This is for the commonest, with"
            f" {len(practice.x)} of {practice.among} training {words.heat}s, mostly at"
            f" {'; '.join(usual)}. For another, start from one of its {words.steel}s."
        )
    if unknown := [
        freedom.varied[at].name for at in np.flatnonzero(practice.unknown & free).tolist()
    ]:
        notes.append(
            f"The records show no {words.steel}s that were made to one aim of {listing(unknown)},"
            " so it is taken to land exactly. State its real `scatter=`."
        )
    return notes + _held_note(freedom)


def _held_note(freedom: Freedom) -> list[str]:
    """One note for all, with a sentence for each reason."""
    groups = defaultdict[tuple[bool, str], list[str]](list)
    for at, why in enumerate(freedom.held):
        if why:
            stays = freedom.region.low[at] == freedom.region.high[at] == freedom.aims.start[at]
            groups[stays, held_reason(freedom, at, why)].append(freedom.varied[at].name)
    sentences = []
    for (stays, reason), names in groups.items():
        fate = "stays" if stays else "moves only as it must, and saves nothing"
        subject = names[0] if len(names) == 1 else f"Each of {listing(names, len(names))}"
        sentences.append(f"{subject} {fate}: {reason}")
    return [" ".join(sentences)] * bool(sentences)


def held_reason(freedom: Freedom, at: int, why: Held) -> str:
    aims, position = freedom.aims, freedom.varied[at].position
    if why == Held.RESIDUAL:
        return "it is a residual, which nobody adds to this steel."
    if why == Held.REFUTED:
        return f"{_refutation(freedom, at)}, so the model cannot tell what moving it does."
    if why == Held.NO_ROOM:
        return (
            f"with a scatter of {aims.practice.scatter[at]:.2g}, no other aim in its range lands"
            " inside the data and the grade's limits. If it lands closer, state `scatter=`."
        )
    moving = [v.name for v, held in zip(freedom.varied, freedom.held, strict=True) if not held]
    partners = freedom.evidence.in_the_way(position, moving)
    concerned = np.flatnonzero(freedom.concerned).tolist()
    if rivals := sorted(frozenset().union(*(partners[at] for at in concerned))):
        names = ["the grade" if name == "grade" else name for name in rivals]
        return f"the records cannot tell its effect from that of {listing(names)}. A trial could."
    names = [aims.forecaster.model.properties[at].name for at in concerned]
    return f"its effect on {listing(names)} is not established. A trial could show one."


def _refutation(freedom: Freedom, at: int) -> str:
    each = freedom.varied[at]
    trials = {found.trial for found in freedom.evidence.refuting(each.position, freedom.concerned)}
    return f"trial {listing(sorted(trials))} refuted the model's effect of {each.name}"


def _was_tried(freedom: Freedom, at: int, aim: float) -> bool:
    """Whether a trial on this grade confirmed the effect, and its heats reached this aim."""
    aims, position = freedom.aims, freedom.varied[at].position
    scatter = aims.practice.scatter[at]
    return not freedom.held[at] and any(
        each.grade == aims.grade and each.low - scatter <= aim <= each.high + scatter
        for each in freedom.evidence.trials_of(position, freedom.concerned)
    )


def trial_reasons(freedom: Freedom, setting: Floats) -> dict[str, str]:
    """The moves that neither the plant's own experience nor a trial covers, by parameter."""
    aims, reasons = freedom.aims, {}
    made = aims.forecaster.past.table.x[aims.practice.rows][:, aims.varied]
    low, high = np.quantile(made, _USUAL, axis=0, method="nearest")
    for at in np.flatnonzero(setting != aims.start).tolist():
        name, position = freedom.varied[at].name, freedom.varied[at].position
        shared = [freedom.evidence.partners[position][p] for p in np.flatnonzero(freedom.concerned)]
        if _was_tried(freedom, at, setting[at]):
            continue
        if freedom.held[at] == Held.REFUTED:
            reasons[name] = _refutation(freedom, at)
        elif freedom.held[at] == Held.NOT_ESTABLISHED:
            reasons[name] = f"the effect of {name} is not established"
        elif not low[at] <= setting[at] <= high[at]:
            usual = ranges_text([Limit(low[at], high[at])])
            reasons[name] = f"{name} {setting[at]:g} lies outside this steel's usual {usual}"
        elif partners := sorted(frozenset().union(*shared)):
            reasons[name] = f"the effect of {name} may be that of {listing(partners)}"
    return reasons


def proposal_notes(
    start: Start, freedom: Freedom, settings: Floats, forecast: Forecast, *, by_cost: bool
) -> list[str]:
    adviser, steel = start.adviser, start.adviser.forecaster.words.steel
    notes, names = cautions(adviser, start.limits.take([0]), forecast.take([0])), []
    cut = []
    for at, each in enumerate(freedom.varied):
        names.append(each.name)
        allowed = Limit(freedom.region.low[at], freedom.region.high[at])
        asked = Limit(each.ranges[0].low, each.ranges[-1].high).over(allowed)
        if not freedom.held[at] and (asked.low < allowed.low or asked.high > allowed.high):
            cut.append(f"{each.typed} is cut to {allowed.text(each.name)}")
    if cut:
        notes.append(
            f"{' and '.join(cut)}, so that the {steel}s land inside the training range and the"
            " grade's limits."
        )
    movable = [v for v, free in zip(freedom.varied, freedom.region.free, strict=True) if free]
    if by_cost and (free := [each.name for each in movable if each.price is None]):
        notes.append(
            f"There is no price for {listing(free)}, so it counts as free. Give one with `costs=`."
            if len(free) < len(movable)
            else "Nothing that may move has a price, so the best proposal is the smallest change."
        )
    fixed = start.values.drop(*names, strict=False)
    if faults := start.limits.off_spec(fixed).drop_nulls().to_list():
        notes.append(f"The {steel} stays outside its grade's composition: {faults[0]}.")
    inputs = adviser.forecaster.model.inputs
    if causes := marked_names(inputs, forecast.causes.max(axis=0, keepdims=True))[0]:
        notes.append(
            f"Whatever is varied, some billet is unlike the training {steel}s in {causes}. Its"
            " chance is less sure than it reads."
        )
    moved = (settings != freedom.aims.start).any(axis=1)
    if not moved[0]:
        notes.append("The best proposal is to change nothing.")
    moves = np.argwhere(settings != freedom.aims.start).tolist()
    if moves and all(_was_tried(freedom, at, settings[row, at]) for row, at in moves):
        tried = (
            freedom.evidence.trials_of(freedom.varied[at].position, freedom.concerned)
            for _, at in moves
        )
        trials = sorted({each.trial for own in tried for each in own})
        notes.append(f"Trial {listing(trials)} confirmed an effect of each of these moves.")
    elif moves:
        reasons = "; ".join(trial_reasons(freedom, settings[0]).values())
        notes.append(
            f"The best proposal needs a trial first: {reasons}. "
            * bool(reasons)
            + "These figures show what went together in the records, which need not be cause and"
            " effect: operators may have reacted to something unrecorded. Only a trial on"
            f" {steel}s chosen at random can tell."
        )
    return notes
