"""The stored answers of `chart`."""

import sqlalchemy as sa
from alembic import op

revision = "5b7e03c9d4a1"
down_revision = "9a41e6b3d70c"


def upgrade() -> None:
    _create(
        "chart_point",
        "position",
        sa.Column("heat", sa.Text()),
        sa.Column("time", sa.DateTime()),
        sa.Column("grade", sa.Text()),
        *(sa.Column(name, sa.Double()) for name in ("value", "centre", "low", "high")),
        sa.Column("signal", sa.Boolean(), nullable=False),
        *(sa.Column(name, sa.Double()) for name in ("ewma", "ewma_low", "ewma_high")),
        *(sa.Column(name, sa.Boolean(), nullable=False) for name in ("ewma_signal", "reference")),
        *(sa.Column(f"error{end}", sa.Double()) for end in ("", "_centre", "_low", "_high")),
        sa.Column("error_signal", sa.Boolean(), nullable=False),
        sa.Column("cause", sa.Text()),
        sa.Column("dimension", sa.Double()),
        sa.Column("tests", sa.Integer(), nullable=False),
        sa.Column("bound", sa.Text()),
        sa.Column("sample_id", sa.Integer()),
    )
    _create(
        "chart_step",
        "number",
        *(sa.Column(name, sa.Text()) for name in ("heat", "earliest_heat", "latest_heat")),
        *(sa.Column(name, sa.DateTime()) for name in ("time", "earliest_time", "latest_time")),
        *(sa.Column(name, sa.Double()) for name in ("size", "low", "high")),
        *(sa.Column(name, sa.Double()) for name in ("error_size", "error_low", "error_high")),
        sa.Column("gradual", sa.Boolean(), nullable=False),
        sa.Column("cause", sa.Text()),
        sa.Column("position", sa.Integer(), nullable=False),
    )


def _create(table: str, key: str, *columns: sa.schema.SchemaItem) -> None:
    op.create_table(
        table,
        sa.Column("analysis_run_id", sa.Integer(), nullable=False),
        sa.Column(key, sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("unit", sa.Text()),
        *columns,
        sa.ForeignKeyConstraint(
            ["analysis_run_id"], ["analysis_run.id"], name=f"fk_{table}_analysis_run_id"
        ),
        sa.PrimaryKeyConstraint("analysis_run_id", key, name=f"pk_{table}"),
    )
