"""Runs the revisions on the store that platctl would use."""

from alembic import context
from alembic.util import CommandError

from platctl.errors import PlatctlError
from platctl.store.connection import Store
from platctl.store.location import store_url
from platctl.store.schema.migrating import migration
from platctl.store.schema.revisions import VERSION_TABLE
from platctl.store.tables import all_tables


def migrate(store: Store) -> None:
    with migration(store) as connection:
        context.configure(
            connection,
            target_metadata=all_tables(),
            version_table=VERSION_TABLE,
            render_as_batch=True,
        )
        context.run_migrations()


if "store" in context.config.attributes:
    migrate(context.config.attributes["store"])
else:
    try:
        migrate(Store(store_url()))
    except PlatctlError as error:
        raise CommandError(str(error)) from error
