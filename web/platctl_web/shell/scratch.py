"""A private folder for one server. That of a killed server is removed by the next to start."""

import os
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

_PREFIX = "platctl-uploads-"


class Scratch:
    def __init__(self) -> None:
        for other in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
            with suppress(OSError):  # such as the timeout on a lock that is held
                _remove_if_abandoned(other)
        self._top = Path(tempfile.mkdtemp(prefix=_PREFIX))
        self._lock = _lock_of(self._top)
        self._lock.acquire()
        # Made last, so that a folder that has it has been locked.
        self.folder = self._top / "files"
        self.folder.mkdir()

    def close(self) -> None:
        self._lock.release()
        shutil.rmtree(self._top, ignore_errors=True)


def _lock_of(top: Path) -> FileLock:
    """The system lets go of it when its process ends, in whatever way."""
    return FileLock(top / "lock", timeout=0, thread_local=False)


def _remove_if_abandoned(top: Path) -> None:
    is_ours = sys.platform == "win32" or top.lstat().st_uid == os.getuid()
    if is_ours and (top / "files").is_dir():
        with _lock_of(top):
            pass
        shutil.rmtree(top)
