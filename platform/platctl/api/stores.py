"""Opening the store that every other use case takes."""

from platctl.store.connection import Store
from platctl.store.schema.revisions import open_store

__all__ = ["Store", "open_store"]
