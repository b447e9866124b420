"""The one guard, outside all routes."""

from starlette.types import ASGIApp, Message, Receive, Scope, Send

import platctl
from platctl_web.shell.visitor import Visitor

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:;"
    " connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


class Gate:
    def __init__(self, app: ASGIApp, token: str) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"].append((b"content-security-policy", POLICY.encode()))
            await send(message)

        scope.setdefault("state", {})["visitor"] = Visitor("owner", "write")
        with platctl.signed_by("owner"):
            await self.app(scope, receive, with_policy)
