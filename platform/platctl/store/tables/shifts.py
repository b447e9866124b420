"""What changed: the shift of a period's mean against the time before, and its parts."""

from sqlalchemy import Boolean, Column, Double, Integer, Text

from platctl.store.tables.columns import answer_table

# `typical` is the earlier mean and `measured` the period's. `same_mix` is the shift less the grade
# mix. A verdict is clear, possible or chance, and a day reads 2025-03-01.
explained_shift = answer_table(
    "explained_shift",
    Column("property", Text, primary_key=True),
    Column("unit", Text),
    Column("grade", Text),
    Column("typical", Double, nullable=False),
    Column("predicted", Double, nullable=False),
    Column("measured", Double, nullable=False),
    Column("shift", Double, nullable=False),
    Column("shift_low", Double),
    Column("shift_high", Double),
    Column("shift_verdict", Text),
    Column("same_mix", Double, nullable=False),
    Column("same_mix_low", Double),
    Column("same_mix_high", Double),
    Column("same_mix_verdict", Text),
    Column("heats", Integer, nullable=False),
    Column("first_day", Text, nullable=False),
    Column("last_day", Text, nullable=False),
    Column("earlier_heats", Integer, nullable=False),
    Column("earlier_first_day", Text, nullable=False),
    Column("earlier_last_day", Text, nullable=False),
    Column("extrapolation", Boolean, nullable=False),
)

# `kind` is parameter, grade (the mix), unexplained or unmodelled (the heats that no model fits).
shift_contribution = answer_table(
    "shift_contribution",
    Column("property", Text, primary_key=True),
    Column("rank", Integer, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("parameter", Text),
    Column("step", Text),
    Column("value", Double),
    Column("text_value", Text),
    Column("typical_value", Double),
    Column("typical_text_value", Text),
    Column("contribution", Double, nullable=False),
    Column("low", Double),
    Column("high", Double),
    Column("verdict", Text),
)
