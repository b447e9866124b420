"""Operating windows, and how the past heats inside and outside them fared."""

from sqlalchemy import Column, Double, Integer, Text

from platctl.store.tables.columns import answer_table

# A row for each varied parameter. The chances, and `lands_in_window`, are the whole window's.
window_range = answer_table(
    "window_range",
    Column("position", Integer, primary_key=True),
    Column("parameter", Text, nullable=False),
    Column("unit", Text),
    *(Column(name, Double, nullable=False) for name in ("low", "aim", "high")),
    *(Column(name, Double, nullable=False) for name in ("chance", "mean_chance")),
    *(Column(name, Text) for name in ("low_set_by", "high_set_by")),
    *(Column(name, Double) for name in ("present_aim", "scatter", "lands_inside")),
    *(Column(name, Double) for name in ("lands_in_window", "aim_chance", "present_chance")),
    Column("grade", Text),
    Column("shortfall", Text),
)

# `among` is all or unseen, and `place` is inside or outside. `low` and `high` bound `passed`.
window_record = answer_table(
    "window_record",
    Column("position", Integer, primary_key=True),
    *(Column(name, Text, nullable=False) for name in ("among", "place")),
    Column("heats", Integer, nullable=False),
    Column("share", Double),
    *(Column(name, Integer, nullable=False) for name in ("failed_heats", "tests", "failed_tests")),
    *(Column(name, Double) for name in ("passed", "low", "high")),
)
