"""How long work tells its caller where it stands, and how the caller stops it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

# Called with the task's name, the work done and the whole work (None while that is unknown).
# Whatever it raises ends the work, reaches the caller unchanged, and leaves nothing half stored.
Progress = Callable[[str, int, int | None], None]


class Cancelled(Exception):
    """Raise it from a `progress` function to stop the work."""


def silent(task: str, done: int, total: int | None) -> None:
    """Report nothing."""


@contextmanager
def shielded(progress: Progress) -> Iterator[Progress]:
    """For work that makes its own errors of all exceptions: what `progress` raises gets through."""
    raised = []

    def report(task: str, done: int, total: int | None) -> None:
        try:
            progress(task, done, total)
        except Exception as error:
            raised.append(error)
            raise

    try:
        yield report
    except Exception:
        if not raised:
            raise
    if raised:
        raise raised[0]
