"""One thread for linear algebra, so that sums come out the same whatever the number of cores."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from threading import Lock

from threadpoolctl import LibController, ThreadpoolController

_lock, _users = Lock(), 0
_before: dict[str, tuple[LibController, int]] = {}  # by file: each limited library, and its count


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit holds for the whole process, so it ends only when its last user leaves.

    It reaches the libraries that are loaded on entry. SciPy brings its own: import that first.
    """
    global _users
    try:
        with _lock:
            _users += 1
            for library in _libraries(len(sys.modules)):
                if library.filepath not in _before:
                    _before[library.filepath] = library, library.num_threads
                    library.set_num_threads(1)
        yield
    finally:
        with _lock:
            _users -= 1
            while _before and not _users:
                library, threads = _before.popitem()[1]
                library.set_num_threads(threads)


@lru_cache(maxsize=1)
def _libraries(modules: int) -> list[LibController]:
    """Finding them takes milliseconds, and only an import brings a new one."""
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)
