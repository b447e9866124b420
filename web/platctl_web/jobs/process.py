"""The server's hold on a worker process: it starts it, hears it, and sees that it ends."""

import multiprocessing
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

import platctl
from platctl_web.jobs.worker import GRACE_SECONDS, READY, Step, Work, perform

_POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Worker:
    _process: BaseProcess
    _line: Connection
    _order: object

    def messages(self, is_cancelled: Callable[[], bool]) -> Iterator[object]:
        """`Step`s, and at last an `Outcome`, a `PlatctlError` or `Cancelled`."""
        has_begun, deadline = False, None
        with suppress(EOFError, OSError):
            while deadline is None or time.monotonic() < deadline:
                if is_cancelled() and deadline is None:
                    if not has_begun:  # it is still importing, and has nothing to clear up
                        break
                    deadline = time.monotonic() + GRACE_SECONDS
                    with suppress(OSError):  # its last word may be waiting
                        self._line.send("stop")
                if not self._line.poll(_POLL_SECONDS):
                    continue
                if (said := self._line.recv()) == READY:
                    self._line.send(self._order)  # sooner, a large one would block this thread
                    continue
                has_begun = True
                yield said
                if not isinstance(said, Step):
                    self._process.join(GRACE_SECONDS)
                    return
        cause = "The process that did the work was stopped from outside, or ran out of memory."
        lost = platctl.PlatctlError(cause, "Nothing was half stored. Try again.")
        yield platctl.Cancelled() if is_cancelled() else lost


@contextmanager
def running(work: Work, store: platctl.Store, author: str, brief: bool) -> Iterator[Worker]:
    """The process does not outlive the block. A transaction that it had open is taken back."""
    processes = multiprocessing.get_context("spawn")
    ours, theirs = processes.Pipe()
    process = processes.Process(target=perform, args=(theirs, brief))
    with ours:
        with theirs:
            _shield_from_ctrl_c()
            process.start()
        try:
            yield Worker(process, ours, (work, store, author))
        finally:
            process.kill()
            process.join()
            process.close()


def _shield_from_ctrl_c() -> None:
    """A new process inherits this thread's mask, which holds before it can set a handler."""
    if sys.platform != "win32":
        resource_tracker.ensure_running()  # first, since starting that clears the mask
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
