"""Other processes that help with a job, silently, for as long as their parent wants them.

loky starts them without importing the caller's script again, so that needs no main guard.
"""

import gc
import logging
import os
import signal
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from multiprocessing import Pipe, resource_tracker
from multiprocessing.connection import Connection
from threading import Lock, Thread

import loky
from loky.backend import resource_tracker as loky_tracker
from loky.process_executor import ShutdownExecutorError

_log = logging.getLogger(__name__)
_starting = Lock()


@contextmanager
def workers(count: int, job: Callable[[], None]) -> Iterator[None]:
    """Each runs the job once, and is killed when the block ends. The caller must not rely on them:
    a worker that fails or dies is only logged."""
    with ExitStack() as stack:
        for _ in range(count):
            stack.enter_context(worker(job))
        yield


@contextmanager
def worker(first_job: Callable[[], None]) -> Iterator[Executor]:
    """One of those, which can be given further jobs."""
    with ExitStack() as stack:
        lifeline, _ = map(stack.enter_context, Pipe(duplex=False))
        with _while_starting():
            # An executor each, since the death of one process breaks its whole executor.
            executor = loky.ProcessPoolExecutor(
                1, initializer=_settle_in, initargs=(lifeline,), env=_environment()
            )
            # Else loky's thread would go on sending a large job to a killed worker, for ever.
            stack.callback(executor._call_queue._reader.close)
            if sys.platform == "win32":  # where the worker's own copy of that may stay open
                stack.callback(executor._call_queue._writer.close)
            stack.callback(executor.shutdown, kill_workers=True)
            executor.submit(first_job).add_done_callback(_log_failure)
        yield executor


def _environment() -> dict[str, str]:
    """A new Python would look for modules in the current folder first. And loky's trackers, which
    free a killed parent's semaphores, would warn of them."""
    # Imports pass over what is no text, such as a `Path` that a notebook has added.
    path = os.pathsep.join(entry for entry in sys.path if entry and isinstance(entry, str))
    return {"PYTHONSAFEPATH": "1", "PYTHONPATH": path, "PYTHONWARNINGS": "ignore"}


@contextmanager
def _while_starting() -> Iterator[None]:
    with _starting:
        _start_trackers()
    if sys.platform == "win32":
        yield
        return
    # Ctrl-C reaches the workers too, and would print a traceback. They inherit this thread's mask.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


@cache
def _start_trackers() -> None:
    """They last as long as this process, and take no environment but its own."""
    wanted = _environment()
    before = {name: os.environ[name] for name in wanted if name in os.environ}
    os.environ.update(wanted)
    try:
        loky_tracker.ensure_running()
        if sys.platform != "win32":
            resource_tracker.ensure_running()
    finally:
        for name in wanted.keys() - before.keys():
            del os.environ[name]
        os.environ.update(before)


def _settle_in(lifeline: Connection) -> None:
    """Runs in the worker. loky's would outlive a killed parent, whose end of the pipe closes."""

    def end_with_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    Thread(target=end_with_parent, daemon=True).start()
    # The job begins with imports, whose objects the collector would scan again and again.
    gc.set_threshold(100_000)
    # loky has copied the parent's path, where a notebook has the current folder.
    sys.path[:] = os.environ["PYTHONPATH"].split(os.pathsep)
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for stream in (1, 2):
        os.dup2(nowhere, stream)


def _log_failure(job: Future[None]) -> None:
    if (error := job.exception()) and not isinstance(error, ShutdownExecutorError):
        _log.info("A worker process stopped, and its work is free again: %s", error)
