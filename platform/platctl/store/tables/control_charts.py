"""The heats and the steps of control charts."""

from sqlalchemy import Boolean, Column, DateTime, Double, Integer, Text

from platctl.store.tables.columns import answer_table

# `signal` is of `value`. A heat that has no name is known by the `sample_id` of one of its tests.
chart_point = answer_table(
    "chart_point",
    Column("position", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("unit", Text),
    Column("heat", Text),
    Column("time", DateTime),
    Column("grade", Text),
    *(Column(name, Double) for name in ("value", "centre", "low", "high")),
    Column("signal", Boolean, nullable=False),
    *(Column(name, Double) for name in ("ewma", "ewma_low", "ewma_high")),
    *(Column(name, Boolean, nullable=False) for name in ("ewma_signal", "reference")),
    *(Column(name, Double) for name in ("error", "error_centre", "error_low", "error_high")),
    Column("error_signal", Boolean, nullable=False),
    Column("cause", Text),
    Column("dimension", Double),
    Column("tests", Integer, nullable=False),
    Column("bound", Text),
    Column("sample_id", Integer),
)

# `heat` is the first at the new level, and has this `position` among the points.
chart_step = answer_table(
    "chart_step",
    Column("number", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("unit", Text),
    *(Column(name, Text) for name in ("heat", "earliest_heat", "latest_heat")),
    *(Column(name, DateTime) for name in ("time", "earliest_time", "latest_time")),
    *(Column(name, Double) for name in ("size", "low", "high")),
    *(Column(name, Double) for name in ("error_size", "error_low", "error_high")),
    Column("gradual", Boolean, nullable=False),
    Column("cause", Text),
    Column("position", Integer, nullable=False),
)
