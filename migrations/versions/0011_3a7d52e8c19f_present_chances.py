"""A proposal keeps today's chance and its need of a trial, and its values their scatter."""

import sqlalchemy as sa
from alembic import op

revision = "3a7d52e8c19f"
down_revision = "7be41d09c6a3"


def upgrade() -> None:
    op.add_column("proposal", sa.Column("present_chance", sa.Double(), nullable=True))
    op.add_column("proposal", sa.Column("trial_first", sa.Text(), nullable=True))
    op.add_column("proposed_value", sa.Column("scatter", sa.Double(), nullable=True))
    op.add_column("proposed_value", sa.Column("held", sa.Text(), nullable=True))
