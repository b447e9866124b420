"""Whether the data are simulated. A quick query asks this, so it needs no data frames."""

from sqlalchemy import Connection, select

from platctl.store.tables.plant import load


def a_source(connection: Connection, *, simulated: bool) -> str | None:
    """The name of some source of simulated data, or of real data, that was ever loaded."""
    query = select(load.c.source).filter_by(simulated=simulated).limit(1)
    source: str | None = connection.scalar(query)
    return source
