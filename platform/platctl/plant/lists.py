"""Lists of names, as a program may pass them."""

from collections.abc import Iterable, Set


def as_names(given: Iterable[str] | None) -> tuple[str, ...]:
    """A text is one name, and not its letters. A set is sorted, so that every run is alike."""
    if isinstance(given, str):
        return (given,) if given else ()
    if given is None:
        return ()
    return tuple(sorted(given) if isinstance(given, Set) else given)
