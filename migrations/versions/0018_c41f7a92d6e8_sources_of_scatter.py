"""The sources of a property's scatter, and the shares of its steps and inputs."""

import sqlalchemy as sa
from alembic import op

revision = "c41f7a92d6e8"
down_revision = "2c9d71e5a0b4"


def upgrade() -> None:
    op.create_table(
        "variance_source",
        sa.Column("analysis_run_id", sa.Integer(), nullable=False),
        sa.Column("property", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("sd", sa.Double(), nullable=False),
        sa.Column("share", sa.Double(), nullable=True),
        sa.Column("sd_low", sa.Double(), nullable=True),
        sa.Column("sd_high", sa.Double(), nullable=True),
        sa.Column("share_within_grade", sa.Double(), nullable=True),
        sa.Column("unit", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["analysis_run_id"], ["analysis_run.id"], name="fk_variance_source_analysis_run_id"
        ),
        sa.PrimaryKeyConstraint("analysis_run_id", "property", "source", name="pk_variance_source"),
    )
    op.create_table(
        "variance_step",
        sa.Column("analysis_run_id", sa.Integer(), nullable=False),
        sa.Column("property", sa.Text(), nullable=False),
        sa.Column("step", sa.Text(), nullable=False),
        sa.Column("share", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["analysis_run_id"], ["analysis_run.id"], name="fk_variance_step_analysis_run_id"
        ),
        sa.PrimaryKeyConstraint("analysis_run_id", "property", "step", name="pk_variance_step"),
    )
    op.create_table(
        "variance_input",
        sa.Column("analysis_run_id", sa.Integer(), nullable=False),
        sa.Column("property", sa.Text(), nullable=False),
        sa.Column("parameter", sa.Text(), nullable=False),
        sa.Column("step", sa.Text(), nullable=False),
        sa.Column("share", sa.Double(), nullable=False),
        sa.Column("scatter", sa.Double(), nullable=True),
        sa.Column("parameter_unit", sa.Text(), nullable=True),
        sa.Column("sd", sa.Double(), nullable=True),
        sa.Column("halved_sd", sa.Double(), nullable=True),
        sa.Column("failure_chance", sa.Double(), nullable=True),
        sa.Column("halved_failure_chance", sa.Double(), nullable=True),
        sa.Column("verdict", sa.Text(), nullable=True),
        sa.Column("partners", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["analysis_run_id"], ["analysis_run.id"], name="fk_variance_input_analysis_run_id"
        ),
        sa.PrimaryKeyConstraint(
            "analysis_run_id", "property", "parameter", name="pk_variance_input"
        ),
    )
