"""Connections that a server keeps between quick transactions.

A new SQLite connection parses the schema, and closing the last one copies the log into the file.
Either takes longer than a prediction.
"""

import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

# Once all are closed, the file alone is the whole store again, and may be copied or replaced.
_IDLE_SECONDS = 5.0
_MOST = 4  # of each kind


class IdleConnections:
    """Those that read are apart from those that write, so each keeps its settings."""

    def __init__(self, path: Path | None) -> None:
        self._path, self.file = path, _identity(path)
        self._idle: dict[str, list[tuple[Connection, float]]] = {"reading": [], "writing": []}
        self._lock, self._ended = threading.Lock(), threading.Event()
        self._closer = threading.Thread(target=self._close_unused, daemon=True)
        self._closer.start()

    def follow_file(self) -> None:
        """Let go of a file that was deleted or replaced, or later answers would be stored in it."""
        if (file := _identity(self._path)) == self.file:
            return
        with self._lock:
            for idle in self._idle.values():
                while idle:
                    # SQLite would play the old file's log into the new one.
                    with suppress(DBAPIError), idle.pop()[0] as connection:
                        connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
            self.file = file

    def take(self, kind: str) -> Connection | None:
        with self._lock:
            connection = self._idle[kind].pop()[0] if self._idle[kind] else None
        return connection if connection is None or _is_alive(connection) else None

    def keep(self, kind: str, connection: Connection, file: object) -> bool:
        """False where it is not wanted, and so is for the caller to close."""
        with self._lock:
            has_room = len(self._idle[kind]) < _MOST and not self._ended.is_set()
            if wanted := has_room and file == self.file:
                self._idle[kind].append((connection, time.monotonic()))
            return wanted

    def close(self) -> None:
        self._ended.set()
        self._closer.join()

    def _close_unused(self) -> None:
        while not self._ended.wait(1):
            self._close_older(time.monotonic() - _IDLE_SECONDS)
        self._close_older(float("inf"))

    def _close_older(self, moment: float) -> None:
        with self._lock:
            old = [each for idle in self._idle.values() for each, at in idle if at < moment]
            for idle in self._idle.values():
                idle[:] = [(each, at) for each, at in idle if at >= moment]
        for connection in old:
            connection.close()


def _identity(path: Path | None) -> int | None:
    with suppress(OSError):
        return path.stat().st_ino if path else None
    return None


def _is_alive(connection: Connection) -> bool:
    """A database server may have been restarted meanwhile."""
    dialect = connection.dialect
    driver: Any = connection.connection.driver_connection
    try:
        return dialect.name == "sqlite" or dialect.do_ping(driver)
    except dialect.loaded_dbapi.Error:
        connection.invalidate()
        connection.close()
        return False
