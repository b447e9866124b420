"""Asking the store in SQL."""

from __future__ import annotations

from contextlib import AbstractContextManager
from typing import Annotated

from pydantic import Field

from platctl.api.use_case import use_case
from platctl.arguments import Text, give
from platctl.progress import Progress, silent
from platctl.store.confined.allowed import Relation, relations
from platctl.store.connection import Store
from platctl.store.queries import QueryResult, questions, read_confined, read_only, sql_of

Seconds = Annotated[float, Field(gt=0), give("a number of seconds above 0")]


@use_case
def run_query(
    store: Store,
    query: Text,
    *,
    timeout: Seconds = 60,
    confined: bool = False,
    progress: Progress = silent,
) -> AbstractContextManager[QueryResult]:
    """Run a SELECT or a named query: `with run_query(store, "top_three") as answer: ...`

    The database may work on it for `timeout` seconds. The time that the caller spends
    between rows does not count.

    `confined` is for SQL from people who may see the plant's data and nothing else. Whatever the
    store's user may do, it then reads only platctl's tables, without the tokens, and the views on
    them, and calls only functions that compute. A large answer is cut, and its `notes` say so.
    """
    return (read_confined if confined else read_only)(store, sql_of(query), timeout, progress)


@use_case
def list_relations(store: Store) -> list[Relation]:
    """platctl's views and then its tables, with their columns: what a confined query may read."""
    with store.reading() as connection:
        return relations(connection)


@use_case
def named_queries() -> dict[str, str]:
    """The name of each ready-made query, with the question that it answers."""
    return questions()


@use_case
def query_text(query: Text) -> str:
    """The SQL of a named query. Any other text of several words is SQL already."""
    return sql_of(query)
