"""An export's results can stop at the limit of one band of a grade."""

import sqlalchemy as sa
from alembic import op

revision = "e7c3a15f82d4"
down_revision = "5b7e03c9d4a1"


def upgrade() -> None:
    op.add_column("dataset_edge", sa.Column("band", sa.Text(), nullable=True))
