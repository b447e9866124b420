"""The request for a trim, which checks itself."""

from typing import Annotated

from pydantic import Field
from pydantic.dataclasses import dataclass

from platctl.arguments import STRICTNESS, Text, give
from platctl.decisions.requests import Changes, Confidence, Question
from platctl.errors import invalid

Tonnes = Annotated[
    float, Field(ge=0.001, le=1000), give("the melt's weight in tonnes, from 0.001 to 1000")
]


@dataclass(frozen=True, kw_only=True, config=STRICTNESS)
class TrimRequest(Question):
    """The arguments of `trim`, checked. Ask with `trim(store, **vars(request))`."""

    tonnes: Tonnes
    grade: Text | None = None
    changes: Changes | None = None
    confidence: Confidence = 0.9
    save: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.heat is None and not self.changes:
            raise invalid(
                "There is no analysis to start from.",
                "Name a stored `heat=`, or give each element with `changes=`.",
                "heat",
            )
