"""Reading a program's request, and answering it on threads that pages do not need."""

import json
import zlib
from collections import Counter
from collections.abc import Callable
from typing import Any, TypeVar

import anyio
from fastapi import HTTPException, Request

import platctl
from platctl import Code
from platctl_web.shell.forms import refusal

MOST_ROWS = 10_000
_MOST_UNPACKED = 64 * 2**20
_Answer = TypeVar("_Answer")


class Lanes:
    """Each kind of work has its own threads, so that what waits for a load holds up no other."""

    def __init__(self) -> None:
        self.predictions = anyio.CapacityLimiter(128)
        self.analyses = anyio.CapacityLimiter(8)
        self.health = anyio.CapacityLimiter(2)


async def in_lane(request: Request, lane: str, work: Callable[[], _Answer]) -> _Answer:
    return await anyio.to_thread.run_sync(work, limiter=getattr(request.app.state.lanes, lane))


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
