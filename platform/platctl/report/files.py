"""Where a report or a figure may be written."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from platctl.errors import PlatctlError, UsageError, listing


def checked_path(path: str | Path, suffixes: Sequence[str], store: Path | None) -> Path:
    """The path, once it is known that it can be written and is not the store."""
    path = Path(path).expanduser()
    if store and path.exists() and path.samefile(store):
        raise UsageError(f"{path} is the store itself. Give another name with -o.")
    if path.is_dir():
        raise UsageError(f"{path} is a folder. Give a file's name with -o.")
    if path.suffix.lower() not in suffixes:
        raise UsageError(f"Cannot tell a format from {path}. End the name in {listing(suffixes)}.")
    try:
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise PlatctlError(
            f"Cannot write in {path.parent}: {error.strerror}. Create that folder, or give another"
            " with -o."
        ) from error
    return path
