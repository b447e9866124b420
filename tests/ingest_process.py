"""An ingest in a process of its own, which a test can kill, hold or starve at a chosen moment."""

import multiprocessing
import os
import signal
from itertools import count

from sqlalchemy import Engine, event

from platctl.api.loading import ingest_mapping
from platctl.errors import PlatctlError
from platctl.ingest import limits


class Ingest:
    """A moment is a report of progress, a statement or a commit.

    The process kills itself at moment `kill_at`, and waits for `release` at the second report of
    the task that `hold_at` names. It can write no file beyond `disk_bytes`.
    """

    def __init__(self, location, *, kill_at=None, hold_at=None, disk_bytes=None):
        # A fork server imports platctl once, which makes each process cheap.
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(["platctl.api.loading", "alembic.command", "psycopg"])
        self.pipe, theirs = context.Pipe()
        arguments = theirs, os.getcwd(), location, kill_at, hold_at, disk_bytes  # noqa: PTH109
        self.process = context.Process(target=_run, args=arguments, daemon=True)
        self.process.start()
        theirs.close()
        if hold_at:
            assert self._receive() == "held"

    def release(self):
        self.pipe.send("go on")

    def outcome(self):
        """The number of moments that passed, else the error's message, else "killed"."""
        try:
            return self._receive()
        except EOFError:
            self.process.join()
            assert self.process.exitcode == -signal.SIGKILL
            return "killed"

    def _receive(self):
        assert self.pipe.poll(120)
        return self.pipe.recv()


def _run(pipe, folder, location, kill_at, hold_at, disk_bytes):
    import resource

    os.chdir(folder)
    limits.CHUNK_CELLS = 6000
    if disk_bytes:
        resource.setrlimit(resource.RLIMIT_FSIZE, (disk_bytes, disk_bytes))
    moments, reports = count(), count(1)

    def moment(*_):
        if next(moments) == kill_at:
            os.kill(os.getpid(), signal.SIGKILL)

    def progress(task, done, total):
        moment()
        if hold_at and task.startswith(hold_at) and next(reports) == 2:
            pipe.send("held")
            pipe.recv()

    for name in ("before_cursor_execute", "commit"):
        event.listen(Engine, name, moment)
    try:
        ingest_mapping(location, progress=progress)
        pipe.send(next(moments))
    except PlatctlError as error:
        pipe.send(str(error))
