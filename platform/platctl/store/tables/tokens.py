"""Who may use the server."""

from sqlalchemy import Column, DateTime, Text

from platctl.store.tables.columns import dated_table

# A revoked token stays, to say who once bore a name. Its name may be given to a new one.
token = dated_table(
    "token",
    Column("name", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("hash", Text, nullable=False, unique=True),
    Column("revoked_at", DateTime),
)
