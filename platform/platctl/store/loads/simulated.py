"""Whether the store has taken simulated data, or real data."""

from sqlalchemy import Connection, select

from platctl.store.tables.plant import load


def a_source(connection: Connection, *, simulated: bool) -> str | None:
    """The name of some source of simulated data, or of real data, that was ever loaded."""
    query = select(load.c.source).filter_by(simulated=simulated).limit(1)
    source: str | None = connection.scalar(query)
    return source
