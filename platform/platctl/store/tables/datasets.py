"""Frozen datasets: the matrix, and what became of each sample and parameter."""

from sqlalchemy import JSON, Boolean, Column, DateTime, Double, Integer, LargeBinary, Table, Text

from platctl.store.tables.columns import (
    dated_table,
    identity,
    metadata,
    reference,
    sample_names,
)

dataset = dated_table(
    "dataset",
    Column("dimension", Double),
    Column("grade", Text),
    Column("condition", Text),
    Column("request", JSON, nullable=False),
    Column("grouping", Text, nullable=False),
    Column("simulated", Boolean, nullable=False),
    # The newest load that the dataset could see.
    Column("last_load_id", Integer, nullable=False),
    Column("layout", JSON, nullable=False),
    Column("digest", Text, nullable=False),
    # The matrix's four frames, as Parquet.
    Column("samples", LargeBinary, nullable=False),
    Column("inputs", LargeBinary, nullable=False),
    Column("results", LargeBinary, nullable=False),
    Column("marks", LargeBinary, nullable=False),
)

# Every lab sample that met the filter: its split, or the rule that excluded it.
dataset_sample = Table(
    "dataset_sample",
    metadata,
    reference("dataset", primary_key=True),
    Column("sample_id", Integer, primary_key=True),
    *sample_names(),
    Column("source_row", Integer, nullable=False),  # of its lab results
    Column("grade", Text),
    Column("time", DateTime),
    Column("heat_group", Integer),
    Column("billet_mean", Boolean, nullable=False),
    Column("split", Text),
    Column("rule", Text),
)

dataset_parameter = Table(
    "dataset_parameter",
    metadata,
    reference("dataset", primary_key=True),
    Column("parameter", Text, primary_key=True),
    Column("position", Integer, nullable=False),
    Column("step", Text, nullable=False),
    Column("unit", Text),
    Column("kept", Boolean, nullable=False),
    Column("reason", Text, nullable=False),
    Column("detail", Text, nullable=False),
    Column("partners", JSON, nullable=False),
    Column("coverage", Double, nullable=False),
)

# Each value that a screening rule blanked.
screened_value = Table(
    "screened_value",
    metadata,
    identity(),
    reference("dataset"),
    Column("sample_id", Integer, nullable=False),
    Column("step", Text, nullable=False),
    Column("parameter", Text, nullable=False),
    Column("value", Double, nullable=False),
    Column("rule", Text, nullable=False),
)

# Each result that the lab gave as a bound. The matrix has a blank in its place.
dataset_bound = Table(
    "dataset_bound",
    metadata,
    reference("dataset", primary_key=True),
    Column("sample_id", Integer, primary_key=True),
    Column("property", Text, primary_key=True),
    Column("qualifier", Text, nullable=False),
    Column("value", Double, nullable=False),
)

# Each place where the results stop, as in an export that holds only passes.
dataset_edge = Table(
    "dataset_edge",
    metadata,
    reference("dataset", primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("property", Text, nullable=False),
    Column("grade", Text),
    Column("side", Text, nullable=False),
    Column("last_pass", Double, nullable=False),
    Column("cut", Double, nullable=False),
    Column("specified", Boolean, nullable=False),
    Column("beyond", Integer, nullable=False),
    Column("due", Double, nullable=False),
    Column("corrected", Boolean, nullable=False),
    Column("band", Text),
)

# How many of a dataset's values of each parameter and property came from each load.
dataset_load = Table(
    "dataset_load",
    metadata,
    reference("dataset", primary_key=True),
    Column("step", Text, primary_key=True),
    Column("parameter", Text, primary_key=True),
    reference("load", primary_key=True),
    Column("value_count", Integer, nullable=False),
)
