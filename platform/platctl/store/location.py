"""Where the store is: a SQLite file or a PostgreSQL URL."""

import os
import re
from pathlib import Path

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from platctl.errors import Code, UsageError
from platctl.passwords import masked, meant_as_connection

Location = str | Path | None

# An unescaped @ in a password, before the host or in the query, turns its rest into the host.
_STRAY_AT = re.compile(r"://[^:/]*:(?:[^@]*@(?:(?![?&]\w+=).)*@|\d+(?:/[^@]*)?\?[^@]*=[^@]*@)")


def store_url(location: Location = None) -> URL:
    """Resolve `location`, else PLATCTL_DB, else ./plant.db."""
    text = str(location or os.environ.get("PLATCTL_DB") or "plant.db")
    if "://" in text or meant_as_connection(text):
        url = parsed_url(text)
        if url is None:
            raise UsageError(
                "The store's URL cannot be read.",
                "Write it as postgresql://USER:PASSWORD@HOST/DATABASE, with %40 for an @ in the"
                " password. If it is a file's name, put ./ before it.",
                code=Code.INVALID_ARGUMENT,
                argument="location",
            )
        if url.get_backend_name() in ("postgresql", "postgres"):
            return url.set(drivername="postgresql+psycopg")
        if url.get_backend_name() != "sqlite" or not url.database:
            raise UsageError(
                f"The store cannot be {label(url)}.",
                "Give a file's path or a postgresql:// URL.",
                code=Code.INVALID_ARGUMENT,
                argument="location",
            )
        text = url.database
    return URL.create("sqlite", database=str(Path(text).expanduser().absolute()))


def label(url: URL) -> str:
    """The store's name for messages, without its password."""
    if url.get_backend_name() == "sqlite" and url.database:
        return url.database
    host = (url.host or "").rpartition("@")[2]
    return URL.create(
        url.get_backend_name(), url.username, None, host or None, url.port, url.database
    ).render_as_string()


def parsed_url(text: str) -> URL | None:
    """None also where a password would pass for a name, which is shown, and sent to a server."""
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        return None
    if url.get_backend_name() == "sqlite":
        return url
    names = [name for name in (url.username, url.host, url.database) if name]
    if "@" in (url.host or "") or _STRAY_AT.search(text) or names != [*map(masked, names)]:
        return None
    # In USER/PASSWORD@HOST, the user would pass for the host.
    return None if url.host and not url.username and "@" in (url.database or "") else url
