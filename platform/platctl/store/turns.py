"""The queue of one process's writers. At the database's lock, each would sleep and try its luck."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Turns:
    def __init__(self) -> None:
        self._queue, self._lock = deque[threading.Event](), threading.Lock()

    @contextmanager
    def own(self, meanwhile: Callable[[], None]) -> Iterator[None]:
        """First come, first served. `meanwhile` is called each second of a wait, and may raise."""
        turn = threading.Event()
        try:
            with self._lock:
                self._queue.append(turn)
                self._queue[0].set()
            while not turn.is_set():
                meanwhile()
                turn.wait(1)
            yield
        finally:
            with self._lock:
                self._queue.remove(turn)
                if self._queue:
                    self._queue[0].set()
