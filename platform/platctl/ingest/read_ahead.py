"""Getting the next batch ready in a thread, while the caller works on this one."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Batch = TypeVar("Batch")
Ready = TypeVar("Ready")


def one_ahead(prepare: Callable[[Batch], Ready], batches: Iterable[Batch]) -> Iterator[Ready]:
    with ThreadPoolExecutor(1) as thread:
        earlier = None
        for batch in batches:
            later = thread.submit(prepare, batch)
            if earlier:
                yield earlier.result()
            earlier = later
        if earlier:
            yield earlier.result()
