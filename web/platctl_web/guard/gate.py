"""The one guard, outside all routes. No route can be reached but through it."""

import sys
import traceback
from datetime import datetime

from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

import platctl
from platctl_web.guard import rules
from platctl_web.guard.keys import Keys
from platctl_web.guard.listener import Listener
from platctl_web.guard.rules import READING, Refusal
from platctl_web.guard.signing_in import SIGN_IN, SIGN_OUT, Door, not_signed_in, refused
from platctl_web.shell.visitor import Visitor

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:;"
    " connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
# Each is sent unless the answer has its own, as a script has for the cache.
_HEADERS = {
    "content-security-policy": POLICY,
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",  # with no-referrer, a form's Origin would be null
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
}
_STRANGER = Visitor("stranger", "none")


class Gate:
    def __init__(self, app: ASGIApp, listener: Listener, keys: Keys) -> None:
        self._app, self._listener, self._keys = app, listener, keys
        self._door = Door(keys, listener.port)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            if scope["type"] == "http":
                await self._answer(scope, receive, send)
            elif scope["type"] == "lifespan":
                await self._app(scope, receive, send)
            else:
                await send({"type": "websocket.close", "code": 1008})
        except ClientDisconnect:
            pass
        except Exception:
            _report(scope)

    async def _answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, exchange = Request(scope, receive), _Exchange(scope, receive, send)
        # Anyone can send the header, but it only makes the cookie and the origin stricter.
        if self._listener.behind_proxy or request.headers.get("x-forwarded-proto") == "https":
            scope["scheme"] = "https"
        try:
            admitted = await self._admitted(request)
        except Refusal as refusal:
            if refusal.__cause__:
                _report(scope, str(refusal.__cause__))
            admitted = refused(request, refusal)
        if isinstance(admitted, Response):
            await admitted(scope, receive, exchange.send)
            return
        scope.setdefault("state", {})["visitor"] = admitted
        with platctl.signed_by(admitted.name):
            await self._app(scope, exchange.receive, exchange.send)

    async def _admitted(self, request: Request) -> Visitor | Response:
        """Who comes in, or the guard's own answer."""
        method, path = request.method, request.scope["path"]
        rules.check_host(request, self._listener.names)
        if method not in READING:
            rules.check_origin(request)
        if method in READING and "token" in request.query_params:
            return await self._door.by_address(request)
        if (method, path) == ("POST", SIGN_IN):
            return await self._door.by_form(request)
        if (method, path) == ("POST", SIGN_OUT):
            return self._door.out(request)
        visitor = _STRANGER if rules.is_open(method, path) else await self._visitor(request)
        rules.check_size(path, int(request.headers.get("content-length", 0)))
        return RedirectResponse("/", 303) if path == SIGN_IN else visitor

    async def _visitor(self, request: Request) -> Visitor:
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        if is_program := scheme.lower() == "bearer":
            token = bearer.encode("latin-1").decode(errors="replace").strip()
        else:
            token = self._door.cookie(request)
        if not (visitor := await self._keys.visitor(token)):
            raise not_signed_in(had_token=bool(token))
        if not is_program and request.method not in READING:
            rules.check_origin_is_stated(request)
        rules.check_role(visitor.role, request.method, request.scope["path"])
        return visitor


class _Exchange:
    """Counts a body that states no length, and gives the answer its headers."""

    def __init__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._scope, self._receive, self._send = scope, receive, send
        self._size, self._has_begun, self._is_cut = 0, False, False

    async def receive(self) -> Message:
        if not self._is_cut:
            message = await self._receive()
            self._size += len(message.get("body", b""))
            try:
                rules.check_size(self._scope["path"], self._size)
                return message
            except Refusal as refusal:
                if not self._has_begun:
                    answer = refused(Request(self._scope), refusal)
                    await answer(self._scope, self._receive, self.send)
                self._is_cut = True
        return {"type": "http.disconnect"}

    async def send(self, message: Message) -> None:
        if self._is_cut:
            return
        if message["type"] == "http.response.start":
            self._has_begun, headers = True, MutableHeaders(scope=message)
            for name, value in _HEADERS.items():
                headers.setdefault(name, value)
        await self._send(message)


def _report(scope: Scope, fault: str | None = None) -> None:
    """Straight to standard error, since logging is off. The query may hold a token, so not that."""
    place = f"{scope['method']} {scope['path']!r}" if "method" in scope else scope["type"]
    text = platctl.masked(fault or traceback.format_exc())
    print(f"{datetime.now():%Y-%m-%d %H:%M:%S} {place} failed: {text}", file=sys.stderr, flush=True)
