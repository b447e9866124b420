"""Ladle trims are stored."""

import sqlalchemy as sa
from alembic import op

revision = "71e8a3c05d96"
down_revision = "b4f19d2c7e60"


def upgrade() -> None:
    _answer_table(
        "ladle_trim",
        [],
        sa.Column("heat", sa.Text()),
        sa.Column("grade", sa.Text()),
        *_numbers("tonnes", "cost", nullable=False),
        *_numbers("present_chance", "chance"),
        sa.Column("extrapolation", sa.Boolean(), nullable=False),
        sa.Column("note", sa.Text()),
    )
    _answer_table(
        "trim_addition",
        ["position"],
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("addition", sa.Text(), nullable=False),
        *_numbers("kg", "cost", "price", nullable=False),
    )
    _answer_table(
        "trim_analysis",
        ["position"],
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("unit", sa.Text()),
        *_numbers("present", "trimmed", "minimum", "maximum"),
        sa.Column("typed", sa.Boolean(), nullable=False),
    )
    _answer_table(
        "trim_property",
        ["property"],
        sa.Column("property", sa.Text(), nullable=False),
        sa.Column("unit", sa.Text()),
        *_numbers("present", "predicted", "low", "high"),
        *_numbers("minimum", "maximum", "present_chance", "chance"),
    )
    _answer_table(
        "trim_grade",
        ["grade"],
        sa.Column("grade", sa.Text(), nullable=False),
        *_numbers("cost", nullable=False),
        *_numbers("chance"),
        sa.Column("note", sa.Text()),
    )


def _numbers(*names: str, nullable: bool = True) -> list[sa.schema.SchemaItem]:
    return [sa.Column(name, sa.Double(), nullable=nullable) for name in names]


def _answer_table(name: str, keys: list[str], *columns: sa.schema.SchemaItem) -> None:
    op.create_table(
        name,
        sa.Column("analysis_run_id", sa.Integer(), nullable=False),
        *columns,
        sa.ForeignKeyConstraint(
            ["analysis_run_id"], ["analysis_run.id"], name=f"fk_{name}_analysis_run_id"
        ),
        sa.PrimaryKeyConstraint("analysis_run_id", *keys, name=f"pk_{name}"),
    )
