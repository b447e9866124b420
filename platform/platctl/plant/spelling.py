"""Finding the known name that a user means, whatever its case."""

from collections.abc import Iterable

from platctl.errors import unknown_name


def spelled(typed: str | None, known: Iterable[str | None]) -> str | None:
    """The only known name that differs just in case, else `typed` itself."""
    if typed is None:
        return None
    alike = {name for name in known if name and name.casefold() == typed.strip().casefold()}
    return alike.pop() if len(alike) == 1 else typed.strip()


def bare_grade(name: str) -> str:
    return "".join(name.split()).casefold()


def grade_spelled(typed: str, known: Iterable[str | None]) -> str:
    """A known grade that differs just in case or spaces, else `typed` itself."""
    bare = bare_grade(typed)
    alike = [name for name in known if name and bare_grade(name) == bare]
    return typed if typed in alike else min(alike, default=typed)


def resolve_name(typed: str, known: Iterable[str], kind: str, argument: str | None = None) -> str:
    """As `spelled`, for a name that must be known. `argument` is the one that gave it."""
    names = list(known)
    if (name := spelled(typed, names)) is not None and name in names:
        return name
    raise unknown_name(f"There is no {kind} {typed}.", typed, names, argument=argument)
