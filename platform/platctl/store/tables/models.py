"""Trained models, and the evidence of how well they predict."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Column,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    Table,
    Text,
)

from platctl.store.tables.columns import (
    dated_table,
    metadata,
    reference,
    signature,
)

model = dated_table(
    "model",
    Column("name", Text, unique=True),
    reference("dataset"),
    Column("recipe", Text, nullable=False),
    Column("settings", JSON, nullable=False),
    Column("choices", JSON, nullable=False),
    Column("seed", BigInteger, nullable=False),
    Column("versions", JSON, nullable=False),
    Column("digest", Text, nullable=False),
    Column("description", JSON, nullable=False),
    Column("graph", LargeBinary, nullable=False),
    # The fit that never saw the verification heats, where the model itself learned from them.
    Column("verification_description", JSON(none_as_null=True)),
    Column("verification_graph", LargeBinary),
    # It rises when the same data and settings would give another model.
    Column("method_version", Integer, nullable=False, server_default="1"),
)

# A refreshed model has its parent's dataset and accuracy. `results` are all the newer ones that
# its level and intervals have learned, as Parquet.
model_refresh = Table(
    "model_refresh",
    metadata,
    reference("model", primary_key=True),
    Column("parent_id", Integer, ForeignKey("model.id"), nullable=False),
    Column("results", LargeBinary, nullable=False),
)

model_metric = Table(
    "model_metric",
    metadata,
    reference("model", primary_key=True),
    Column("property", Text, primary_key=True),
    Column("split", Text, primary_key=True),
    Column("unit", Text),
    Column("samples", Integer, nullable=False),
    Column("heats", Integer, nullable=False),
    Column("mae", Double, nullable=False),
    Column("rmse", Double, nullable=False),
    Column("r2", Double),
    Column("max_relative_error", Double),
    Column("coverage", Double),
    Column("grade_mean_mae", Double),
    Column("ridge_mae", Double),
    # The fall in error against the best guess that uses no input, with its interval by heat.
    Column("gain", Double),
    Column("gain_low", Double),
    Column("gain_high", Double),
    # The error of a perfect model, estimated from so many sets of tests with equal inputs.
    Column("replicate_mae", Double),
    Column("replicates", Integer, nullable=False),
    # How many results `r2` leaves out. Every other figure has them.
    Column("wild_results", Integer),
    # The results such as >1200, which no figure above counts. `estimated_mae` allows for them, and
    # for the failures that an export left out.
    Column("bounds", Integer),
    Column("estimated_mae", Double),
)

convergence = Table(
    "convergence",
    metadata,
    reference("model", primary_key=True),
    Column("split", Text, primary_key=True),
    Column("epoch", Integer, primary_key=True),
    Column("rms_error", Double, nullable=False),
    Column("max_relative_error", Double, nullable=False),
)

held_out_prediction = Table(
    "held_out_prediction",
    metadata,
    reference("model", primary_key=True),
    Column("sample_id", Integer, primary_key=True),
    Column("property", Text, primary_key=True),
    Column("split", Text, nullable=False),
    Column("measured", Double, nullable=False),
    Column("predicted", Double, nullable=False),
    Column("low", Double),
    Column("high", Double),
)

# `event` is registered, promoted or rolled_back. The last two put their model in production, until
# a later event replaces it.
model_event = dated_table(
    "model_event",
    reference("model"),
    Column("event", Text, nullable=False),
    signature(),
    Column("reason", Text),
    Column("replaced_model_id", Integer, ForeignKey("model.id")),
)
