"""What speaks against signing a proposal as it stands, and what it leaves open."""

from collections.abc import Iterator

import numpy as np

from platctl.decisions.optimization.freedom import Held
from platctl.decisions.practice.proposals.sheet.evidence import established, near_heats
from platctl.decisions.practice.proposals.sheet.grounds import Grounds
from platctl.decisions.practice.proposals.sheet.terms import with_unit
from platctl.decisions.quality.review.finding import joined
from platctl.plant.text import significant

_USUAL = 0.05, 0.95
_NEWEST, _CLEAR = 20, 3  # heats, and standard errors
_TIGHTER = 0.7  # of the steel's own scatter
_AGAIN = "Search again before you sign."


def objections(grounds: Grounds) -> Iterator[str]:
    """What has happened since the search, so that its figures may no longer hold."""
    proposal, now, then = grounds.proposal, grounds.adviser.specs, grounds.specs_then
    for text in grounds.refutations:
        yield f"Do not sign. {text} Search again."
    if grounds.adviser.withdrawals:
        yield f"Some of the records behind these figures have since been withdrawn. {_AGAIN}"
    if now.of(proposal.grade) != then.of(proposal.grade):
        yield f"The limits of {proposal.grade} have changed since the search. {_AGAIN}"
    moved = proposal.moves["parameter"]
    if repriced := [name for name in moved if now.prices.get(name) != then.prices.get(name)]:
        yield f"The price of {joined(repriced)} has changed since the search. {_AGAIN}"
    if any(each.adoption.run_id == proposal.run_id for each in grounds.adopted):
        return  # it is signed, and the newest heats should follow it
    if grounds.is_replaced:
        yield f"The predictions for this steel have been renewed since the search. {_AGAIN}"
    if others := list(_moved_already(grounds)):
        yield (
            f"The newest {grounds.steel.history.counted(_NEWEST)} have {joined(others)}, so the"
            " change and its saving are not counted from today's practice. Train on the newest"
            " records, and search again."
        )


def _moved_already(grounds: Grounds) -> Iterator[str]:
    heats = grounds.steel.heats
    dated = (heats["time"].is_not_null() & ~heats["in_trial"]).to_numpy()
    moves = grounds.proposal.moves["parameter", "start_value", "value"].rows()
    for (name, start, aim), values in zip(moves, grounds.made[dated].T, strict=True):
        newest = values[~np.isnan(values)][-_NEWEST:]
        if len(newest) == _NEWEST and not grounds.proposal.single_start:
            median = float(np.median(newest))
            error = newest.std() * np.sqrt(np.pi / 2 / _NEWEST)
            if abs(median - start) > max(abs(aim - start) / 2, _CLEAR * error):
                yield f"{name} near {with_unit(median, grounds.unit_of(name), 3)}"


def unknown_lines(grounds: Grounds) -> Iterator[str]:
    yield from _on_effects(grounds)
    yield from _on_experience(grounds)
    yield from _on_scope(grounds)


def _on_effects(grounds: Grounds) -> Iterator[str]:
    proposal, adviser = grounds.proposal, grounds.adviser
    moved = sorted(proposal.moves["parameter"], key=grounds.position)
    if untried := grounds.untried:
        yield (
            f"The records show what went together with {joined(untried)}, which need not be cause"
            " and effect. Operators may have reacted to something unrecorded."
        )
    if unproven := [name for name in moved if not established(grounds, name)]:
        yield f"The effect of {joined(unproven)} on the results is not established."
    if blind := [name for name in proposal.limits if name in adviser.blind]:
        yield f"{joined(blind)} cannot be predicted from the records, so that risk is unsure."
    edges = adviser.forecaster.past.table.edges
    if cut := {e.property: None for e in edges if e.grade in (None, proposal.grade)}:
        yield f"Failed tests of {joined([*cut])} seem not to be recorded, so the risk is unsure."


def _on_experience(grounds: Grounds) -> Iterator[str]:
    proposal, unusual, tight = grounds.proposal, [], []
    for row, values in zip(proposal.moves.to_dicts(), grounds.made.T, strict=True):
        if not len(known := values[~np.isnan(values)]):
            continue
        name, unit = row["parameter"], grounds.unit_of(row["parameter"])
        low, high = np.quantile(known, _USUAL, method="nearest")
        if not low <= row["value"] <= high:
            unusual.append(f"{name} ({significant(low)} to {with_unit(high, unit, 4)})")
        if row["scatter"] is not None and row["scatter"] < _TIGHTER * known.std():
            tight.append(
                f"{name} by {with_unit(row['scatter'], unit, 2)} (on record:"
                f" {significant(float(known.std()), 2)})"
            )
    if unusual:
        yield f"The new aim lies outside the range that nine heats in ten had of {joined(unusual)}."
    if len(proposal.moves) and not near_heats(grounds).any():
        yield "No tested heat of this steel was made near all the new aims together."
    if proposal.extrapolation:
        yield "This steel is unlike any on record, so the chance is less sure than it reads."
    if tight:
        yield (
            f"The risk assumes one aim for all this steel, and less scatter than it has shown:"
            f" {joined(tight)}. If it is made to several recipes, this is for one of them."
        )


def _on_scope(grounds: Grounds) -> Iterator[str]:
    proposal, adviser = grounds.proposal, grounds.adviser
    if start := proposal.single_start:
        yield f"The figures are for steel that is otherwise just like {start}, and for no other."
    bought = proposal.moves.filter(proposal.moves["held"].ne_missing(Held.RESIDUAL))
    free = bought.filter(bought["price"].is_null())["parameter"].to_list()
    if free and proposal.saving is not None:
        yield f"There is no price for {joined(free)}, so that change counts as free."
    specified = adviser.specs.of(proposal.grade).properties_in(proposal.model.tested_in)
    if lacking := [name for name in specified if name not in adviser.properties]:
        yield f"The risk leaves out the limits on {joined(lacking)}."
    if others := len(np.unique(grounds.steel.others.heats)):
        yield (
            f"It is only for {proposal.steel}. Keep the old aims for the rest of this grade"
            f" ({grounds.steel.history.counted(others)} on record)."
        )
    yield f"Nothing here says what the change does to anything but {joined(adviser.properties)}."
