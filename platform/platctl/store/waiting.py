"""Waiting for a database in such a way that the caller can report progress, and give up."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

_Answer = TypeVar("_Answer")


def awaited(
    running: Future[_Answer], meanwhile: Callable[[], None], stop: Callable[[], None]
) -> _Answer:
    """If `meanwhile` raises, the statement is stopped before the exception goes on."""
    try:
        while not wait([running], 0.1).done:
            meanwhile()
        return running.result()
    finally:
        while not running.done():  # a stop that comes before the statement has no effect
            stop()
            wait([running], 0.1)
