"""The specifications hold the additions that a ladle can be trimmed with."""

import sqlalchemy as sa
from alembic import op

revision = "b4f19d2c7e60"
down_revision = "e7c3a15f82d4"


def upgrade() -> None:
    op.add_column("spec_entry", sa.Column("element", sa.Text(), nullable=True))
    op.add_column("spec_entry", sa.Column("content", sa.Double(), nullable=True))
    op.add_column("spec_entry", sa.Column("recovery", sa.Double(), nullable=True))
