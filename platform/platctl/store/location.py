"""Where the store is: a SQLite file or a PostgreSQL URL."""

import os
from pathlib import Path

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from platctl.errors import UsageError

Location = str | Path | None


def store_url(location: Location = None) -> URL:
    """Resolve `location`, else PLATCTL_DB, else ./plant.db."""
    text = str(location or os.environ.get("PLATCTL_DB") or "plant.db")
    if "://" in text:
        url = _parse(text)
        if url.get_backend_name() in ("postgresql", "postgres"):
            return url.set(drivername="postgresql+psycopg")
        if url.get_backend_name() != "sqlite" or not url.database:
            raise UsageError(
                f"The store cannot be {label(url)}. Give a file's path or a postgresql:// URL."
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


def _parse(text: str) -> URL:
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        url = None
    # An unescaped @ in the password leaves part of it in the host, which errors would print.
    if url is None or "@" in (url.host or ""):
        raise UsageError(
            "The store's URL cannot be read. Write it as postgresql://USER:PASSWORD@HOST/DATABASE,"
            " with %40 for an @ in the password."
        )
    return url
