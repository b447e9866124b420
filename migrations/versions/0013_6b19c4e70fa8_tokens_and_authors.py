"""Named tokens, whose holders sign their loads, specifications and runs."""

import sqlalchemy as sa
from alembic import op

revision = "6b19c4e70fa8"
down_revision = "d84e0b9a35c2"


def upgrade() -> None:
    op.create_table(
        "token",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("hash", sa.Text(), nullable=False),
        sa.Column("revoked_at", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("id", name="pk_token"),
        sa.UniqueConstraint("hash", name="uq_token_hash"),
    )
    for table in ("load", "spec_version", "analysis_run"):
        op.add_column(table, sa.Column("author", sa.Text(), nullable=True))
