"""A swing has a slope in the plant's units, and a curve says where it leaves the data."""

import sqlalchemy as sa
from alembic import op

revision = "3c58e1f7b20d"
down_revision = "a6d20b7e93f1"


def upgrade() -> None:
    for name in ("slope", "slope_low", "slope_high", "slope_per", "slope_from", "slope_to"):
        op.add_column("influence", sa.Column(name, sa.Double(), nullable=True))
    op.add_column("influence", sa.Column("slope_per_unit", sa.Text(), nullable=True))
    for name in ("extrapolation", "outside_grade"):
        op.add_column("curve_point", sa.Column(name, sa.Boolean(), nullable=True))
