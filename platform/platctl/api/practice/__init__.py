"""The use cases that turn an aim into plant practice."""
