"""What a user can say about how a file is read. It is quick to import."""

from platctl.ingest.options import ReadOptions

__all__ = ["ReadOptions"]
