"""The specifications hold the plant's own formulas."""

import sqlalchemy as sa
from alembic import op

revision = "a6d20b7e93f1"
down_revision = "91d3f6a0c58e"


def upgrade() -> None:
    op.add_column("spec_entry", sa.Column("formula", sa.Text(), nullable=True))
