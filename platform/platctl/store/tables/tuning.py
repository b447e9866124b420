"""Searches for a recipe's settings. A trial is stored once it has finished."""

from sqlalchemy import JSON, Column, Double, Integer, Table, Text, UniqueConstraint

from platctl.store.tables.columns import (
    dated_table,
    metadata,
    reference,
)

search = dated_table(
    "search",
    # Of the data and the options, so that the same command finds the same search.
    Column("digest", Text, nullable=False, unique=True),
    Column("recipe", Text, nullable=False),
    Column("request", JSON, nullable=False),
    Column("space", JSON, nullable=False),
    Column("scored_heats", Integer, nullable=False),
)

trial = dated_table(
    "trial",
    reference("search"),
    Column("number", Integer, nullable=False),
    Column("settings", JSON, nullable=False),
    Column("score", Double),  # NULL for a trial that diverged
    Column("seconds", Double, nullable=False),
    Column("worker", Text, nullable=False),
    UniqueConstraint("search_id", "number"),
)

# `split` is training, or inner for the heats that the trial was scored on.
trial_convergence = Table(
    "trial_convergence",
    metadata,
    reference("trial", primary_key=True),
    Column("split", Text, primary_key=True),
    Column("epoch", Integer, primary_key=True),
    Column("rms_error", Double, nullable=False),
    Column("max_relative_error", Double, nullable=False),
)

# A search that is continued may find a better trial, and so register more than one model.
tuned_model = Table(
    "tuned_model", metadata, reference("trial", primary_key=True), reference("model")
)
