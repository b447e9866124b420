"""Recording that a proposal became the practice, or stopped being it."""

from dataclasses import dataclass
from datetime import date, timedelta

from platctl.decisions.author import author_of
from platctl.decisions.practice.proposals.stored_proposal import StoredProposal, read_proposal
from platctl.errors import Code, PlatctlError, invalid, listing
from platctl.mentions import call
from platctl.notebook import as_html
from platctl.progress import Progress
from platctl.store.analyses.proposals import Adoption, add_adoption, read_adoptions
from platctl.store.connection import Connection, Store

_FURTHEST_AHEAD = timedelta(days=366)


@dataclass(frozen=True, eq=False)
class Adopted:
    """The new `record`, what it means in a sentence, and what else the user must know."""

    record: Adoption
    text: str
    notes: list[str]

    def _repr_html_(self) -> str:
        return as_html(None, [self.text, *self.notes])


@dataclass(frozen=True, eq=False)
class InPractice:
    """An adoption among the others for its steel.

    Attributes:
        first_earlier_day: Before it, other aims of the same parameters were in force.
        last_day: When it was ended, or its `successor` took over.
        beside: Those that move only other parameters.
    """

    adoption: Adoption
    proposal: StoredProposal
    first_earlier_day: date | None
    last_day: date | None
    successor: StoredProposal | None
    beside: list[tuple[Adoption, StoredProposal]]

    def is_in_force(self, first: date, last: date) -> bool:
        """On any of these days."""
        return max(first, self.adoption.since) <= min(last, self.last_day or date.max)


def in_practice(connection: Connection) -> list[InPractice]:
    """All that were not withdrawn, oldest first."""
    records = (each for each in read_adoptions(connection) if not each.is_withdrawn)
    adopted = [(each, read_proposal(connection, each.run_id, each.rank)) for each in records]
    return [_among(at, adopted) for at in range(len(adopted))]


def _among(at: int, adopted: list[tuple[Adoption, StoredProposal]]) -> InPractice:
    (own, proposal), day = adopted[at], timedelta(days=1)
    last, successor, starts, beside = own.until, None, [], []
    for place, (other, theirs) in enumerate(adopted):
        if place == at or not theirs.is_for_steel_of(proposal):
            continue
        if {*theirs.moves["parameter"]}.isdisjoint(proposal.moves["parameter"]):
            beside.append((other, theirs))
        elif place > at and other.since <= (last or date.max):
            last, successor = other.since - day, theirs
        elif other.since < own.since:
            has_ended = other.until is not None and other.until + day < own.since
            starts.append(other.until + day if other.until and has_ended else other.since)
    return InPractice(own, proposal, max(starts, default=None), last, successor, beside)


def practice_of(connection: Connection, run_id: int) -> InPractice:
    for each in in_practice(connection):
        if each.adoption.run_id == run_id:
            return each
    read_proposal(connection, run_id, 1)  # refuses what is no search
    was_withdrawn = any(each.run_id == run_id for each in read_adoptions(connection))
    raise PlatctlError(
        f"The adoption of search {run_id} was withdrawn."
        if was_withdrawn
        else f"No proposal of search {run_id} has been adopted.",
        f"Record one, with its first day, by {call('adopt_proposal', run_id=run_id)}.",
        code=Code.UNKNOWN_NAME,
        argument="run_id",
    )


def adopt(
    store: Store,
    run_id: int,
    rank: int,
    since: date,
    tonnage: float | None,
    author: str | None,
    reason: str | None,
    progress: Progress,
) -> Adopted:
    _check_day(since, "since")
    with store.writing(progress) as connection:
        proposal = read_proposal(connection, run_id, rank)
        if proposal.moves.is_empty():
            raise invalid(
                f"{proposal.name.capitalize()} is to change nothing, so there is nothing to adopt.",
                "Choose another `rank=`.",
                "rank",
            )
        replaced = [each for each in read_adoptions(connection) if each.run_id == run_id]
        facts = {"since": since, "tonnage": tonnage, "author": author_of(author), "reason": reason}
        record = add_adoption(connection, run_id, rank=rank, **facts)
        notes = [
            f"This replaces the record that proposal {each.rank} held from {each.since}."
            for each in replaced
            if not each.is_withdrawn
        ]
        notes += _on_others(proposal, in_practice(connection))
    aims = listing(
        f"{name} {value:g}" for name, value in proposal.moves["parameter", "value"].rows()
    )
    text = f"{record.author} adopted {proposal.name} for {proposal.steel} from {since}: {aims}."
    return Adopted(record, text, notes)


def end(
    store: Store,
    run_id: int,
    until: date,
    author: str | None,
    reason: str | None,
    progress: Progress,
) -> Adopted:
    _check_day(until, "until")
    with store.writing(progress) as connection:
        own = practice_of(connection, run_id)
        kept = {name: getattr(own.adoption, name) for name in ("rank", "since", "tonnage")}
        facts = {"until": until, "author": author_of(author), "reason": reason}
        record = add_adoption(connection, run_id, **kept, **facts)
    what = f"{own.proposal.name}, which was to hold from {record.since}"
    if record.is_withdrawn:
        return Adopted(record, f"{record.author} withdrew {what}.", [])
    text = f"{record.author} ended {own.proposal.name}. It held from {record.since} to {until}."
    return Adopted(record, text, [])


def _check_day(day: date, argument: str) -> None:
    if day > date.today() + _FURTHEST_AHEAD:
        raise invalid(
            f"`{argument}=` {day} is more than a year ahead.", "Check the year.", argument
        )


def _on_others(proposal: StoredProposal, adopted: list[InPractice]) -> list[str]:
    notes = []
    for each in adopted:
        if each.successor and proposal.run_id in (each.successor.run_id, each.proposal.run_id):
            notes.append(
                f"{each.proposal.name.capitalize()} holds only until {each.last_day}, since"
                f" {each.successor.name} then sets some of the same parameters."
            )
        if each.proposal.run_id == proposal.run_id:
            notes += [
                f"{theirs.name.capitalize()} holds for this steel too. Unless each search allowed"
                " for the other's aims, search again with the parameters of both."
                for other, theirs in each.beside
                if (other.until or date.max) >= each.adoption.since
            ]
    return notes
