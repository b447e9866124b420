"""Specifications, and the answers to: will it pass, why did it fail, what should we aim for."""

from sqlalchemy import Boolean, Column, Double, Index, Integer, Table, Text

from platctl.store.tables.columns import (
    answer_table,
    dated_table,
    metadata,
    reference,
    sample_names,
    signature,
)

# Each version is whole, and the newest is in force.
spec_version = dated_table(
    "spec_version",
    Column("source", Text, nullable=False),
    signature(),
)

# `kind` is composition or property, with a grade and limits; or price or formula, with neither.
# A limit on a property may be for one test `condition`.
spec_entry = Table(
    "spec_entry",
    metadata,
    reference("spec_version", primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("grade", Text),
    Column("name", Text, nullable=False),
    Column("minimum", Double),
    Column("maximum", Double),
    Column("price", Double),
    Column("condition", Text),
    Column("formula", Text),
    # The steel that a limit is for: in words, and as a JSON list that needs no parser to read back.
    Column("band", Text),
    Column("band_spans", Text),
    # The kind addition has a row for each `element`, with its mass % and the price of a kg.
    Column("element", Text),
    Column("content", Double),
    Column("recovery", Double),
)

# What a run predicted for: a file's row, a billet, or a proposal. `inputs` is a JSON object of the
# model's inputs, with null for those that were drawn; `chance` is for all limits together.
predicted_row = answer_table(
    "predicted_row",
    Column("position", Integer, primary_key=True),
    Column("source_row", Integer),
    *sample_names(),
    Column("grade", Text),
    Column("inputs", Text, nullable=False),
    Column("chance", Double),
    Column("extrapolation", Boolean, nullable=False),
    Column("extrapolated", Text),
    Column("filled", Text),
    Column("off_spec", Text),
    Column("trained_on", Boolean),
    Index(None, "heat"),
)

prediction = answer_table(
    "prediction",
    Column("position", Integer, primary_key=True),
    Column("property", Text, primary_key=True),
    Column("predicted", Double, nullable=False),
    Column("low", Double),
    Column("high", Double),
    Column("minimum", Double),
    Column("maximum", Double),
    Column("chance", Double),
    sqlite_with_rowid=False,
)

similar_heat = answer_table(
    "similar_heat",
    Column("rank", Integer, primary_key=True),
    Column("property", Text, primary_key=True),
    *sample_names(),
    Column("sample_id", Integer, nullable=False),
    Column("grade", Text),
    Column("distance", Double, nullable=False),
    Column("measured", Double, nullable=False),
)

explained_gap = answer_table(
    "explained_gap",
    Column("property", Text, primary_key=True),
    Column("unit", Text),
    *sample_names(),
    Column("grade", Text),
    Column("typical", Double, nullable=False),
    Column("predicted", Double, nullable=False),
    Column("measured", Double),
    Column("minimum", Double),
    Column("maximum", Double),
    Column("extrapolation", Boolean, nullable=False),
)

# `kind` is parameter, grade, level, unrecorded (the blank inputs together) or unexplained.
contribution = answer_table(
    "contribution",
    Column("property", Text, primary_key=True),
    Column("rank", Integer, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("parameter", Text),
    Column("step", Text),
    Column("contribution", Double, nullable=False),
    Column("low", Double),
    Column("high", Double),
)

# A proposal's predictions are the `predicted_row` of the same position.
proposal = answer_table(
    "proposal",
    Column("position", Integer, primary_key=True),
    Column("cost", Double),
    Column("saving", Double),
    Column("present_chance", Double),
    Column("trial_first", Text),
)

proposed_value = answer_table(
    "proposed_value",
    Column("position", Integer, primary_key=True),
    Column("parameter", Text, primary_key=True),
    Column("value", Double, nullable=False),
    Column("start_value", Double, nullable=False),
    Column("price", Double),
    Column("scatter", Double),
    Column("held", Text),
)
