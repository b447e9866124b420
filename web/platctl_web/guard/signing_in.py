"""Swapping a token for a cookie, and what a person sees who has none."""

import base64
import hashlib
from collections.abc import Iterable
from functools import cache
from urllib.parse import parse_qsl, quote, unquote, urlencode

from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response

from platctl import Code
from platctl_web.guard.keys import Keys
from platctl_web.guard.rules import Refusal
from platctl_web.shell.failures import as_json, is_for_programs
from platctl_web.shell.forms import go
from platctl_web.shell.rendering import TEMPLATES

SIGN_IN, SIGN_OUT = "/sign-in", "/sign-out"
_COOKIE_SECONDS = 30 * 24 * 3600
_FORM_BYTES = 100_000


class Door:
    def __init__(self, keys: Keys, port: int) -> None:
        self._keys = keys
        self._cookie = f"platctl_{port}"  # a browser sends a host's cookies to all of its ports

    def cookie(self, request: Request) -> str:
        return unquote(request.cookies.get(self._cookie, ""))

    async def by_address(self, request: Request) -> Response:
        """The redirect takes the token out of the address bar, and so out of copied links."""
        token = self._keys.redeemed(request.query_params["token"].strip())
        for each in (token, self.cookie(request)):  # a bookmark may hold yesterday's token
            if await self._keys.visitor(each):
                return self._with_cookie(request, RedirectResponse(wanted(request), 303), each)
        raise not_signed_in(had_token=True)

    async def by_form(self, request: Request) -> Response:
        body = b""
        async for part in request.stream():
            if len(body := body + part) > _FORM_BYTES:
                raise Refusal(413, Code.TOO_LARGE, "That is too long for a token.", "")
        typed = dict(parse_qsl(body.decode(errors="replace")))
        path, _, query = typed.get("next", "/").partition("?")
        target = _own_address(unquote(path), parse_qsl(query, keep_blank_values=True))
        if not await self._keys.visitor(token := typed.get("token", "").strip()):
            return refused(request, not_signed_in(had_token=True), target)
        return self._with_cookie(request, RedirectResponse(target, 303), token)

    def out(self, request: Request) -> Response:
        return self._with_cookie(request, go("/"), "")

    def _with_cookie(self, request: Request, response: Response, token: str) -> Response:
        response.set_cookie(
            self._cookie,
            quote(token, safe="", errors="replace"),
            max_age=_COOKIE_SECONDS if token else 0,
            secure=request.scope["scheme"] == "https",
            httponly=True,
            samesite="lax",  # or a link in a colleague's mail would arrive without it
        )
        return response


def not_signed_in(*, had_token: bool) -> Refusal:
    cause = "This token is unknown, or has been revoked." if had_token else "This needs a token."
    remedy = "Sign in again, or from a program send Authorization: Bearer and the token."
    refusal = Refusal(401, Code.NOT_SIGNED_IN, cause, remedy)
    refusal.argument = "token" if had_token else None
    return refusal


def wanted(request: Request) -> str:
    return _own_address(request.scope["path"], request.query_params.multi_items())


def refused(request: Request, refusal: Refusal, target: str | None = None) -> Response:
    """A page for a person, which needs no other file, and a code and a message for a script."""
    headers = {"WWW-Authenticate": 'Bearer realm="platctl"'} if refusal.status == 401 else {}
    is_person = "text/html" in request.headers.get("accept", "")
    if is_for_programs(request.scope["path"]) or not is_person or refusal.status == 413:
        return JSONResponse(as_json(refusal, request.scope["path"]), refusal.status, headers)
    headers["Content-Security-Policy"] = (
        f"default-src 'none'; style-src 'sha256-{_style_hash()}'; img-src data:;"
        " form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    )
    target = target or (wanted(request) if request.method == "GET" else "/")
    page = TEMPLATES.get_template("sign_in/page.html")
    return HTMLResponse(page.render(refusal=refusal, target=target), refusal.status, headers)


def _own_address(path: str, query: Iterable[tuple[str, str]]) -> str:
    """Always on this server: a browser would read //name or /\\name as another site."""
    if path in (SIGN_IN, SIGN_OUT):
        return "/"
    pairs = urlencode([(name, value) for name, value in query if name != "token"])
    return "/" + quote(path.lstrip("/")) + (f"?{pairs}" if pairs else "")


@cache
def _style_hash() -> str:
    """The hash by which the policy allows the page's own style."""
    style = TEMPLATES.get_template("sign_in/style.css").render()
    return base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
