"""Who made a decision."""

import getpass

from platctl.errors import invalid
from platctl.store.signing import signer


def author_of(given: str | None) -> str:
    """The name given, else the signer's, else the login name. It is no proof of identity."""
    try:
        return (given or "").strip() or signer() or getpass.getuser()
    except (OSError, KeyError, ImportError):  # the last on Windows, before Python 3.13
        raise invalid(
            "This account has no login name to record.", "Give your name with `author=`.", "author"
        ) from None
