"""The stored answers of `review`."""

import sqlalchemy as sa
from alembic import op

revision = "9a41e6b3d70c"
down_revision = "c41f7a92d6e8"


def upgrade() -> None:
    op.create_table(
        "review_summary",
        sa.Column("analysis_run_id", sa.Integer(), nullable=False),
        sa.Column("since", sa.Date()),
        sa.Column("until", sa.Date()),
        sa.Column("headline", sa.Text(), nullable=False),
        sa.Column("is_quiet", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["analysis_run_id"], ["analysis_run.id"], name="fk_review_summary_analysis_run_id"
        ),
        sa.PrimaryKeyConstraint("analysis_run_id", name="pk_review_summary"),
    )
    op.create_table(
        "review_finding",
        sa.Column("analysis_run_id", sa.Integer(), nullable=False),
        sa.Column("rank", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("is_change", sa.Boolean(), nullable=False),
        sa.Column("grade", sa.Text()),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("others", sa.Text()),
        sa.Column("finding", sa.Text(), nullable=False),
        sa.Column("details", sa.Text(), nullable=False),
        sa.Column("next_step", sa.Text(), nullable=False),
        sa.Column("stake", sa.Double(), nullable=False),
        sa.Column("size", sa.Double()),
        sa.Column("unit", sa.Text()),
        sa.Column("heats", sa.Integer()),
        sa.Column("first_day", sa.Date()),
        sa.Column("last_day", sa.Date()),
        sa.Column("p_value", sa.Double()),
        sa.ForeignKeyConstraint(
            ["analysis_run_id"], ["analysis_run.id"], name="fk_review_finding_analysis_run_id"
        ),
        sa.PrimaryKeyConstraint("analysis_run_id", "rank", name="pk_review_finding"),
    )
