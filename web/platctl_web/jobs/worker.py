"""The process that does one job. It ends when it is told to, or when its server is gone."""

import logging
import os
import signal
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

import platctl

READY = "ready"
GRACE_SECONDS = 5  # for work that does not ask its `progress` whether to go on
_REPORT_SECONDS = 0.1


@dataclass(frozen=True)
class Outcome:
    """Where the browser goes next, what it says there, and anything that the page will need."""

    address: str
    notice: str = ""
    result: Any = None


@dataclass(frozen=True)
class Step:
    task: str
    done: int = 0
    total: int | None = None


# A module's own function, or a `partial` of one, since it is sent to another process.
Work = Callable[[platctl.Store, platctl.Progress], Outcome]


def perform(server: Connection, brief: bool) -> None:
    """Ask for the work. Send `Step`s, and then an `Outcome`, a `PlatctlError` or `Cancelled`."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the server gets Ctrl+C too, and tells us
    warnings.simplefilter("ignore")
    logging.disable()
    if sys.platform != "win32" and not brief:  # somebody sits and waits for brief work
        os.nice(10)
    stopped, last = threading.Event(), (Step(""), 0.0)
    try:
        server.send(READY)
        work, store, author = server.recv()  # which imports the work's modules
        server.send(Step("Starting"))
    except (EOFError, OSError):  # the server is gone
        return
    threading.Thread(target=_await_stop, args=(server, stopped), daemon=True).start()

    def progress(task: str, done: int, total: int | None) -> None:
        nonlocal last
        if stopped.is_set():
            raise platctl.Cancelled
        if task != last[0].task or time.monotonic() > last[1] + _REPORT_SECONDS:
            last = Step(task, done, total), time.monotonic()
            with suppress(OSError):
                server.send(last[0])

    ending: Outcome | Exception
    try:
        with platctl.signed_by(author):
            ending = work(store, progress)
    except (platctl.PlatctlError, platctl.Cancelled) as error:
        ending = error
    except Exception as error:
        traceback.print_exc()
        ending = platctl.PlatctlError(
            f"The work failed unexpectedly, with a {type(error).__name__}.",
            "The server's terminal or log has the details.",
        )
    with suppress(OSError):
        server.send(ending)


def _await_stop(server: Connection, stopped: threading.Event) -> None:
    with suppress(EOFError, OSError):
        server.recv()
    stopped.set()
    time.sleep(GRACE_SECONDS)
    os._exit(1)  # the database takes back a transaction that is still open
