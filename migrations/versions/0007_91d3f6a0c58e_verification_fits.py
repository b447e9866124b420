"""A model may keep the fit that was verified, its R² may leave out wild results, and models and
runs record their method's version."""

import sqlalchemy as sa
from alembic import op

revision = "91d3f6a0c58e"
down_revision = "4f8c2a61d9be"


def upgrade() -> None:
    op.add_column("model", sa.Column("verification_description", sa.JSON(), nullable=True))
    op.add_column("model", sa.Column("verification_graph", sa.LargeBinary(), nullable=True))
    op.add_column("model_metric", sa.Column("wild_results", sa.Integer(), nullable=True))
    for table in ("model", "analysis_run"):
        op.add_column(
            table, sa.Column("method_version", sa.Integer(), nullable=False, server_default="1")
        )
