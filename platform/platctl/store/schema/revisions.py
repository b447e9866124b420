"""Opening a store whose schema this version knows, and creating or upgrading one."""

import re
from threading import Lock
from typing import TYPE_CHECKING

from sqlalchemy import Connection, inspect

from platctl import bundled
from platctl.errors import Code, PlatctlError
from platctl.store.connection import Store
from platctl.store.location import Location
from platctl.store.tables import all_tables

if TYPE_CHECKING:
    from alembic.config import Config

# Optuna trips over Alembic's default name.
VERSION_TABLE = "platctl_version"
# It keeps the running migration in a module, which all threads share.
_ALEMBIC = Lock()


def open_store(location: Store | Location = None, *, create: bool = False) -> Store:
    """Open the store at `location`, else PLATCTL_DB, else ./plant.db."""
    store = Store.at(location)
    if not is_made(store):
        if not create:
            raise no_store(store)
        upgrade(store)
    return store


def is_made(store: Store) -> bool:
    """Whether the store exists yet. One with another schema is refused."""
    revision = stored_revision(store)
    if revision not in (None, revisions()[-1]):
        raise PlatctlError(
            f"The store {store.label} has an older schema.",
            "Run `platctl.upgrade_store()`.",
            code=Code.STORE_OUTDATED,
        )
    return revision is not None


def no_store(store: Store) -> PlatctlError:
    return PlatctlError(
        f"There is no store at {store.label}.",
        "Check `location=` or PLATCTL_DB, or make one with `platctl.ingest_file()`.",
        code=Code.NO_STORE,
        argument="location",
    )


def stored_revision(store: Store) -> str | None:
    """The store's schema revision, or None where there is room for a new store."""
    if store.path and not store.path.exists():
        return None
    with store.reading() as connection:
        return checked_revision(store, connection)


def checked_revision(store: Store, connection: Connection) -> str | None:
    names = set(inspect(connection).get_table_names())
    revision: str | None = None
    if VERSION_TABLE in names:
        revision = connection.exec_driver_sql(f"SELECT version_num FROM {VERSION_TABLE}").scalar()
    if revision is None:
        # A PostgreSQL database may be shared with other tables; a file is a store or is not.
        foreign = names - {VERSION_TABLE} if store.path else names & set(all_tables().tables)
        if foreign:
            raise PlatctlError(
                f"{store.label} is not a platctl store: it holds another program's table"
                f" {min(foreign)}.",
                "Point `location=` or PLATCTL_DB at a store, or at a new file.",
                code=Code.NO_STORE,
                argument="location",
            )
    elif revision not in revisions():
        raise PlatctlError(
            f"The store {store.label} has schema {revision}, which this platctl does not know.",
            "Upgrade platctl to the version that wrote it.",
            code=Code.STORE_TOO_NEW,
        )
    return revision


def revisions() -> list[str]:
    """Revision ids, oldest first, from file names (NUMBER_ID_title.py): Alembic is slow to load."""
    names = sorted(path.name for path in (bundled.folder("migrations") / "versions").iterdir())
    return [found[1] for name in names if (found := re.fullmatch(r"\d+_([0-9a-f]+)_.*\.py", name))]


def upgrade(store: Store) -> None:
    """Create the store, or migrate it to this version's schema, in one transaction."""
    from alembic import command

    with _ALEMBIC:
        command.upgrade(alembic_config(store), "head")


def alembic_config(store: Store) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"store": store})
    config.set_main_option("script_location", str(bundled.folder("migrations")).replace("%", "%%"))
    return config
