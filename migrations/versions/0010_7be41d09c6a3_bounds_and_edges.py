"""A dataset keeps its results that are bounds, and the edges at which its results stop."""

import sqlalchemy as sa
from alembic import op

revision = "7be41d09c6a3"
down_revision = "3c58e1f7b20d"


def upgrade() -> None:
    op.create_table(
        "dataset_bound",
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("sample_id", sa.Integer(), nullable=False),
        sa.Column("property", sa.Text(), nullable=False),
        sa.Column("qualifier", sa.Text(), nullable=False),
        sa.Column("value", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["dataset_id"], ["dataset.id"], name="fk_dataset_bound_dataset_id"),
        sa.PrimaryKeyConstraint("dataset_id", "sample_id", "property", name="pk_dataset_bound"),
    )
    op.create_table(
        "dataset_edge",
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("property", sa.Text(), nullable=False),
        sa.Column("grade", sa.Text(), nullable=True),
        sa.Column("side", sa.Text(), nullable=False),
        sa.Column("last_pass", sa.Double(), nullable=False),
        sa.Column("cut", sa.Double(), nullable=False),
        sa.Column("specified", sa.Boolean(), nullable=False),
        sa.Column("beyond", sa.Integer(), nullable=False),
        sa.Column("due", sa.Double(), nullable=False),
        sa.Column("corrected", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["dataset_id"], ["dataset.id"], name="fk_dataset_edge_dataset_id"),
        sa.PrimaryKeyConstraint("dataset_id", "position", name="pk_dataset_edge"),
    )
    op.add_column("model_metric", sa.Column("bounds", sa.Integer(), nullable=True))
    op.add_column("model_metric", sa.Column("estimated_mae", sa.Double(), nullable=True))
