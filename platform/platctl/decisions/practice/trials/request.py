"""The request to plan a plant trial, which checks itself."""

import zlib
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field
from pydantic.dataclasses import dataclass

from platctl.arguments import STRICTNESS, Count, Id, Names, Seed, Text, give
from platctl.decisions.practice.proposals.stored_proposal import StoredProposal
from platctl.decisions.requests import Confidence, OptimizeRequest, SampleQuestion, Scatters
from platctl.errors import Code, PlatctlError, conflict, invalid
from platctl.mentions import Argument

MOST_HEATS = 100
_LONGEST_NAME = 80

HeatCount = Annotated[
    int, Field(ge=1, le=MOST_HEATS), give(f"a whole number of heats, at most {MOST_HEATS}")
]


@dataclass(frozen=True, kw_only=True, config=STRICTNESS)
class TrialRequest(SampleQuestion):
    """The arguments of `plan_trial`, checked. Ask with `plan_trial(store, **vars(request))`."""

    name: Text | None = None
    grade: Text | None = None
    vary: Names = ()
    proposal: Id | None = None
    rank: Count | None = None
    heats: HeatCount | None = None
    properties: Names = ()
    constraints: Names = ()
    scatter: Scatters | None = None
    confidence: Confidence | None = None
    seed: Seed | None = None
    save: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.proposal is None:
            if self.rank is not None:
                raise conflict("`rank=` is that of a proposal.", "Add `proposal=`.", "rank")
            if not self.vary:
                remedy = "Give `vary=`, like V or V=0.09:0.11, or a `proposal=` to test."
                raise invalid("There is nothing to try.", remedy, "vary")
            self.as_search()
        elif own := [
            name for name in ("vary", "grade", "heat", "sample", "row") if getattr(self, name)
        ]:
            cause = "A proposal has its own steel and parameters."
            raise conflict(cause, f"Leave out {Argument(own[0])}.", own[0])
        name = (self.name or "").strip()
        if self.save and not name:
            raise invalid("A trial needs a name.", "Give one with `name=`, like less-V.", "name")
        if len(name) > _LONGEST_NAME or not name.isprintable():
            remedy = f"Give one line of at most {_LONGEST_NAME} characters."
            raise invalid("`name=` is too long, or holds a control character.", remedy, "name")

    @property
    def lot(self) -> int:
        """The seed of the order. Trials that shared one could be foreseen."""
        return zlib.crc32((self.name or "").strip().encode()) if self.seed is None else self.seed

    def as_search(self, **changes: Any) -> OptimizeRequest:
        """Its steel, parameters and limits, as `optimize` takes them."""
        return OptimizeRequest.among(vars(self) | {"confidence": 0.5} | changes)

    def testing(self, proposal: StoredProposal) -> OptimizeRequest:
        """The same, between today's values and the proposal's. What is stated here goes first."""
        moves = proposal.values["parameter", "start_value", "value"].rows()
        ends = {name: sorted(pair) for name, *pair in moves if pair[0] != pair[1]}
        if not ends:
            raise PlatctlError(
                f"Proposal {proposal.rank} of search {proposal.run_id} changes nothing, so there"
                " is nothing to try.",
                "Choose another `rank=`, or plan with `vary=`.",
                code=Code.INFEASIBLE,
                argument="proposal",
            )
        stored = proposal.settings
        scatter = {n: sd for n, sd in (stored.get("scatter") or {}).items() if n in ends}
        is_chosen = (self.model, self.dimension, self.condition) != (None, None, None)
        search = self.as_search(
            vary=[f"{name}={low!r}:{high!r}" for name, (low, high) in ends.items()],
            model=self.model if is_chosen else proposal.model.id,
            require=self.require or stored.get("require", ()),
            scatter=scatter | dict(self.scatter or {}),
        )
        return replace(search, heat=proposal.heat, grade=None if proposal.heat else proposal.grade)
