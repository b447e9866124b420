"""Independent pieces of one computation, run in threads while the caller reports the progress."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event
from typing import Protocol, TypeVar

from platctl.progress import Progress

Piece = TypeVar("Piece")
Outcome = TypeVar("Outcome")

_MOST_AT_ONCE = 3  # each piece holds its own copy of the data


class GoOn(Protocol):
    """Raises once the caller has given up. It can stand in for a `Progress`."""

    def __call__(self, *_: object) -> None: ...


_go_on: ContextVar[GoOn] = ContextVar("go_on", default=lambda *_: None)


def stop_if_abandoned() -> None:
    """The `GoOn` of this thread's piece, for a long computation that is not handed it."""
    _go_on.get()()


@contextmanager
def started(
    work: Callable[[Piece, GoOn], Outcome], pieces: Sequence[Piece], threads: int
) -> Iterator[list[Future[Outcome]]]:
    """Whatever is unfinished at the end of the block is abandoned."""
    abandoned = Event()

    def go_on(*_: object) -> None:
        if abandoned.is_set():
            raise CancelledError

    def run(piece: Piece) -> Outcome:
        _go_on.set(go_on)
        go_on()
        return work(piece, go_on)

    with ThreadPoolExecutor(max(threads, 1)) as pool:
        try:
            yield [pool.submit(run, piece) for piece in pieces]
        finally:
            abandoned.set()


def awaited(futures: Sequence[Future[Outcome]], task: str, progress: Progress) -> list[Outcome]:
    outcomes: list[Outcome] = []
    while len(outcomes) < len(futures):
        progress(task, len(outcomes), len(futures))
        if wait([future := futures[len(outcomes)]], timeout=0.2).done:
            outcomes.append(future.result())
    return outcomes


def side_by_side(
    work: Callable[[Piece, GoOn], Outcome], pieces: Sequence[Piece], task: str, progress: Progress
) -> list[Outcome]:
    with started(work, pieces, min(os.cpu_count() or 1, _MOST_AT_ONCE)) as futures:
        return awaited(futures, task, progress)
