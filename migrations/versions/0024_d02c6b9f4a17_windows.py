"""Operating windows are stored."""

import sqlalchemy as sa
from alembic import op

revision = "d02c6b9f4a17"
down_revision = "71e8a3c05d96"


def upgrade() -> None:
    ranges, counts = ("low", "aim", "high"), ("failed_heats", "tests", "failed_tests")
    landing = "present_aim", "scatter", "lands_inside", "lands_in_window"
    tables = {
        "window_range": [
            sa.Column("parameter", sa.Text(), nullable=False),
            sa.Column("unit", sa.Text()),
            *(
                sa.Column(n, sa.Double(), nullable=False)
                for n in (*ranges, "chance", "mean_chance")
            ),
            *(sa.Column(name, sa.Text()) for name in ("low_set_by", "high_set_by")),
            *(sa.Column(name, sa.Double()) for name in (*landing, "aim_chance", "present_chance")),
            *(sa.Column(name, sa.Text()) for name in ("grade", "shortfall")),
        ],
        "window_record": [
            *(sa.Column(name, sa.Text(), nullable=False) for name in ("among", "place")),
            sa.Column("heats", sa.Integer(), nullable=False),
            sa.Column("share", sa.Double()),
            *(sa.Column(name, sa.Integer(), nullable=False) for name in counts),
            *(sa.Column(name, sa.Double()) for name in ("passed", "low", "high")),
        ],
    }
    for table, columns in tables.items():
        op.create_table(
            table,
            sa.Column("analysis_run_id", sa.Integer(), nullable=False),
            sa.Column("position", sa.Integer(), nullable=False),
            *columns,
            sa.ForeignKeyConstraint(
                ["analysis_run_id"], ["analysis_run.id"], name=f"fk_{table}_analysis_run_id"
            ),
            sa.PrimaryKeyConstraint("analysis_run_id", "position", name=f"pk_{table}"),
        )
