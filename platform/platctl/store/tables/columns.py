"""Columns and constraints that many tables share."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import CheckConstraint, Column, DateTime, ForeignKey, Integer, MetaData, Table, Text
from sqlalchemy.schema import SchemaItem

from platctl.store.signing import signer

# A batch migration on SQLite loses every constraint that has no name.
metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "ck": "ck_%(table_name)s_%(constraint_name)s",
    }
)


def now() -> datetime:
    """The time in UTC, without a zone, as the store keeps the times of its own records."""
    return datetime.now(UTC).replace(tzinfo=None)


def identity() -> Column[int]:
    return Column("id", Integer, primary_key=True)


def reference(table: str, *, primary_key: bool = False, nullable: bool = False) -> Column[int]:
    target = ForeignKey(f"{table}.id")
    return Column(f"{table}_id", Integer, target, primary_key=primary_key, nullable=nullable)


def signature() -> Column[str]:
    """Filled inside `signed_by`, and otherwise blank."""
    return Column("author", Text, default=signer)


def finite(column: str) -> CheckConstraint:
    """Refuse NaN, infinity and text, which the two databases would otherwise each keep its way."""
    return CheckConstraint(f"{column} > -1e308 AND {column} < 1e308", name=f"finite_{column}")


def dated_table(name: str, *parts: SchemaItem) -> Table:
    """Each row has an `id`, and the time that it was `created_at`."""
    created_at = Column("created_at", DateTime, nullable=False, default=now)
    return Table(name, metadata, identity(), created_at, *parts)


def answer_table(name: str, *parts: SchemaItem, **options: Any) -> Table:
    """Each row belongs to a run, whose `analysis_run_id` begins its key."""
    return Table(name, metadata, reference("analysis_run", primary_key=True), *parts, **options)


def sample_names() -> list[Column[str]]:
    return [Column(name, Text) for name in ("heat", "billet", "sample")]


def value_source() -> list[Column[int]]:
    """The load, the row and the file that a value came from."""
    load_and_row = (Column(name, Integer, nullable=False) for name in ("load_id", "source_row"))
    return [*load_and_row, Column("source_file", Integer)]
