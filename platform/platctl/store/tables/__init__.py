"""The store's tables, one module per kind of record. Only a migration creates them."""

import pkgutil
from functools import cache
from importlib import import_module

from sqlalchemy import MetaData

from platctl.store.tables.columns import metadata


@cache
def all_tables() -> MetaData:
    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    return metadata
