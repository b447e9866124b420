"""Columns and constraints that many tables share."""

from datetime import UTC, datetime

from sqlalchemy import CheckConstraint, Column, DateTime, ForeignKey, Integer, MetaData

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


def created_at() -> Column[datetime]:
    return Column("created_at", DateTime, nullable=False, default=now)


def reference(table: str, *, primary_key: bool = False, nullable: bool = False) -> Column[int]:
    return Column(
        f"{table}_id",
        Integer,
        ForeignKey(f"{table}.id"),
        primary_key=primary_key,
        nullable=nullable,
    )


def finite(column: str) -> CheckConstraint:
    """Refuse NaN, infinity and text, which the two databases would otherwise each keep its way."""
    return CheckConstraint(f"{column} > -1e308 AND {column} < 1e308", name=f"finite_{column}")
