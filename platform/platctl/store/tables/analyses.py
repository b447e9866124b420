"""Questions of every kind, and the influences and curves that answered them."""

from sqlalchemy import JSON, Boolean, Column, Double, Index, Integer, Text

from platctl.store.tables.columns import answer_table, dated_table, reference, signature

analysis_run = dated_table(
    "analysis_run",
    reference("model", nullable=True),
    Column("method", Text, nullable=False),
    Column("settings", JSON, nullable=False),
    # It rises when the same model and settings would give other results.
    Column("method_version", Integer, nullable=False, server_default="1"),
    signature(),
    Index(None, "model_id", "method"),
)

# The inputs that a run started from. A sweep has several points, one per curve.
base_point = answer_table(
    "base_point",
    Column("point", Integer, primary_key=True),
    Column("parameter", Text, primary_key=True),
    Column("sample_id", Integer),
    Column("value", Double),
    Column("text_value", Text),
)

influence = answer_table(
    "influence",
    Column("property", Text, primary_key=True),
    Column("parameter", Text, primary_key=True),
    Column("step", Text, nullable=False),
    Column("rank", Integer, nullable=False),
    Column("value", Double),
    Column("unit", Text),
    Column("low", Double),
    Column("high", Double),
    Column("first_order", Double),
    Column("direction", Text),
    Column("verdict", Text),
    Column("partners", Text),
    Column("note", Text),
    # A swing's mean slope: how far the property moves for `slope_per` more of the parameter,
    # between the points of its curve at `slope_from` and `slope_to`.
    Column("slope", Double),
    Column("slope_low", Double),
    Column("slope_high", Double),
    Column("slope_per", Double),
    Column("slope_from", Double),
    Column("slope_to", Double),
    Column("slope_per_unit", Text),
)

curve_point = answer_table(
    "curve_point",
    Column("property", Text, primary_key=True),
    Column("parameter", Text, primary_key=True),
    Column("point", Integer, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("value", Double),
    Column("text_value", Text),
    Column("predicted", Double, nullable=False),
    Column("low", Double),
    Column("high", Double),
    Column("extrapolation", Boolean),
    Column("outside_grade", Boolean),
    sqlite_with_rowid=False,
)
