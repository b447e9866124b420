"""PostgreSQL is told that a heat, billet or sample has some fifty values.

Its own estimate comes from a few thousand pages, each of which holds the values of one or two
owners. In a large store it then expects thousands of values for each, and reads them all to find
those of a night's billets.
"""

from alembic import op

revision = "6c0e2f94b7d1"
down_revision = "a96e40c8b153"


def upgrade() -> None:
    if op.get_bind().dialect.name == "postgresql":
        op.execute("ALTER TABLE measurement ALTER COLUMN owner_id SET (n_distinct = -0.02)")
        op.execute("ANALYZE measurement (owner_id)")
