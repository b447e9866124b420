"""Checks on finished models and on lab results."""

from sqlalchemy import Boolean, Column, Double, ForeignKey, Integer, Text

from platctl.store.tables.columns import answer_table, dated_table, reference

drift_result = answer_table(
    "drift_result",
    Column("property", Text, primary_key=True),
    Column("scope", Text, primary_key=True),
    Column("part", Text, primary_key=True),
    Column("unit", Text),
    Column("heats", Integer, nullable=False),
    Column("samples", Integer, nullable=False),
    Column("bias", Double, nullable=False),
    Column("mae", Double, nullable=False),
    Column("expected_mae", Double),
    Column("coverage", Double),
    Column("drift", Text),
)

drift_input = answer_table(
    "drift_input",
    Column("parameter", Text, primary_key=True),
    Column("unit", Text),
    Column("training_mean", Double, nullable=False),
    Column("later_mean", Double, nullable=False),
    Column("shift", Double),
    Column("out_of_range", Double, nullable=False),
    Column("moved", Boolean, nullable=False),
)

# An input that is `blank`, or `constant` at `value`, in so many of the newest heats.
dead_sensor = answer_table(
    "dead_sensor",
    Column("parameter", Text, primary_key=True),
    Column("unit", Text),
    Column("fault", Text, nullable=False),
    Column("value", Double),
    Column("heats", Integer, nullable=False),
    Column("samples", Integer, nullable=False),
)

comparison_result = answer_table(
    "comparison_result",
    Column("property", Text, primary_key=True),
    Column("other_model_id", Integer, ForeignKey("model.id"), nullable=False),
    Column("unit", Text),
    Column("heats", Integer, nullable=False),
    Column("samples", Integer, nullable=False),
    Column("mae", Double, nullable=False),
    Column("other_mae", Double, nullable=False),
    Column("difference", Double, nullable=False),
    Column("low", Double),
    Column("high", Double),
    Column("better_model_id", Integer),
    # Of `heats`, those for which a verification fit stood in for a model that had learned them.
    Column("stand_in_heats", Integer),
)

audit_result = answer_table(
    "audit_result",
    Column("subject", Text, primary_key=True),
    Column("status", Text, nullable=False),
    Column("detail", Text, nullable=False),
)

# A result is left out of new datasets while its newest row here says so, and it has this value.
exclusion = dated_table(
    "exclusion",
    Column("sample_id", Integer, nullable=False),
    reference("property"),
    Column("value", Double, nullable=False),
    Column("excluded", Boolean, nullable=False),
    Column("author", Text, nullable=False),
    Column("reason", Text, nullable=False),
)
