"""A model may be the refresh of another, and a comparison counts the heats that had a stand-in."""

import sqlalchemy as sa
from alembic import op

revision = "d84e0b9a35c2"
down_revision = "3a7d52e8c19f"


def upgrade() -> None:
    op.create_table(
        "model_refresh",
        sa.Column("model_id", sa.Integer(), nullable=False),
        sa.Column("parent_id", sa.Integer(), nullable=False),
        sa.Column("results", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["model_id"], ["model.id"], name="fk_model_refresh_model_id"),
        sa.ForeignKeyConstraint(["parent_id"], ["model.id"], name="fk_model_refresh_parent_id"),
        sa.PrimaryKeyConstraint("model_id", name="pk_model_refresh"),
    )
    op.add_column("comparison_result", sa.Column("stand_in_heats", sa.Integer(), nullable=True))
