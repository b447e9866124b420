"""What a plant trial's interval says of the effect that a model expects."""

from enum import StrEnum


class Verdict(StrEnum):
    """In rising order of their claim to stand, where trials on several grades differ."""

    INCONCLUSIVE = "inconclusive"
    CONFIRMED = "confirmed"
    REFUTED = "refuted"


def verdict_of(low: float | None, high: float | None, expected: float, is_fair: bool) -> Verdict:
    """A trial `is_fair` if its plan was followed, and no other input may carry the effect."""
    if low is None or high is None or not is_fair:
        return Verdict.INCONCLUSIVE
    if expected < low or expected > high:
        return Verdict.REFUTED
    return Verdict.CONFIRMED if low > 0 or high < 0 else Verdict.INCONCLUSIVE
