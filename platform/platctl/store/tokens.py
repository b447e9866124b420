"""Named tokens. Only their hashes are kept, so the store cannot give one away."""

import hashlib
import secrets
from dataclasses import dataclass
from threading import Lock
from typing import Literal

import polars as pl
from sqlalchemy import Connection, bindparam, insert, select, update
from sqlalchemy.exc import SQLAlchemyError

from platctl.errors import Code, PlatctlError, UsageError, unknown_name
from platctl.store.connection import Store
from platctl.store.frames import read_frame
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


def revoke(connection: Connection, name: str) -> None:
    valid = _valid(connection)
    if not (stored := valid.get(name.casefold())):
        cause = f"There is no valid token named {name}."
        raise unknown_name(cause, name, list(valid.values()), argument="name")
    named = update(token).where(_IS_VALID, token.c.name == stored)
    connection.execute(named.values(revoked_at=now()))


def read_tokens(connection: Connection) -> pl.DataFrame:

    query = select(*token.c["name", "role", "created_at", "revoked_at"])
    return read_frame(connection, query.order_by(token.c.id))


class TokenCheck:
    """Says whose a token is. It asks the store each time, so a revocation counts at once.

    Threads may share it. On PostgreSQL it keeps one idle connection until `close`, since making
    one takes far longer than the check.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._kept: Connection | None = None
        self._turn = Lock()

    def holder(self, secret: str) -> TokenHolder | None:
        """None for a token that is unknown or revoked."""
        if not secret.startswith(_PREFIX):
            return None
        if not self._store.path:
            with self._turn:
                try:
                    return _holder(self._connection(), secret)
                except SQLAlchemyError:  # the server may have been restarted
                    self._drop()
        elif not self._store.path.exists():  # connecting would make an empty file
            cause = f"There is no store at {self._store.label} any more."
            raise PlatctlError(cause, "Put it back.", code=Code.NO_STORE)
        with self._store.reading(quick=True) as connection:
            return _holder(connection, secret)

    def close(self) -> None:
        with self._turn:
            self._drop()

    def _connection(self) -> Connection:
        if self._kept is None:
            # An open transaction would hold up an upgrade, and a pooler's connection.
            self._kept = self._store.engine.connect()
            self._kept.execution_options(isolation_level="AUTOCOMMIT")
        return self._kept

    def _drop(self) -> None:
        if self._kept is not None:
            self._kept.invalidate()
            self._kept.close()
            self._kept = None


def _holder(connection: Connection, secret: str) -> TokenHolder | None:
    found = connection.execute(_HOLDER, {"hash": _hash(secret)}).first()
    return TokenHolder(*found) if found else None


def _valid(connection: Connection) -> dict[str, str]:
    names = connection.scalars(select(token.c.name).where(_IS_VALID).order_by(token.c.id))
    return {name.casefold(): name for name in names}


def _hash(secret: str) -> str:
    """A token is 256 random bits, so a salt or a slow hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
