"""A limit can be for one dimension, or for a band of a parameter."""

import sqlalchemy as sa
from alembic import op

revision = "8e2c6f41b7a9"
down_revision = "f05c83d7a2e6"


def upgrade() -> None:
    op.add_column("spec_entry", sa.Column("band", sa.Text(), nullable=True))
    op.add_column("spec_entry", sa.Column("band_spans", sa.Text(), nullable=True))
