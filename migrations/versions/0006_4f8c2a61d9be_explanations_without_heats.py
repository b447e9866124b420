"""A sample that belongs to no heat can be explained."""

import sqlalchemy as sa
from alembic import op

revision = "4f8c2a61d9be"
down_revision = "e29b5a7c40d3"


def upgrade() -> None:
    with op.batch_alter_table("explained_gap") as batch:
        batch.alter_column("heat", existing_type=sa.Text(), nullable=True)
