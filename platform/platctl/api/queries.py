"""Asking the store in SQL."""

from contextlib import AbstractContextManager

from sqlalchemy import select

from platctl import bundled
from platctl.errors import PlatctlError, suggestion
from platctl.store.connection import Store
from platctl.store.queries import Answer, named_queries, read_only
from platctl.store.tables.plant import load

__all__ = ["Answer", "holds_simulated_data", "named_queries", "query_text", "run_query"]


def query_text(query: str) -> str:
    """The SQL of a named query; any other text of several words is SQL already."""
    if len(query.split()) > 1:
        return query
    name = query.strip().lower().replace("-", "_").removesuffix(".sql")
    if name not in named_queries():
        raise PlatctlError(f"There is no query named {query}. {suggestion(name, named_queries())}")
    return bundled.sql_text("queries", name)


def run_query(store: Store, query: str) -> AbstractContextManager[Answer]:
    """Run a SELECT or a named query: `with run_query(store, "top_three") as answer: ...`"""
    return read_only(store, query_text(query))


def holds_simulated_data(store: Store) -> bool:
    with store.reading() as connection:
        return connection.scalar(select(load.c.id).where(load.c.simulated).limit(1)) is not None
