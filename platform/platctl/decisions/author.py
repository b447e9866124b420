"""Who made a decision."""

import getpass

from platctl.errors import invalid


def author_of(given: str | None) -> str:
    """The name given, else the login name. It is a record, not a proof of identity."""
    try:
        return (given or "").strip() or getpass.getuser()
    except (OSError, KeyError):
        raise invalid(
            "This account has no login name to record.", "Give your name with `author=`.", "author"
        ) from None
