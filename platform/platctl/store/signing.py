"""In whose name records are written."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from platctl.errors import invalid

_signer: ContextVar[str | None] = ContextVar("signer", default=None)


@contextmanager
def signed_by(name: str) -> Iterator[None]:
    """Loads, limits, models, decisions and answers that are stored in the block bear this name.

    It holds for the present thread or task alone. An `author=` argument goes before it.
    """
    if not isinstance(name, str) or not name.strip():
        raise invalid("A signature needs a name.", "Give one as text.", "name")
    before = _signer.set(name.strip())
    try:
        yield
    finally:
        _signer.reset(before)


def signer() -> str | None:
    return _signer.get()
