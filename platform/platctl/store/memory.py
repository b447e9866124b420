"""What was worked out from a store's records, kept for as long as its `Store` lives."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from typing import Any, Generic, TypeVar
from weakref import WeakKeyDictionary

from sqlalchemy import Connection, Engine

_Value = TypeVar("_Value")


class Memory(Generic[_Value]):
    """The most recently used values of one kind. Each store has its own, which threads share, so
    nobody may change one."""

    def __init__(self, size: int) -> None:
        self._size, self._lock = size, threading.Lock()
        self._stores = WeakKeyDictionary[Engine, OrderedDict[Hashable, Future[Any]]]()

    def get(self, connection: Connection, key: Hashable, compute: Callable[[], _Value]) -> _Value:
        """Computed once, however many ask at the same time. A failure is not kept.

        `key` must tell apart all that the value rests on, also after a backup was restored.
        """
        mine = Future[_Value]()
        with self._lock:
            kept = self._stores.setdefault(connection.engine, OrderedDict())
            value: Future[_Value] = kept.setdefault(key, mine)
            kept.move_to_end(key)
            if len(kept) > self._size:
                kept.popitem(last=False)
        if value is mine:
            try:
                mine.set_result(compute())
            except BaseException as error:
                with self._lock:
                    kept.pop(key, None)
                mine.set_exception(error)
                raise
        return compute() if value.exception() else value.result()
