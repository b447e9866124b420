"""Failures that a user can mend, each with a code that programs can rely on."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from enum import StrEnum, auto
from typing import Any

from platctl.passwords import masked


class Code(StrEnum):
    """A code keeps its spelling and its meaning in every later version. Messages may change."""

    # The request
    INVALID_ARGUMENT = auto()
    """An argument has a wrong type or value, or one that is needed is missing."""
    CONFLICTING_ARGUMENTS = auto()
    """Some arguments do not go together."""
    UNKNOWN_NAME = auto()
    """No heat, grade, parameter, property, column, load or the like has that name or number."""
    AMBIGUOUS = auto()
    """Several models, dimensions, conditions, sheets or samples fit, and the user must choose."""
    NAME_TAKEN = auto()
    """A model or a file has that name already."""

    # The server
    NOT_SIGNED_IN = auto()
    """The request bears no token, or one that is unknown or revoked."""
    NOT_ALLOWED = auto()
    """The token's role does not allow this."""
    FOREIGN_REQUEST = auto()
    """The request names a host that the server does not answer to, or comes from another site."""
    CHANGED_MEANWHILE = auto()
    """Somebody else has changed the same limit, price or formula since the editor read it."""
    TOO_MANY_JOBS = auto()
    """The token's holder has as many unfinished jobs as the server allows."""

    # The store
    NO_STORE = auto()
    """There is no store at that place, or the database there is not a store."""
    STORE_OUTDATED = auto()
    """An older version made the store, which needs an upgrade."""
    STORE_TOO_NEW = auto()
    """A newer version of platctl made the store."""
    STORE_BUSY = auto()
    """Another program kept writing to the store for too long."""
    STORE_FAILED = auto()
    """The store's database could not be reached, read or written."""
    DAMAGED_RECORD = auto()
    """A stored model or dataset no longer matches its digest."""
    QUERY_FAILED = auto()
    """The database refused a query, or it was not one SELECT statement."""
    QUERY_TIMED_OUT = auto()
    """A query ran past its time limit."""

    # Files and sources
    CANNOT_WRITE = auto()
    """A file could not be written."""
    UNREADABLE_FILE = auto()
    """A file or frame is missing, damaged, or holds no table that can be read."""
    SOURCE_UNREACHABLE = auto()
    """A plant's database could not be opened or read."""
    SOURCES_FAILED = auto()
    """Some sources of a mapping failed. The others were loaded."""
    INVALID_MAPPING = auto()
    """A mapping has a fault."""
    INVALID_SPECS = auto()
    """A limit, price or formula has a fault, or their file has."""
    TOO_LARGE = auto()
    """The input is past a stated limit."""
    UNCLEAR_NOTATION = auto()
    """A file leaves its decimal mark, date order, encoding, header or unit open."""
    COLUMN_CONFLICT = auto()
    """A column is missing, or its name, role or unit clashes with another or with the store."""
    BAD_VALUES = auto()
    """Values are unreadable or physically impossible."""
    DUPLICATE_DATA = auto()
    """A load would count stored tests twice, or it is unclear whether it replaces them."""
    SUSPICIOUS_CHANGE = auto()
    """A source has lost or changed so much that it looks like an accident."""
    REUSED_HEATS = auto()
    """A source has given old heats' numbers to new heats."""
    CANNOT_UNDO = auto()
    """There is nothing to undo or roll back, or a later step depends on it."""

    # Models and answers
    NOT_ENOUGH_DATA = auto()
    """There are too few heats, results, times or inputs for this."""
    TRAINING_DIVERGED = auto()
    """These settings gave no usable model."""
    NO_MODEL = auto()
    """The store has no model, or none for this steel."""
    NOT_AN_INPUT = auto()
    """The model does not take this parameter, or not in this way."""
    NO_SKILL = auto()
    """The model is no better than the mean for a property, so advice would follow noise."""
    INFEASIBLE = auto()
    """No setting meets every limit."""

    OTHER = auto()
    """The code of an error that your own program makes without one."""


class PlatctlError(Exception):
    """A failure that the message explains: its place and `cause`, and then its `remedy`.

    `code` tells programs the kind. `argument` names the argument at fault, or the one that would
    settle the matter; `candidates` are the values that it could take; `fields` holds further
    facts, such as a file's row. Each is empty where it does not apply.
    """

    exit_status = 1
    code = Code.OTHER

    def __init__(
        self,
        cause: str = "",
        remedy: str = "",
        *,
        code: Code | None = None,
        argument: str | None = None,
        candidates: Iterable[str | float] = (),
        **fields: Any,
    ) -> None:
        # Messages repeat what was typed, and a URL may be typed wherever a name belongs.
        self.cause, self.remedy = masked(cause), masked(remedy)
        self.code, self.argument, self.candidates = code or self.code, argument, tuple(candidates)
        self.fields = {k: masked(v) if isinstance(v, str) else v for k, v in fields.items()}
        super().__init__(f"{self.cause} {self.remedy}".strip())


class UsageError(PlatctlError):
    """The request itself is wrong, or leaves open a choice that only the user can make."""

    exit_status = 2


def invalid(cause: str, remedy: str, argument: str) -> UsageError:
    return UsageError(cause, remedy, code=Code.INVALID_ARGUMENT, argument=argument)


def conflict(cause: str, remedy: str, argument: str) -> UsageError:
    return UsageError(cause, remedy, code=Code.CONFLICTING_ARGUMENTS, argument=argument)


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


def unknown_name(
    cause: str, typed: str, known: Collection[str], *, usage: bool = False, **fields: Any
) -> PlatctlError:
    """The error for a name that is none of those `known`. With `usage`, it is a UsageError."""
    kind = UsageError if usage else PlatctlError
    return kind(cause, suggestion(typed, known), code=Code.UNKNOWN_NAME, candidates=known, **fields)
