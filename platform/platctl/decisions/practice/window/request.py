"""The request for a window, which checks itself."""

from pydantic.dataclasses import dataclass

from platctl.arguments import STRICTNESS, Names, Text
from platctl.decisions.requests import Confidence, OptimizeRequest, SampleQuestion, Scatters
from platctl.errors import invalid

# Every corner is tried, and more ranges than these are hardly ever hit together.
MOST_VARIED = 6


@dataclass(frozen=True, kw_only=True, config=STRICTNESS)
class WindowRequest(SampleQuestion):
    """The arguments of `window`, checked. Ask with `window(store, **vars(request))`."""

    vary: Names
    grade: Text | None = None
    scatter: Scatters | None = None
    constraints: Names = ()
    confidence: Confidence = 0.9
    as_given: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < (count := len([*self.vary])) <= MOST_VARIED:
            raise invalid(
                f"`vary=` names {count or 'no'} parameters.",
                f"Give 1 to {MOST_VARIED}, like V or Cr=0.9:1.2.",
                "vary",
            )
        self.about_aims()

    def about_aims(self) -> OptimizeRequest:
        return OptimizeRequest.among(vars(self))
