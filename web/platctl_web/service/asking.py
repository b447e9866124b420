"""Reading a program's request, and answering it on threads that pages do not need."""

import asyncio
import json
import zlib
from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import anyio
from fastapi import HTTPException, Request

import platctl
from platctl import Code
from platctl_web.shell.forms import refusal

MOST_ROWS = 10_000
_MOST_UNPACKED = 64 * 2**20
_AT_ONCE, _PLACE_SECONDS = 4, 1
_Answer = TypeVar("_Answer")


class Lane:
    """Only a few compute at once, since Python would leave the pages no time beside a hundred.

    One that takes over a second is likely to be waiting for a load, and makes room for the next.
    """

    def __init__(self, threads: int) -> None:
        self.threads, self._places = anyio.CapacityLimiter(threads), asyncio.Semaphore(_AT_ONCE)

    async def run(self, work: Callable[[], _Answer]) -> _Answer:
        await self._places.acquire()
        make_room = cache(self._places.release)  # which so happens once
        timer = asyncio.get_running_loop().call_later(_PLACE_SECONDS, make_room)
        try:
            return await anyio.to_thread.run_sync(work, limiter=self.threads)
        finally:
            timer.cancel()
            make_room()


class Lanes:
    """Each kind of work has its own threads, so that what waits for a load holds up no other."""

    def __init__(self) -> None:
        self.predictions, self.analyses, self.health = Lane(128), Lane(8), Lane(2)
        self.trims = Lane(8)  # a ladle must not wait behind long analyses


async def in_lane(request: Request, lane: str, work: Callable[[], _Answer]) -> _Answer:
    chosen: Lane = getattr(request.app.state.lanes, lane)
    return await chosen.run(work)


def unpacked(request: Request, body: bytes) -> bytes:
    if (packing := request.headers.get("content-encoding", "identity").lower()) == "identity":
        return body
    if packing not in ("gzip", "deflate"):
        raise HTTPException(415, "The body may be compressed with gzip or deflate only")
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)  # which takes either header
    try:
        plain = unpacker.decompress(body, _MOST_UNPACKED + 1)
    except zlib.error:
        plain = b""
    if len(plain) > _MOST_UNPACKED:
        raise HTTPException(413, f"Unpacked, the body is over {_MOST_UNPACKED // 2**20} MB")
    if not unpacker.eof:
        raise refusal(f"The body is not whole {packing} data.", "Check Content-Encoding.", "body")
    return plain


def json_object(body: bytes) -> dict[str, Any]:
    """Whatever the Content-Type says, since stock clients send none. A bare NaN is let through."""
    try:
        given = json.loads(body, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise refusal(f"The body is not JSON: {error}.", "Send it in UTF-8.", "body") from None
    if not isinstance(given, dict):
        raise refusal("The body is not a JSON object.", "Put its keys between { and }.", "body")
    return given


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise refusal(f"The key {key} stands twice in one object.", "Keep one.", "body")
    return found


def check_row_count(count: int) -> None:
    if count > MOST_ROWS:
        cause = f"The request has {count:,} rows, and the limit is {MOST_ROWS:,}."
        raise platctl.PlatctlError(cause, "Send it in parts.", code=Code.TOO_LARGE, argument="rows")


def unknown_key(key: str, known: list[str], kind: str = "key") -> platctl.UsageError:
    return platctl.UsageError(
        f"The request cannot have the {kind} {key}.",
        f"Choose from {platctl.listing(known, 60)}.",
        code=Code.INVALID_ARGUMENT,
        argument=key,
        candidates=known,
    )
