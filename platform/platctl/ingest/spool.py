"""Frames set aside in a temporary file, so that memory does not grow with the source."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from tempfile import SpooledTemporaryFile, gettempdir
from threading import Lock

import polars as pl

from platctl.errors import Code, PlatctlError

# Call it to get the frame back. Naming columns makes that quicker, and may leave out the others.
Piece = Callable[..., pl.DataFrame]
Spool = Callable[[pl.DataFrame], Piece]


@contextmanager
def spooling() -> Iterator[Spool]:
    """The file has no name, so that it goes with the process however that ends."""
    file = SpooledTemporaryFile(max_size=16 * 1024**2)  # noqa: SIM115
    turn = Lock()

    def keep(frame: pl.DataFrame) -> Piece:
        packed = io.BytesIO()
        # A blank text takes as long to pack as any other, and whole columns of cells have none.
        blank = [c.name for c in frame if c.null_count() == len(c) > 0 and c.dtype == pl.String]
        frame = _with_type(frame, blank, pl.Null())
        frame.write_ipc(packed, compression="lz4")
        try:
            with turn:
                start = file.seek(0, os.SEEK_END)
                size = file.write(packed.getvalue())
                file.flush()
        except OSError as error:
            raise PlatctlError(
                f"Cannot write a temporary file in {gettempdir()}: {error.strerror}.",
                "Free some disk space there, or set TMPDIR.",
                code=Code.CANNOT_WRITE,
            ) from error

        def fetch(*columns: str) -> pl.DataFrame:
            with turn:
                file.seek(start)
                stored = io.BytesIO(file.read(size))
            kept = pl.read_ipc(stored, columns=sorted(set(columns)) or None)
            return _with_type(kept, blank, pl.String())

        return fetch

    try:
        yield keep
    finally:
        # Closing tries once more to write what a full disk refused.
        with suppress(OSError), turn:
            file.close()


def _with_type(frame: pl.DataFrame, blank: list[str], dtype: pl.DataType) -> pl.DataFrame:
    names = [name for name in blank if name in frame]
    return frame.with_columns(frame[name].cast(dtype) for name in names) if names else frame
