"""What a reader must know of the heats behind a check."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

import numpy as np
import polars as pl

from platctl.decisions.practice.proposals.check.aims import AimsKept
from platctl.decisions.practice.proposals.money import money
from platctl.decisions.quality.history.limits import verdicts_of
from platctl.decisions.quality.history.notes import notes_on
from platctl.errors import listing
from platctl.plant.text import significant

_OFTEN = 0.2  # of the tests


def check_notes(kept: AimsKept, last: date | None) -> list[str]:
    steel, practice = kept.steel, kept.practice
    notes = list(_on_other_adoptions(kept, last))
    if undated := steel.heats["time"].null_count():
        notes.append(f"Left out, for lack of a time: {steel.history.counted(undated)}.")
    is_since = pl.col("time").dt.date().is_between(practice.adoption.since, last or date.max)
    if tried := len(steel.heats.filter("in_trial", is_since)):
        notes.append(f"Left out, since a trial set their aims: {steel.history.counted(tried)}.")
    if not kept.sides.later.any():
        return notes
    later = steel.history.where(kept.sides.later[steel.places])
    moved = [steel.parameters[name] for name in kept.moves["parameter"] if name in steel.parameters]
    if start := practice.proposal.single_start:
        notes.append(
            f"The promise was for steel like {start}, and against its values. What came is"
            " measured on all heats of this steel, so the two need not agree."
        )
    notes += [*_on_earlier_heats(kept), *_on_money(kept), *_on_tests(kept)]
    for measure in moved:
        if outside := later.samples.filter(verdicts_of(later, measure).failed).n_unique(
            "heat_group"
        ):
            notes.append(
                f"{measure.name} lies outside the grade's limits in {later.counted(outside)}. The"
                " pass rate counts only the lab's tests."
            )
    retests = later.retests.join(later.samples, "heat_group", "semi")
    return notes + notes_on(replace(later, retests=retests), [*moved, *steel.limits])


def _on_other_adoptions(kept: AimsKept, last: date | None) -> Iterator[str]:
    practice = kept.practice
    if practice.successor and last == practice.last_day:
        yield f"It held until {last}. Then {practice.successor.name} took over."
    for other, theirs in practice.beside:
        if practice.adoption.since <= other.since <= (last or date.max):
            yield (
                f"From {other.since}, {theirs.name} changed this steel too, and the promised pass"
                " rate did not allow for that."
            )


def _on_earlier_heats(kept: AimsKept) -> Iterator[str]:
    steel, earlier = kept.steel, kept.sides.earlier
    if not any(each.earlier for each in kept.shifts):
        yield (
            "Too few heats were made just before, so the change is measured from the values that"
            " the search started from."
        )
        return
    first = steel.heats["time"].dt.date()[int(np.argmax(earlier))]
    yield f"“Before” stands for the {steel.history.counted(int(earlier.sum()))} from {first} on."
    if kept.moved_early and not kept.practice.proposal.single_start:
        names = listing(kept.moved_early)
        yield (
            f"Those already lay near the new aim of {names},"
            " so that part of the saving came earlier, and is not counted. If the change began"
            " before the recorded day, adopt it again with the true one."
        )


def _on_money(kept: AimsKept) -> Iterator[str]:
    for figure, price in kept.charged:
        before, now = figure.before or 0, figure.came.value
        yield (
            f"{figure.name} went from {significant(before)} to {significant(now)}, though the"
            f" proposal left it alone."
            + f" That costs {money((now - before) * price)} a tonne, which is taken off the saving."
            * bool(kept.prices)
        )
    if not kept.saving:
        yield "Nothing that moves has a price, so there is no saving to measure."
        return
    if lacking := int(kept.sides.later.sum()) - kept.saving.came.heats:
        heats = kept.steel.history.counted(lacking)
        yield f"The saving leaves out {heats} for which a priced value is not recorded."
    stored = kept.steel.history.specs.prices
    today = {name: stored.get(name, price) for name, price in kept.prices.items()}
    if today != kept.prices and kept.saving.came.heats:
        yield (
            "The saving is counted at the proposal's prices. At today's stored ones it is"
            f" {money(kept.saving_at(today).value)} a tonne."
        )


def _on_tests(kept: AimsKept) -> Iterator[str]:
    steel = kept.steel
    tested = steel.tests.judged & kept.sides.later[steel.places]
    rare = [
        measure.name
        for measure, own in steel.tests_of.items()
        if (tested & ~own.judged).sum() > _OFTEN * tested.sum()
    ]
    if rare:
        yield (
            f"Many tests have no result for {listing(rare)}, and are judged by their other results."
            " So the pass rate for all limits together reads too high."
        )
