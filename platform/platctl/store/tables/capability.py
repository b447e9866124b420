"""How far each grade keeps from its limits."""

from sqlalchemy import Column, Double, Integer, Text

from platctl.store.tables.columns import answer_table

# The worst row has `position` 1. `failed` and `expected_failures` are counts among the `samples`.
capability_result = answer_table(
    "capability_result",
    Column("position", Integer, primary_key=True),
    Column("grade", Text),
    Column("condition", Text),
    Column("band", Text),
    Column("property", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("unit", Text),
    Column("verdict", Text, nullable=False),
    Column("samples", Integer, nullable=False),
    Column("heats", Integer, nullable=False),
    *(Column(name, Double) for name in ("minimum", "maximum", "mean", "sd")),
    *(Column(name, Double) for name in ("cpk", "ppk", "ppk_low", "ppk_high")),
    Column("failed", Integer),
    *(Column(name, Double) for name in ("expected_failures", "failed_share", "expected_share")),
    Column("misfit", Text),
    Column("characteristic", Double),
    Column("characteristic_side", Text),
    *(Column(name, Double) for name in ("lowest", "p05", "median", "p95", "highest")),
    Column("effective_samples", Double),
    Column("note", Text),
)
