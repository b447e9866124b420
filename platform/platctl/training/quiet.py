"""Silence for Lightning's and Optuna's logs and warnings, in the calling thread alone.

A level, or `warnings.catch_warnings`, would hold for every thread of the caller's program.
"""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Lock

_LIBRARIES = ("pytorch_lightning", "lightning_fabric", "lightning_utilities", "optuna")

_is_quiet = ContextVar("is_quiet", default=False)
_lock, _users = Lock(), 0


class _MatchesWhileQuiet(type):
    def __subclasscheck__(cls, category: type) -> bool:
        return _is_quiet.get()


class _Noise(Warning, metaclass=_MatchesWhileQuiet):
    """As a filter's category, it takes in every warning of a quiet thread, and no other."""


@contextmanager
def quiet() -> Iterator[None]:
    """The filters that do this stay in place until the last quiet thread is done."""
    global _users
    token = _is_quiet.set(True)
    try:
        with _lock:
            _users += 1
            if not _warning_filters():
                warnings.filterwarnings("ignore", category=_Noise, module="|".join(_LIBRARIES))
            for logger in _loggers():
                logger.addFilter(_is_heard)
        yield
    finally:
        _is_quiet.reset(token)
        with _lock:
            _users -= 1
            if not _users:
                for entry in _warning_filters():
                    warnings.filters.remove(entry)  # type: ignore[attr-defined]
                for logger in _loggers():
                    logger.removeFilter(_is_heard)


def _is_heard(record: logging.LogRecord) -> bool:
    return not _is_quiet.get() or record.levelno >= logging.ERROR


def _warning_filters() -> list[object]:
    return [entry for entry in warnings.filters if _Noise in entry]


def _loggers() -> list[logging.Logger]:
    """Each needs the filter itself, since a parent's filters never see its records."""
    known = logging.root.manager.loggerDict.copy().values()
    return [x for x in known if isinstance(x, logging.Logger) and x.name.startswith(_LIBRARIES)]
