"""Named tokens. Only their hashes are kept, so the store cannot give one away."""

import hashlib
import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import polars as pl
from sqlalchemy import Connection, bindparam, insert, select, update

from platctl.errors import Code, PlatctlError, UsageError, unknown_name
from platctl.progress import Progress
from platctl.store.connection import Store
from platctl.store.frames import read_frame
from platctl.store.schema.revisions import no_store
from platctl.store.tables.columns import now
from platctl.store.tables.tokens import token

Role = Literal["predict", "read", "write"]
OWNER = "owner"  # the name of whoever holds a server's own token
# It tells a token from other text, and keeps one from starting with a dash.
_PREFIX = "platctl_"
_IS_VALID = token.c.revoked_at.is_(None)
_HOLDER = select(token.c.name, token.c.role).where(_IS_VALID, token.c.hash == bindparam("hash"))


@dataclass(frozen=True)
class TokenHolder:
    """The name that signs what is done with a token, and the role that says what may be."""

    name: str
    role: Role


def issue(connection: Connection, name: str, role: Role) -> str:
    if name.casefold() == OWNER:
        cause = f"The name {name} is kept for the server's own token."
        raise UsageError(cause, "Choose another.", code=Code.NAME_TAKEN, argument="name")
    if name.casefold() in _valid(connection):
        raise UsageError(
            f"There is a token named {name} already.",
            "Choose another name, or first revoke that one with `platctl.revoke_token()`.",
            code=Code.NAME_TAKEN,
            argument="name",
        )
    secret = _PREFIX + secrets.token_urlsafe(32)
    connection.execute(insert(token).values(name=name, role=role, hash=_hash(secret)))
    return secret


def revoke(store: Store, name: str, progress: Progress) -> None:
    """It holds at once, also while a load has the store."""
    with store.reading() as connection:
        valid = _valid(connection)
        if not (stored := valid.get(name.casefold())):
            cause = f"There is no valid token named {name}."
            raise unknown_name(cause, name, list(valid.values()), argument="name")
        named = select(token.c.hash).where(_IS_VALID, token.c.name == stored)
        hashed = connection.execute(named).scalar_one()
    ending = update(token).where(_IS_VALID, token.c.hash == hashed).values(revoked_at=now())
    if not store.path:
        with store.writing_out_of_turn() as connection:
            connection.execute(ending)
        return
    mark = _mark(store.path, hashed)

    def waiting(task: str, done: int, total: int | None) -> None:
        progress("The token is refused. Waiting for another writer, to record that", done, total)

    try:
        mark.touch()
    except OSError as error:
        cause = f"Cannot write beside {store.label}: {error.strerror}."
        remedy = "Revoke the token as a user who may write in that folder."
        raise PlatctlError(cause, remedy, code=Code.CANNOT_WRITE) from error
    with store.writing(waiting) as connection:
        connection.execute(ending)
    mark.unlink(missing_ok=True)


def _mark(file: Path, hashed: str) -> Path:
    """SQLite has one writer at a time, so this file ends a token until the store can say so."""
    return Path(f"{file.resolve()}-revoked-{hashed[:16]}")


def read_tokens(connection: Connection) -> pl.DataFrame:
    query = select(*token.c["name", "role", "created_at", "revoked_at"])
    return read_frame(connection, query.order_by(token.c.id))


def holder_of(store: Store, secret: str) -> TokenHolder | None:
    if not secret.startswith(_PREFIX):
        return None
    if store.path and not store.path.exists():  # connecting would make an empty file
        raise no_store(store)
    if store.path and _mark(store.path, _hash(secret)).exists():
        return None
    try:
        return _holder(store, secret, quick=True)
    except PlatctlError:  # a kept connection is dead once its database has been restarted
        return _holder(store, secret, quick=False)


def _holder(store: Store, secret: str, *, quick: bool) -> TokenHolder | None:
    with store.reading(quick=quick) as connection:
        found = connection.execute(_HOLDER, {"hash": _hash(secret)}).first()
    return TokenHolder(*found) if found else None


def _valid(connection: Connection) -> dict[str, str]:
    names = connection.scalars(select(token.c.name).where(_IS_VALID).order_by(token.c.id))
    return {name.casefold(): name for name in names}


def _hash(secret: str) -> str:
    """A token is 256 random bits, so a salt or a slow hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
