"""Adopted proposals are stored, with their pages to sign and what came of them."""

import sqlalchemy as sa
from alembic import op

revision = "a96e40c8b153"
down_revision = "38f5d1a7e2cb"


def _refers(table: str, column: str, target: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint([column], [f"{target}.id"], name=f"fk_{table}_{column}")


def _of_a_check(table: str, *parts: sa.Column, keys: tuple[str, ...] = ()) -> None:
    op.create_table(
        table,
        sa.Column("analysis_run_id", sa.Integer(), nullable=False),
        sa.Column("adoption_id", sa.Integer(), nullable=False),
        *parts,
        _refers(table, "analysis_run_id", "analysis_run"),
        _refers(table, "adoption_id", "adoption"),
        sa.PrimaryKeyConstraint("analysis_run_id", "adoption_id", *keys, name=f"pk_{table}"),
    )


def upgrade() -> None:
    texts = "change", "money", "risk", "evidence", "unknowns", "trial"
    op.create_table(
        "proposal_page",
        sa.Column("analysis_run_id", sa.Integer(), nullable=False),
        sa.Column("proposal_run_id", sa.Integer(), nullable=False),
        sa.Column("rank", sa.Integer(), nullable=False),
        sa.Column("tonnage", sa.Double()),
        sa.Column("yearly_saving", sa.Double()),
        *(sa.Column(name, sa.Text()) for name in texts),
        _refers("proposal_page", "analysis_run_id", "analysis_run"),
        _refers("proposal_page", "proposal_run_id", "analysis_run"),
        sa.PrimaryKeyConstraint("analysis_run_id", "proposal_run_id", name="pk_proposal_page"),
    )
    op.create_table(
        "adoption",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("proposal_run_id", sa.Integer(), nullable=False),
        sa.Column("period", sa.Integer(), nullable=False),
        sa.Column("rank", sa.Integer(), nullable=False),
        sa.Column("since", sa.Date(), nullable=False),
        sa.Column("until", sa.Date()),
        sa.Column("tonnage", sa.Double()),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text()),
        _refers("adoption", "proposal_run_id", "analysis_run"),
        sa.PrimaryKeyConstraint("id", name="pk_adoption"),
    )
    _of_a_check(
        "adoption_check",
        sa.Column("until", sa.Date()),
        sa.Column("headline", sa.Text(), nullable=False),
    )
    _of_a_check(
        "adoption_figure",
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("figure", sa.Text(), nullable=False),
        sa.Column("name", sa.Text()),
        sa.Column("unit", sa.Text()),
        *(sa.Column(name, sa.Double()) for name in ("before", "promised", "actual", "low", "high")),
        sa.Column("heats", sa.Integer(), nullable=False),
        sa.Column("verdict", sa.Text()),
        keys=("position",),
    )
