"""A stored answer, such as a grade's capability, may rest on no model."""

import sqlalchemy as sa
from alembic import op

revision = "f05c83d7a2e6"
down_revision = "6b19c4e70fa8"


def upgrade() -> None:
    with op.batch_alter_table("analysis_run") as batch:
        batch.alter_column("model_id", existing_type=sa.Integer(), nullable=True)
