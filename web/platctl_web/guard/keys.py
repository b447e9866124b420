"""Whose a token is: the server's own, or a named one in the store."""

import asyncio
import secrets
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import platctl
from platctl import Code
from platctl_web.guard.rules import Refusal
from platctl_web.shell.visitor import Visitor

_TICKET_SECONDS = 120


class Keys:
    def __init__(self, store: platctl.Store, own: str) -> None:
        self._own = own
        self._holder = partial(platctl.token_holder, store)
        # Threads of its own, so that slow pages cannot keep everyone waiting at the door.
        self._threads = ThreadPoolExecutor(4, "platctl-tokens")
        self._tickets: dict[str, float] = {}

    async def visitor(self, token: str) -> Visitor | None:
        if not token:
            return None
        if secrets.compare_digest(*(each.encode(errors="replace") for each in (token, self._own))):
            return Visitor(platctl.OWNER, "write")
        try:
            holder = await asyncio.wrap_future(self._threads.submit(self._holder, token))
        except platctl.PlatctlError as error:  # whose message, with its path, is not for strangers
            cause = "The token cannot be checked, since the store does not answer."
            raise Refusal(503, Code.STORE_FAILED, cause, "Try again shortly.") from error
        return Visitor(holder.name, holder.role) if holder else None

    def ticket(self) -> str:
        """It stands for the server's own token once, and only for a short while."""
        ticket = secrets.token_urlsafe(32)
        self._tickets[ticket] = time.monotonic() + _TICKET_SECONDS
        return ticket

    def redeemed(self, given: str) -> str:
        """The token that a ticket stands for. Anything else stays as it is."""
        return self._own if self._tickets.pop(given, 0) > time.monotonic() else given

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
