"""Ladle trims: what to add to a melt, and what comes of it."""

from sqlalchemy import Boolean, Column, Double, Integer, Text

from platctl.store.tables.columns import answer_table

# The chances are blank where no model judged the properties.
ladle_trim = answer_table(
    "ladle_trim",
    Column("heat", Text),
    Column("grade", Text),
    *(Column(name, Double, nullable=False) for name in ("tonnes", "cost")),
    *(Column(name, Double) for name in ("present_chance", "chance")),
    Column("extrapolation", Boolean, nullable=False),
    Column("note", Text),
)

trim_addition = answer_table(
    "trim_addition",
    Column("position", Integer, primary_key=True),
    Column("addition", Text, nullable=False),
    *(Column(name, Double, nullable=False) for name in ("kg", "cost", "price")),
)

# `name` is an element or a formula.
trim_analysis = answer_table(
    "trim_analysis",
    Column("position", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("unit", Text),
    *(Column(name, Double) for name in ("present", "trimmed", "minimum", "maximum")),
    Column("typed", Boolean, nullable=False),
)

trim_property = answer_table(
    "trim_property",
    Column("property", Text, primary_key=True),
    Column("unit", Text),
    *(Column(name, Double) for name in ("present", "predicted", "low", "high")),
    *(Column(name, Double) for name in ("minimum", "maximum", "present_chance", "chance")),
)

# Where no trim would do: the grades that the heat could still become.
trim_grade = answer_table(
    "trim_grade",
    Column("grade", Text, primary_key=True),
    Column("cost", Double, nullable=False),
    Column("chance", Double),
    Column("note", Text),
)
