"""Whoever may use the whole of a PostgreSQL store may also use what a migration adds to it."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection

from platctl import bundled
from platctl.store.tables import all_tables

Grant = tuple[str, str]  # privilege, role

_GRANTS = """
SELECT c.relkind, c.oid::regclass::text, c.relname, a.privilege_type,
       CASE a.grantee WHEN 0 THEN 'PUBLIC' ELSE a.grantee::regrole::text END
FROM pg_class c, aclexplode(coalesce(c.relacl, acldefault(
    CASE c.relkind WHEN 'S' THEN 's' ELSE 'r' END::"char", c.relowner))) a
WHERE c.relkind IN ('r', 'v', 'S')
  AND c.relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
"""


@contextmanager
def grants_extended(connection: Connection) -> Iterator[None]:
    """A new table gets the grants that all the old tables share; likewise a view or a sequence."""
    if connection.dialect.name != "postgresql":
        yield
        return
    before = _grants(connection)
    yield
    for kind, name in _grants(connection).keys() - before.keys():
        peers = [grants for (of_kind, _), grants in before.items() if of_kind == kind]
        for privilege, role in set.intersection(*peers) if peers else ():
            connection.exec_driver_sql(
                f"GRANT {privilege} ON {name} TO {role}", execution_options={"no_parameters": True}
            )


def _grants(connection: Connection) -> dict[tuple[str, str], set[Grant]]:
    tables = all_tables().tables
    ours = {*tables, *bundled.sql_texts("views"), *(f"{table}_id_seq" for table in tables)}
    found: dict[tuple[str, str], set[Grant]] = {}
    for kind, quoted, name, privilege, role in connection.exec_driver_sql(_GRANTS):
        if name in ours:
            found.setdefault((kind, quoted), set()).add((privilege, role))
    return found
