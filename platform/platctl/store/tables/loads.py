"""What loads keep beside the values, so that each can be explained and undone."""

from sqlalchemy import BigInteger, Column, Double, Index, Integer, Table, Text

from platctl.store.tables.columns import (
    metadata,
    reference,
    value_source,
)

# The files of a source that has several.
load_file = Table(
    "load_file",
    metadata,
    reference("load", primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("path", Text, nullable=False),
)

rejection = Table(
    "rejection",
    metadata,
    reference("load", primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("place", Text, nullable=False),
    Column("source_row", Integer, nullable=False),
    Column("source_column", Text),
    Column("cell", Text),
    Column("reason", Text, nullable=False),
)

# Grade, dimension and the like, each with its load. The columns of heat, billet and sample that
# bear those names are copies.
detail = Table(
    "detail",
    metadata,
    Column("level", Text, primary_key=True),
    Column("owner_id", Integer, primary_key=True),
    Column("detail_id", Integer, primary_key=True),
    Column("value", Double),
    Column("text_value", Text),
    *value_source(),
    sqlite_with_rowid=False,
)

# Values as they stood before the load `replaced_by` corrected or removed them.
history = Table(
    "history",
    metadata,
    Column("replaced_by", Integer, primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("level", Text, primary_key=True),
    Column("owner_id", Integer, primary_key=True),
    Column("quantity_id", Integer, primary_key=True),
    Column("value", Double),
    Column("text_value", Text),
    Column("qualifier", Text),
    *value_source(),
    Column("new_value", Double),
    Column("new_text_value", Text),
    Column("new_qualifier", Text),
    sqlite_with_rowid=False,
)

# Which heats, billets or samples a source has held since a load, until the load `closed_by`.
listed = Table(
    "listed",
    metadata,
    Column("load_id", Integer, primary_key=True),
    Column("level", Text, primary_key=True),
    Column("owner_id", Integer, primary_key=True),
    Column("closed_by", Integer),
    # A mapping's source also notes how it last held each one, so that a purge can later be told
    # from a deletion or a move. Times are in seconds since 1970.
    Column("first_time", BigInteger),
    Column("last_time", BigInteger),
    Column("first_cursor", Double),
    Column("last_cursor", Double),
    # The load that first brought it times 2**32, plus its rank there by the cursor.
    Column("arrival", BigInteger),
    # Its heat's, which another source may take back before this one is read.
    Column("cast_time", BigInteger),
    Column("row_count", Integer),
    Column("left_out", Integer),
    Column("fingerprint", BigInteger),
    # Why the source no longer has it, or all of it, as the load `judged_by` found.
    Column("fate", Text),
    Column("judged_by", Integer),
    Index(None, "level", "owner_id"),
    sqlite_with_rowid=False,
)

# The sum of the checksums of a heat's rows in a source database, as they were last loaded.
tally = Table(
    "tally",
    metadata,
    Column("origin", Text, primary_key=True),
    Column("family", Text, primary_key=True),
    Column("checksum", BigInteger, nullable=False),
    Column("row_count", Integer, nullable=False),
    Column("last_cursor", Double),
    sqlite_with_rowid=False,
)

# Heats, billets and samples that an undo or a replacement emptied. Their ids stay taken.
retired = Table(
    "retired",
    metadata,
    Column("level", Text, primary_key=True),
    Column("owner_id", Integer, primary_key=True),
    Column("heat_id", Integer),
    Column("name", Text),
    Column("retest", Integer),
    Column("content", BigInteger),
    Column("load_id", Integer),
    Column("retired_by", Integer, nullable=False),
)
