"""What the plant recorded, and the loads that brought it."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    CheckConstraint,
    Column,
    DateTime,
    Double,
    Index,
    Integer,
    Table,
    Text,
    UniqueConstraint,
    false,
)

from platctl.store.tables.columns import (
    dated_table,
    finite,
    identity,
    metadata,
    reference,
    signature,
    value_source,
)

COUNTS = (
    "rows_read",
    "lines_skipped",
    "values_read",
    "values_new",
    "values_corrected",
    "values_unchanged",
    "values_rejected",
    "values_skipped",
    "values_removed",
    "details_changed",
    "retests",
    "rows_vanished",
)

parameter = Table(
    "parameter",
    metadata,
    identity(),
    Column("name", Text, nullable=False, unique=True),
    Column("step", Text, nullable=False),
    Column("unit", Text),
    Column("low", Double),
    Column("high", Double),
    Column("is_text", Boolean, nullable=False, server_default=false()),
    Column("description", Text, nullable=False, server_default=""),
)

lab_property = Table(
    "property",
    metadata,
    identity(),
    Column("name", Text, nullable=False, unique=True),
    Column("unit", Text),
    Column("low", Double),
    Column("high", Double),
    Column("description", Text, nullable=False, server_default=""),
)

load = dated_table(
    "load",
    Column("source", Text, nullable=False),
    Column("digest", Text),
    Column("options", JSON, nullable=False),
    Column("simulated", Boolean, nullable=False, server_default=false()),
    # What later loads know the source by: a mapping's name for it, or a flat file's whole path.
    Column("origin", Text),
    Column("cursor", Text),
    Column("undoes", Integer),
    Column("notes", JSON),
    *(Column(name, BigInteger, nullable=False, server_default="0") for name in COUNTS),
    signature(),
    CheckConstraint(
        "values_read = values_new + values_corrected + values_unchanged + values_rejected"
        " + values_skipped",
        name="reconciles",
    ),
)

# In the next three tables `load_id` is the load that first named the heat, billet or sample.
heat = Table(
    "heat",
    metadata,
    identity(),
    Column("name", Text, nullable=False, unique=True),
    Column("grade", Text),
    Column("cast_at", DateTime),
    Column("load_id", Integer),
)

billet = Table(
    "billet",
    metadata,
    identity(),
    reference("heat"),
    Column("name", Text, nullable=False),
    Column("dimension", Double),
    Column("load_id", Integer),
    UniqueConstraint("heat_id", "name"),
)

sample = Table(
    "sample",
    metadata,
    identity(),
    reference("heat", nullable=True),
    reference("billet", nullable=True),
    Column("name", Text),
    Column("retest", Integer, nullable=False, server_default="0"),
    Column("grade", Text),
    Column("dimension", Double),
    Column("condition", Text),
    Column("void", Boolean, nullable=False, server_default=false()),
    Column("tested_at", DateTime),
    Column("load_id", Integer),
    # A fingerprint of the row that made the sample, by which that row is known again.
    Column("content", BigInteger),
    Index(None, "heat_id"),
    Index(None, "billet_id"),
    Index(None, "name"),
    Index(None, "content"),
)

# The two tables of values have no foreign keys: checking them makes a PostgreSQL load ten times
# slower. `owner_id` is the id of a heat, a billet or a sample, as `level` says.
measurement = Table(
    "measurement",
    metadata,
    Column("level", Text, primary_key=True),
    Column("owner_id", Integer, primary_key=True),
    Column("parameter_id", Integer, primary_key=True),
    Column("value", Double),
    Column("text_value", Text),
    Column("qualifier", Text),
    *value_source(),
    CheckConstraint("level = 'heat' OR level = 'billet' OR level = 'sample'", name="level"),
    CheckConstraint("(value IS NULL) <> (text_value IS NULL)", name="number_or_text"),
    finite("value"),
    sqlite_with_rowid=False,
)

lab_result = Table(
    "lab_result",
    metadata,
    Column("sample_id", Integer, primary_key=True),
    Column("property_id", Integer, primary_key=True),
    Column("value", Double, nullable=False),
    Column("qualifier", Text),
    *value_source(),
    finite("value"),
    sqlite_with_rowid=False,
)
