"""How long work tells its caller where it stands."""

from collections.abc import Callable

# Called with the task's name, the work done and the whole work (None while that is unknown).
Progress = Callable[[str, int, int | None], None]


def silent(task: str, done: int, total: int | None) -> None:
    """Report nothing."""
