"""Taking a simulated plant out of a store, to make room for a real one."""

from sqlalchemy import delete

from platctl.errors import Code, PlatctlError
from platctl.progress import Progress
from platctl.store.connection import Store
from platctl.store.loads.simulated import a_source
from platctl.store.schema.migrating import add_catalogue
from platctl.store.tables import all_tables
from platctl.store.tables.tokens import token


def empty_if_simulated(store: Store, progress: Progress) -> None:
    with store.writing(progress, foreign_keys=False) as connection:
        if source := a_source(connection, simulated=False):
            raise PlatctlError(
                f"The store holds real data, from {source}, so nothing was removed.",
                "Only a store whose loads are all simulated can be emptied.",
                code=Code.CANNOT_UNDO,
            )
        if not a_source(connection, simulated=True):
            return
        tables = [table for table in reversed(all_tables().sorted_tables) if table is not token]
        for done, table in enumerate(tables):
            progress("Removing the simulated plant", done, len(tables))
            connection.execute(delete(table))
        add_catalogue(connection)
