"""The names under which a plant's database offers rows."""

from contextlib import suppress

import sqlalchemy as sa

from platctl.errors import unknown_name

_SYSTEM_SCHEMAS = {"information_schema", "mysql", "performance_schema", "sys"}
_ORACLE_USERS = "SELECT username FROM all_users WHERE oracle_maintained = 'N'"
_ORACLE_SYNONYMS = f"""
SELECT synonym_name, table_owner, table_name FROM all_synonyms
WHERE owner = :owner OR (owner = :everyone AND table_owner IN ({_ORACLE_USERS}))
"""


def _table_names(connection: sa.Connection, schema: str | None = None) -> list[str]:
    """A schema's tables, views and synonyms."""
    inspector = sa.inspect(connection)
    names = [*inspector.get_table_names(schema), *inspector.get_view_names(schema)]
    with suppress(NotImplementedError):
        names += inspector.get_materialized_view_names(schema)
    return sorted({*names, *_synonyms(connection, schema)})


def check_table(connection: sa.Connection, table: str) -> None:
    prefix, _, name = table.rpartition(".")
    schema = prefix or None
    if sa.inspect(connection).has_table(name, schema):
        return
    if name.casefold() not in map(str.casefold, _synonyms(connection, schema)):
        known = _table_names(connection, schema)
        raise unknown_name(f"There is no table {table}.", name, known, table=table)


def every_table(connection: sa.Connection) -> list[str]:
    """Each table once: by its plain name where it has one, and else as SCHEMA.TABLE."""
    # What MySQL calls a schema is another database, of which the URL names one or none.
    is_mysql = connection.dialect.name in ("mysql", "mariadb")
    plain = [] if is_mysql and not connection.engine.url.database else _table_names(connection)
    if plain and is_mysql:
        return plain
    aliased = set(_synonyms(connection, None).values())
    others = (
        f"{schema}.{name}"
        for schema in _other_schemas(connection)
        for name in _table_names(connection, schema)
    )
    return [*plain, *(name for name in others if name not in aliased)]


def _other_schemas(connection: sa.Connection) -> list[str]:
    dialect = connection.dialect
    searched = {dialect.default_schema_name}
    if dialect.name == "postgresql":
        searched |= set(connection.scalars(sa.text("SELECT unnest(current_schemas(false))")))
    if dialect.name == "oracle":
        schemas = [dialect.normalize_name(s) for s in connection.scalars(sa.text(_ORACLE_USERS))]
    else:
        schemas = sa.inspect(connection).get_schema_names()
    return sorted(s for s in schemas if s not in searched and s.lower() not in _SYSTEM_SCHEMAS)


def _synonyms(connection: sa.Connection, schema: str | None) -> dict[str, str]:
    """Oracle's other names for tables, each with its SCHEMA.TABLE."""
    dialect = connection.dialect
    if dialect.name != "oracle":
        return {}
    owner = dialect.denormalize_name(schema or str(dialect.default_schema_name))
    bound = {"owner": owner, "everyone": owner if schema else "PUBLIC"}
    rows = connection.execute(sa.text(_ORACLE_SYNONYMS), bound)
    spelled = ([dialect.normalize_name(part) for part in row] for row in rows)
    return {name: f"{of}.{table}" for name, of, table in spelled}
