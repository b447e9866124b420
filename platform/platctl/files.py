"""Writing a file whole or not at all. Every file that the product writes goes through here."""

import errno
import os
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from platctl.errors import Code, PlatctlError

_LOCK, _CONTENT = "lock", "content"


def write_whole(contents: Mapping[Path, bytes]) -> None:
    """Earlier files of these names stay until all the new ones are complete."""
    with ExitStack() as files:
        for path, content in contents.items():
            partial = files.enter_context(replacing(path))
            partial.write_bytes(content)
            _flush(partial)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write, which takes the place of `path` if the block ends well."""
    target = Path(os.path.realpath(path))
    try:
        if target.exists() and not target.is_file():
            yield target  # a pipe or a device, which has nothing to lose
            return
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, "It is read-only")
        with _workplace(target.parent) as partial:
            yield partial
            with suppress(OSError):  # there is no earlier file, or its disk keeps no rights
                shutil.copymode(target, partial)
            partial.replace(target)
    except OSError as error:
        raise PlatctlError(
            f"Cannot write {path}: {error.strerror}.",
            "Check its folder and the disk space, and close it if it is open.",
            code=Code.CANNOT_WRITE,
        ) from error


def _flush(path: Path) -> None:
    """A network share may tell only at this point that it is full."""
    if path.is_file():
        with path.open("r+b") as file:
            os.fsync(file.fileno())


@contextmanager
def _workplace(parent: Path) -> Iterator[Path]:
    """A path in a folder of its own, so that what SQLite puts beside it goes too."""
    from filelock import FileLock  # every command imports this module, and few write a file

    _clear_abandoned(parent)
    folder = parent / f".platctl-{uuid.uuid4().hex[:12]}.partial"
    folder.mkdir()
    try:
        with FileLock(folder / _LOCK):
            yield folder / _CONTENT
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _clear_abandoned(parent: Path) -> None:
    """What a killed process left. A living one took its lock before it made any content."""
    from filelock import FileLock

    for content in list(parent.glob(f".platctl-*.partial/{_CONTENT}")):
        with suppress(OSError):
            FileLock(content.with_name(_LOCK)).acquire(blocking=False).lock.release()
            shutil.rmtree(content.parent)
