"""The store's tables, one module per kind of record. Only a migration creates them."""

import pkgutil
from functools import cache
from importlib import import_module

from sqlalchemy import MetaData, Table

from platctl.store.tables.columns import metadata


@cache
def all_tables() -> MetaData:
    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    return metadata


def table_named(name: str) -> Table:
    """Without importing the others, if it is known already."""
    return (metadata if name in metadata.tables else all_tables()).tables[name]
