"""Opening a SQLite file, the store's or a source's, also on a share or in a read-only folder."""

import os
import sqlite3
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import quote

from sqlalchemy import Connection

from platctl.errors import Code, PlatctlError

_NO_ROOM_FOR_LOG = ("SQLITE_CANTOPEN", "SQLITE_READONLY_DIRECTORY")


class _Unlocked(sqlite3.Connection):
    """Reads without locks, which is sound as long as nobody writes to the file."""

    path: Path
    written_at: int


def connect_file(path: Path, mode: str, **options: Any) -> sqlite3.Connection:
    uri = file_uri(path.absolute())
    connection: sqlite3.Connection = sqlite3.connect(f"{uri}?mode={mode}", uri=True, **options)
    if not _lacks_room_for_log(connection, path):
        return connection
    connection.close()
    unlocked = sqlite3.connect(f"{uri}?mode=ro&immutable=1", uri=True, factory=_Unlocked, **options)
    unlocked.path, unlocked.written_at = path, path.stat().st_mtime_ns
    return unlocked


def is_unlocked(connection: Connection) -> bool:
    """Such a connection never learns of a later change to the file."""
    return isinstance(connection.connection.driver_connection, _Unlocked)


def check_undisturbed(connection: Connection) -> None:
    """After reading: fail if what was read without locks may be half old and half new."""
    file = None if connection.invalidated else connection.connection.driver_connection
    if isinstance(file, _Unlocked) and file.path.stat().st_mtime_ns != file.written_at:
        raise PlatctlError(
            f"{file.path} changed while it was read.",
            "Try again, or as a user who may write in its folder.",
            code=Code.STORE_BUSY,
        )


def file_uri(path: PurePath) -> str:
    """`as_uri` makes the server of a share the URI's host, which SQLite refuses."""
    name = quote(os.fsencode(path.as_posix()), safe="/:")
    return f"file://{name}" if name.startswith("/") else f"file:///{name}"


def _lacks_room_for_log(connection: sqlite3.Connection, path: Path) -> bool:
    """Whether SQLite wants to make a write-ahead log beside the file, and may not."""
    try:
        connection.execute("PRAGMA schema_version").close()
    except sqlite3.Error as error:
        # Any other fault shows again at the first query.
        logs = (Path(f"{path.resolve()}-{kind}") for kind in ("wal", "journal"))
        pending = any(log.exists() and log.stat().st_size for log in logs)
        return error.sqlite_errorname in _NO_ROOM_FOR_LOG and not pending
    return False
