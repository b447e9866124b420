"""Letting colleagues and programs use a server on this store."""

from __future__ import annotations

from typing import Annotated

import polars as pl
from pydantic import StringConstraints

from platctl.api.use_case import use_case
from platctl.arguments import give
from platctl.progress import Progress, silent
from platctl.store.connection import Store
from platctl.store.tokens import Role, TokenHolder, holder_of, issue, read_tokens, revoke

TokenName = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=60, pattern=r"^\P{C}*$"),
    give("a name of 1 to 60 visible characters"),
]


@use_case
def add_token(store: Store, name: TokenName, role: Role, *, progress: Progress = silent) -> str:
    """Make a token. It cannot be shown again, since the store keeps only its hash.

    Args:
        name: Whose it is. It signs what its holder loads, trains, decides and asks.
        role: `predict` may only ask for predictions. `read` also sees every page and asks
            what-ifs. `write` also loads, trains and decides.
    """
    with store.writing(progress) as connection:
        return issue(connection, name, role)


@use_case
def revoke_token(store: Store, name: TokenName, *, progress: Progress = silent) -> None:
    """Running servers refuse the token from its next request on. Its name is free again."""
    revoke(store, name, progress)


@use_case
def token_holder(store: Store, token: str) -> TokenHolder | None:
    """Whose a token is, or None if it is unknown or revoked. It asks the store each time."""
    return holder_of(store, token)


@use_case
def list_tokens(store: Store) -> pl.DataFrame:
    """Each token's name and role, and when it was made and revoked, oldest first."""
    with store.reading() as connection:
        return read_tokens(connection)
