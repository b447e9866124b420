"""A table as a caller gives it: the path of a file, a file's bytes, or a frame."""

import hashlib
import io
import os
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO, cast

from pydantic import AfterValidator

from platctl.arguments import give
from platctl.errors import Code, PlatctlError, UsageError
from platctl.ingest import limits

if TYPE_CHECKING:
    from platctl.ingest.readers.formats.frames import FrameCells

DATABASE_SUFFIXES = (".db", ".sqlite", ".sqlite3")


@dataclass(frozen=True)
class GivenTable:
    """`name` stands for it in a load's record. As text, it is its path where it has one."""

    name: str
    content: "Path | bytes | FrameCells" = field(repr=False)

    def __str__(self) -> str:
        return str(self.path or self.name)

    @property
    def path(self) -> Path | None:
        return self.content if isinstance(self.content, Path) else None

    @property
    def suffix(self) -> str:
        return (self.path or Path(self.name)).suffix.lower()

    @property
    def digest(self) -> str:
        """The SHA-256 of a file's bytes, wherever they are, or of a frame's names and cells."""
        if not isinstance(self.content, Path | bytes):
            return self.content.digest()
        with self.open() as file:
            return hashlib.file_digest(cast("io.BufferedIOBase", file), "sha256").hexdigest()

    def open(self) -> BinaryIO:
        """A file's bytes, if they may hold a table."""
        if isinstance(self.content, bytes):
            self._check(len(self.content))
            return io.BytesIO(self.content)
        path = Path(str(self))
        # The message must not repeat a URL, which may hold a password.
        if len(path.parts) > 1 and len(path.parts[0]) > 2 and path.parts[0].endswith(":"):
            raise unreadable("That is a URL, not a file.", _DRAFT_A_MAPPING)
        try:
            if not path.is_file():
                cause = "is not a file" if path.exists() else "does not exist"
                raise unreadable(f"{path} {cause}.", "Check the path.")
            self._check(path.stat().st_size)
            return path.open("rb")
        except OSError as error:
            remedy = "Check the path and your rights, and close the file if it is open."
            raise unreadable(f"Cannot read {path}: {error.strerror}.", remedy) from error

    def _check(self, size: int) -> None:
        # Opening and closing a SQLite file would drop this process's locks on it.
        if self.suffix in DATABASE_SUFFIXES:
            raise unreadable(f"{self} is a database.", _DRAFT_A_MAPPING)
        remedy = "Export it in parts, or map its database."
        check_size(str(self), "holds", size, limits.FILE_BYTES, remedy)
        if size == 0:
            raise unreadable(f"{self} is empty.", "Check the export that wrote it.")


def given_table(given: object, name: str | None = None) -> GivenTable:
    """An open file is read, and a frame's cells are taken, at once. A path is opened later."""
    if isinstance(given, GivenTable):
        return GivenTable(name or given.name, given.content)
    if isinstance(given, str | os.PathLike):
        return GivenTable(name or Path(given).name, Path(given))
    if _is_frame(given):
        from platctl.ingest.readers.formats.frames import frame_cells

        return GivenTable(name or "the frame", frame_cells(given, name or "the frame"))
    if not name and isinstance(opened_as := getattr(given, "name", None), str):
        name = Path(opened_as).name
    return GivenTable(name or "the file", _bytes_of(given))


def unreadable(cause: str, remedy: str, **fields: Any) -> PlatctlError:
    return PlatctlError(cause, remedy, code=Code.UNREADABLE_FILE, **fields)


def check_size(place: str, verb: str, size: int, limit: int, remedy: str) -> None:
    if size > limit:
        cause = (
            f"{place} {verb} {size / 1024**3:.1f} GiB, and the limit is {limit / 1024**3:g} GiB."
        )
        raise PlatctlError(cause, remedy, code=Code.TOO_LARGE, place=place)


def _bytes_of(given: Any) -> bytes:
    if isinstance(given, bytes | bytearray | memoryview):
        return bytes(given)
    try:
        # One byte past the limit shows that there are too many, also in a stream without end.
        content = bytearray()
        while len(content) <= limits.FILE_BYTES and (block := given.read(1024**2)):
            content += block
    except (AttributeError, OSError, TypeError, ValueError) as error:
        raise UsageError(
            f"A table cannot be read from this {type(given).__name__}.",
            f"Give {_ANY_TABLE}.",
            code=Code.INVALID_ARGUMENT,
        ) from error
    return bytes(content)


def _is_frame(given: object) -> bool:
    """Whoever has a frame has imported its library."""
    kinds = ("polars", "DataFrame"), ("polars", "LazyFrame"), ("pandas", "DataFrame")
    return any(isinstance(given, getattr(sys.modules.get(m), kind, ())) for m, kind in kinds)


def _frame(given: object) -> object:
    if not _is_frame(given):
        raise ValueError
    return given


def _table(given: object) -> object:
    if isinstance(given, str | os.PathLike):
        is_table = "\0" not in str(given)
    else:
        is_file = hasattr(given, "read") and not isinstance(given, io.TextIOBase)
        is_table = is_file or isinstance(given, GivenTable | bytes | bytearray | memoryview)
    return given if is_table else _frame(given)


_DRAFT_A_MAPPING = "Draft a mapping for it with `platctl.draft_mapping()`."
_ANY_TABLE = "a polars or pandas frame, a file's path or bytes, or a file opened with 'rb'"
# For the arguments of a use case. Each arrives as it was given.
Frame = Annotated[Any, AfterValidator(_frame), give("a polars or pandas frame")]
AnyTable = Annotated[Any, AfterValidator(_table), give(_ANY_TABLE)]
