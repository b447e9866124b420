"""The shift of a period's mean, and what each parameter added to it."""

import sqlalchemy as sa
from alembic import op

revision = "2d7a94c1e5f3"
down_revision = "8e2c6f41b7a9"


def upgrade() -> None:
    op.create_table(
        "explained_shift",
        sa.Column("analysis_run_id", sa.Integer(), nullable=False),
        sa.Column("property", sa.Text(), nullable=False),
        sa.Column("unit", sa.Text(), nullable=True),
        sa.Column("grade", sa.Text(), nullable=True),
        sa.Column("typical", sa.Double(), nullable=False),
        sa.Column("predicted", sa.Double(), nullable=False),
        sa.Column("measured", sa.Double(), nullable=False),
        sa.Column("shift", sa.Double(), nullable=False),
        sa.Column("shift_low", sa.Double(), nullable=True),
        sa.Column("shift_high", sa.Double(), nullable=True),
        sa.Column("shift_verdict", sa.Text(), nullable=True),
        sa.Column("same_mix", sa.Double(), nullable=False),
        sa.Column("same_mix_low", sa.Double(), nullable=True),
        sa.Column("same_mix_high", sa.Double(), nullable=True),
        sa.Column("same_mix_verdict", sa.Text(), nullable=True),
        sa.Column("heats", sa.Integer(), nullable=False),
        sa.Column("first_day", sa.Text(), nullable=False),
        sa.Column("last_day", sa.Text(), nullable=False),
        sa.Column("earlier_heats", sa.Integer(), nullable=False),
        sa.Column("earlier_first_day", sa.Text(), nullable=False),
        sa.Column("earlier_last_day", sa.Text(), nullable=False),
        sa.Column("extrapolation", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["analysis_run_id"], ["analysis_run.id"], name="fk_explained_shift_analysis_run_id"
        ),
        sa.PrimaryKeyConstraint("analysis_run_id", "property", name="pk_explained_shift"),
    )
    op.create_table(
        "shift_contribution",
        sa.Column("analysis_run_id", sa.Integer(), nullable=False),
        sa.Column("property", sa.Text(), nullable=False),
        sa.Column("rank", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("parameter", sa.Text(), nullable=True),
        sa.Column("step", sa.Text(), nullable=True),
        sa.Column("value", sa.Double(), nullable=True),
        sa.Column("text_value", sa.Text(), nullable=True),
        sa.Column("typical_value", sa.Double(), nullable=True),
        sa.Column("typical_text_value", sa.Text(), nullable=True),
        sa.Column("contribution", sa.Double(), nullable=False),
        sa.Column("low", sa.Double(), nullable=True),
        sa.Column("high", sa.Double(), nullable=True),
        sa.Column("verdict", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["analysis_run_id"], ["analysis_run.id"], name="fk_shift_contribution_analysis_run_id"
        ),
        sa.PrimaryKeyConstraint(
            "analysis_run_id", "property", "rank", name="pk_shift_contribution"
        ),
    )
