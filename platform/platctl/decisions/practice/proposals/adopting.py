"""Recording that a proposal became the practice, or stopped being it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from platctl.decisions.author import author_of
from platctl.decisions.practice.proposals.in_practice import InPractice, in_practice, practice_of
from platctl.decisions.practice.proposals.refutations import refutations
from platctl.decisions.practice.proposals.stored_proposal import read_proposal
from platctl.errors import invalid, listing
from platctl.notebook import as_html
from platctl.progress import Progress
from platctl.store.analyses.proposals import Adoption, add_adoption, read_adoptions
from platctl.store.connection import Store

_FURTHEST_AHEAD = timedelta(days=366)
_KEPT = "period", "rank", "since", "until", "tonnage"


@dataclass(frozen=True, eq=False)
class Adopted:
    """The new `record`, what it means in a sentence, and what else the user must know."""

    record: Adoption
    text: str
    notes: list[str]
    warnings: list[str]

    def _repr_html_(self) -> str:
        return as_html(None, [self.text, *self.warnings, *self.notes])


def adopt(
    store: Store, run_id: int, stated: dict[str, Any], author: str | None, progress: Progress
) -> Adopted:
    """`stated` has the `rank`, `since`, `tonnage` and `reason`, each None if it is not given."""
    stated = {name: value for name, value in stated.items() if value is not None}
    _check_day(stated.get("since"), "since")
    with store.writing(progress) as connection:
        earlier = [each for each in read_adoptions(connection) if each.run_id == run_id]
        newest = max(earlier, key=lambda each: each.period, default=None)
        corrected = newest if newest and _corrects(stated, newest) else None
        facts: dict[str, Any] = {"rank": 1, "since": date.today()}
        facts["period"] = newest.period + 1 if newest else 1
        facts |= _kept(corrected) if corrected else {"tonnage": newest and newest.tonnage}
        facts |= stated | {"author": author_of(author)}
        proposal = read_proposal(connection, run_id, facts["rank"])
        if proposal.moves.is_empty():
            cause = f"{proposal.name.capitalize()} changes nothing, so it cannot be adopted."
            raise invalid(cause, "Choose another `rank=`.", "rank")
        record = add_adoption(connection, run_id, **facts)
        notes = list(_on_others(record, in_practice(connection)))
        warnings = refutations(connection, proposal)
    if corrected:
        was = f"proposal {corrected.rank} {_days(corrected)}"
        notes.insert(0, f"This corrects the earlier record, which was for {was}.")
    aims = listing(f"{name} {aim:g}" for name, aim in proposal.moves["parameter", "value"].rows())
    text = f"{record.author} adopted {proposal.name} for {proposal.steel} {_days(record)}: {aims}."
    return Adopted(record, text, notes, warnings)


def _corrects(stated: dict[str, Any], newest: Adoption) -> bool:
    """Else a new period begins: after an end, or with another rank from a later day."""
    is_other_rank = stated.get("rank", newest.rank) != newest.rank
    if newest.is_withdrawn or (newest.until and stated.get("since", date.today()) > newest.until):
        return False
    return not (is_other_rank and stated.get("since", newest.since) > newest.since)


def end(
    store: Store,
    run_id: int,
    rank: int | None,
    until: date,
    author: str | None,
    reason: str | None,
    progress: Progress,
) -> Adopted:
    _check_day(until, "until")
    with store.writing(progress) as connection:
        own = practice_of(connection, run_id, rank)
        facts = {"until": until, "author": author_of(author), "reason": reason}
        record = add_adoption(connection, run_id, **_kept(own.adoption) | facts)
    text = f"{record.author} ended {own.proposal.name}. It held {_days(record)}."
    if record.is_withdrawn:
        text = (
            f"{record.author} withdrew {own.proposal.name}, which was to hold from {record.since}."
        )
    return Adopted(record, text, [], [])


def _kept(record: Adoption) -> dict[str, Any]:
    return {name: getattr(record, name) for name in _KEPT}


def _days(record: Adoption) -> str:
    return f"from {record.since}" + f" to {record.until}" * bool(record.until)


def _check_day(day: date | None, argument: str) -> None:
    if day and day > date.today() + _FURTHEST_AHEAD:
        cause = f"`{argument}=` {day} is more than a year ahead."
        raise invalid(cause, "Check the year.", argument)


def _on_others(record: Adoption, adopted: list[InPractice]) -> Iterator[str]:
    for each in adopted:
        is_own, later = each.adoption.id == record.id, each.successor
        if later and (is_own or (later.run_id, later.rank) == (record.run_id, record.rank)):
            fate = f"holds only until {each.last_day}"
            if not each.is_in_force(date.min, date.max):
                fate = "never comes into force"
            yield (
                f"{each.proposal.name.capitalize()} {fate}, since {later.name} then sets some of"
                " the same parameters."
            )
        for other, theirs in each.beside if is_own else ():
            if (other.until or date.max) >= record.since:
                yield (
                    f"{theirs.name.capitalize()} holds for this steel too. Unless each search"
                    " allowed for the other's aims, search again with the parameters of both."
                )
