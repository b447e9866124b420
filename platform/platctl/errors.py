"""Failures that a user can mend. A message is one line: the place, the cause and the remedy."""

from collections.abc import Iterable
from difflib import get_close_matches

from platctl.passwords import masked


class PlatctlError(Exception):
    """A failure that the message explains."""

    exit_status = 1

    def __init__(self, message: str = "") -> None:
        # Messages repeat what was typed, and a URL may be typed wherever a name belongs.
        super().__init__(masked(message))


class UsageError(PlatctlError):
    """The request itself is wrong, or leaves open a choice that only the user can make."""

    exit_status = 2


def listing(names: Iterable[object], most: int = 8) -> str:
    """Join names for a message, cutting a long list short."""
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def suggestion(typed: str, known: Iterable[str]) -> str:
    """The remedy for an unknown name: the nearest known one, else what there is to choose from."""
    names = list(known)
    by_folded = {name.casefold(): name for name in names}
    if nearest := get_close_matches(typed.casefold(), by_folded, n=1):
        return f"Did you mean {by_folded[nearest[0]]}?"
    return f"Choose from {listing(names)}." if names else "There are none."
