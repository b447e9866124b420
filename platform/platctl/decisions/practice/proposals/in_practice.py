"""Which adopted proposal holds for which steel on which days."""

from dataclasses import dataclass
from datetime import date, timedelta

from platctl.decisions.practice.proposals.stored_proposal import StoredProposal, read_proposal
from platctl.errors import Code, PlatctlError
from platctl.mentions import call
from platctl.store.analyses.proposals import Adoption, read_adoptions
from platctl.store.connection import Connection

_DAY = timedelta(days=1)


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
    own, proposal = adopted[at]
    last, successor, starts, beside = own.until, None, [], []
    for place, (other, theirs) in enumerate(adopted):
        if place == at or not theirs.is_for_steel_of(proposal):
            continue
        shared = {*theirs.moves["parameter"]} & {*proposal.moves["parameter"]}
        if not shared and other.run_id != own.run_id:
            beside.append((other, theirs))
        elif place > at and other.since <= (last or date.max):
            last, successor = other.since - _DAY, theirs
        elif other.since < own.since:
            has_ended = other.until is not None and other.until + _DAY < own.since
            starts.append(other.until + _DAY if other.until and has_ended else other.since)
    return InPractice(own, proposal, max(starts, default=None), last, successor, beside)


def practice_of(connection: Connection, run_id: int, rank: int | None) -> InPractice:
    """The search's newest adoption, or its newest of this rank."""
    for each in reversed(in_practice(connection)):
        if each.adoption.run_id == run_id and rank in (None, each.adoption.rank):
            return each
    read_proposal(connection, run_id, rank or 1)  # refuses what is no proposal
    own = (each for each in read_adoptions(connection) if each.run_id == run_id)
    which = f"proposal {rank}" if rank else "any proposal"
    cause = f"There is no record that {which} of search {run_id} was adopted."
    if any(rank in (None, each.rank) for each in own):
        cause = f"The adoption of search {run_id} was withdrawn."
    remedy = (
        f"Record one, with its first day, by {call('adopt_proposal', run_id=run_id, rank=rank)}."
    )
    raise PlatctlError(cause, remedy, code=Code.UNKNOWN_NAME, argument="run_id")
