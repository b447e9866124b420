"""A limit on a property may be for one test condition."""

import sqlalchemy as sa
from alembic import op

revision = "e29b5a7c40d3"
down_revision = "c7a0e4f35b18"


def upgrade() -> None:
    op.add_column("spec_entry", sa.Column("condition", sa.Text(), nullable=True))
