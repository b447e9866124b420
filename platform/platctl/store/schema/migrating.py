"""What surrounds the revisions in every migration: the lock, views, grants and the catalogue."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

from sqlalchemy import Connection, insert, select

from platctl.errors import Code, PlatctlError
from platctl.plant.catalogue import PARAMETERS, PROPERTIES
from platctl.store.connection import Store
from platctl.store.schema.grants import grants_extended
from platctl.store.schema.revisions import checked_revision, revisions, stored_revision
from platctl.store.schema.views import views_set_aside, write_views
from platctl.store.tables.plant import lab_property, parameter


@contextmanager
def migration(store: Store) -> Iterator[Connection]:
    """The transaction that revisions run in.

    Foreign keys are off meanwhile: SQLite alters a table by copying it, which would delete child
    rows.
    """
    if stored_revision(store) is None and store.path and not store.path.parent.is_dir():
        raise PlatctlError(
            f"Cannot create the store {store.label}: its folder does not exist.",
            "Check `location=` or PLATCTL_DB, or make the folder.",
            code=Code.NO_STORE,
            argument="location",
        )
    with (
        store.writing(foreign_keys=False) as connection,
        views_set_aside(connection),
        grants_extended(connection),
    ):
        yield connection
        if store.path and connection.exec_driver_sql("PRAGMA foreign_key_check").first():
            raise PlatctlError(
                f"Migrating {store.label} would leave rows without their parents, so nothing was"
                " changed.",
                "Restore a backup, and migrate that.",
                code=Code.DAMAGED_RECORD,
            )
        if checked_revision(store, connection) == revisions()[-1]:
            write_views(connection)
            add_catalogue(connection)


def add_catalogue(connection: Connection) -> None:
    for table, quantities in ((parameter, PARAMETERS), (lab_property, PROPERTIES)):
        present = set(connection.scalars(select(table.c.name)))
        rows = [
            {key: value for key, value in asdict(quantity).items() if key in table.c}
            for quantity in quantities
            if quantity.name not in present
        ]
        if rows:
            connection.execute(insert(table), rows)
