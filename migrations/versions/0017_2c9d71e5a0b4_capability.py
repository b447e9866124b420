"""The stored answers of `capability`."""

import sqlalchemy as sa
from alembic import op

revision = "2c9d71e5a0b4"
down_revision = "2d7a94c1e5f3"


def upgrade() -> None:
    op.create_table(
        "capability_result",
        sa.Column("analysis_run_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        *(sa.Column(name, sa.Text()) for name in ("grade", "condition", "band")),
        sa.Column("property", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("unit", sa.Text()),
        sa.Column("verdict", sa.Text(), nullable=False),
        sa.Column("samples", sa.Integer(), nullable=False),
        sa.Column("heats", sa.Integer(), nullable=False),
        *(sa.Column(name, sa.Double()) for name in ("minimum", "maximum", "mean", "sd")),
        *(sa.Column(name, sa.Double()) for name in ("cpk", "ppk", "ppk_low", "ppk_high")),
        sa.Column("failed", sa.Integer()),
        sa.Column("expected_failures", sa.Double()),
        sa.Column("failed_share", sa.Double()),
        sa.Column("expected_share", sa.Double()),
        sa.Column("misfit", sa.Text()),
        sa.Column("characteristic", sa.Double()),
        sa.Column("characteristic_side", sa.Text()),
        *(sa.Column(name, sa.Double()) for name in ("lowest", "p05", "median", "p95", "highest")),
        sa.Column("effective_samples", sa.Double()),
        sa.Column("note", sa.Text()),
        sa.ForeignKeyConstraint(
            ["analysis_run_id"], ["analysis_run.id"], name="fk_capability_result_analysis_run_id"
        ),
        sa.PrimaryKeyConstraint("analysis_run_id", "position", name="pk_capability_result"),
    )
