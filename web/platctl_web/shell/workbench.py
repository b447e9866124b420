"""What one server holds between requests."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from pathlib import Path
from typing import Any, TypeVar

import platctl
from platctl_web.jobs.queue import Jobs
from platctl_web.shell.scratch import Scratch

_Answer = TypeVar("_Answer")
_REMEMBERED = 64


class Workbench:
    def __init__(self, store: platctl.Store) -> None:
        self.store = store
        self.jobs = Jobs(store)
        self._scratch = Scratch()
        self._answers: OrderedDict[tuple[Hashable, Hashable], Future[Any]] = OrderedDict()
        self._lock = threading.Lock()

    @property
    def folder(self) -> Path:
        """A private place for uploads, which goes when the server stops."""
        return self._scratch.folder

    def remembered(
        self, name: Hashable, compute: Callable[[], _Answer], state: Hashable = None
    ) -> _Answer:
        """Computed once, however many ask at the same time. A failure is not remembered.

        An answer for a new `state` of the store frees those for the others.
        """
        mine: Future[_Answer] = Future()
        key = state, name
        with self._lock:
            if state is not None and key not in self._answers:
                for stale in [each for each in self._answers if each[0] not in (None, state)]:
                    del self._answers[stale]
            answer: Future[_Answer] = self._answers.setdefault(key, mine)
            self._answers.move_to_end(key)
            if len(self._answers) > _REMEMBERED:
                self._answers.popitem(last=False)
        if answer is mine:
            try:
                mine.set_result(compute())
            except BaseException as error:
                with self._lock:
                    self._answers.pop(key, None)
                mine.set_exception(error)
        return answer.result()

    def close(self) -> None:
        self.jobs.close()
        self._scratch.close()
