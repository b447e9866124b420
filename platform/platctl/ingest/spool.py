"""Frames set aside, the later ones in a temporary file, so that memory does not grow with the
source."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from tempfile import TemporaryFile, gettempdir
from threading import Lock
from typing import IO

import polars as pl

from platctl.errors import Code, PlatctlError

# Call it to get the frame back. Naming columns makes that quicker, and may leave out the others.
Piece = Callable[..., pl.DataFrame]
Spool = Callable[[pl.DataFrame], Piece]

_MOST_IN_MEMORY = 128 * 1024**2
_BYTES_PER_TEXT = 16  # besides its letters, which alone polars counts


@contextmanager
def spooling() -> Iterator[Spool]:
    """The file has no name, so that it goes with the process however that ends."""
    turn, room, stack = Lock(), _MOST_IN_MEMORY, ExitStack()

    @cache
    def file() -> IO[bytes]:
        return stack.enter_context(TemporaryFile())

    def keep(frame: pl.DataFrame) -> Piece:
        nonlocal room
        # A blank text takes as much room as any other, and whole columns of cells have none.
        blank = [c.name for c in frame if c.null_count() == len(c) > 0 and c.dtype == pl.String]
        frame = _with_type(frame, blank, pl.Null())
        texts = frame.height * frame.dtypes.count(pl.String())
        room -= int(frame.estimated_size()) + _BYTES_PER_TEXT * texts
        piece = partial(_as_it_is, frame) if room >= 0 else write(frame)
        return lambda *columns: _with_type(piece(*columns), blank, pl.String())

    def write(frame: pl.DataFrame) -> Piece:
        packed = io.BytesIO()
        frame.write_ipc(packed, compression="lz4")
        try:
            with turn:
                start = file().seek(0, os.SEEK_END)
                size = file().write(packed.getvalue())
                file().flush()
        except OSError as error:
            raise PlatctlError(
                f"Cannot write a temporary file in {gettempdir()}: {error.strerror}.",
                "Free some disk space there, or set TMPDIR.",
                code=Code.CANNOT_WRITE,
            ) from error

        def fetch(*columns: str) -> pl.DataFrame:
            with turn:
                file().seek(start)
                stored = io.BytesIO(file().read(size))
            return pl.read_ipc(stored, columns=sorted(set(columns)) or None)

        return fetch

    try:
        yield keep
    finally:
        # Closing tries once more to write what a full disk refused.
        with suppress(OSError), turn:
            stack.close()


def _as_it_is(frame: pl.DataFrame, *columns: str) -> pl.DataFrame:
    return frame[sorted(set(columns))] if columns else frame.clone()


def _with_type(frame: pl.DataFrame, blank: list[str], dtype: pl.DataType) -> pl.DataFrame:
    names = [name for name in blank if name in frame]
    return frame.with_columns(frame[name].cast(dtype) for name in names) if names else frame
