"""What each role may do, and which hosts and origins a request may have. All else is refused."""

from collections.abc import Collection

from starlette.requests import Request

import platctl
from platctl import Code
from platctl_web.guard.listener import LOOPBACK_NAMES, name_in
from platctl_web.shell import sizes

ROLES = ("predict", "read", "write")  # each may do what those before it may
READING = ("GET", "HEAD")
_OPEN = ("/api/health", "/v2/health/live", "/v2/health/ready")
_POWERS = {"predict": "only ask for predictions", "read": "read but not write"}


class Refusal(platctl.PlatctlError):
    def __init__(self, status: int, code: Code, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy, code=code)
        self.status = status


def is_open(method: str, path: str) -> bool:
    return method == "GET" and path in _OPEN


def check_role(role: str, method: str, path: str) -> None:
    needed = _needed_role(method, path)
    if role not in ROLES[ROLES.index(needed) :]:
        cause = f"This token may {_POWERS.get(role, 'do nothing')}."
        raise Refusal(403, Code.NOT_ALLOWED, cause, f"Ask for one with the role “{needed}”.")


def _needed_role(method: str, path: str) -> str:
    if method not in (*READING, "POST"):
        return "write"
    if _is_under(path, "/v2") or (method, path) == ("POST", "/api/predict"):
        return "predict"
    only_asks = path.startswith(("/api/", "/profiler/", "/jobs/")) or _is_under(path, "/sql")
    return "read" if method in READING or only_asks else "write"


def check_host(request: Request, names: Collection[str]) -> None:
    """A site that points its own name at this machine would else count as the server's origin."""
    name = name_in(request.headers.get("host", ""))
    reached = str((request.scope.get("server") or [""])[0]).removeprefix("::ffff:")
    if name not in names and name != reached:
        remedy = "If the name is right, start platctl serve with --allow-host and that name."
        cause = f"This server does not answer to the name {name or 'that was given'}."
        raise Refusal(403, Code.FOREIGN_REQUEST, cause, remedy)


def check_origin(request: Request) -> None:
    """Browsers say where a request comes from. Another port of this host is another origin."""
    host = request.headers["host"].lower()
    own = {f"https://{host}"}
    if request.scope["scheme"] == "http" or name_in(host) in LOOPBACK_NAMES:
        own.add(f"http://{host}")
    origin, site = request.headers.get("origin"), request.headers.get("sec-fetch-site")
    if site not in (None, "same-origin", "none") or not (origin is None or origin.lower() in own):
        remedy = "Use the workbench's own pages. A proxy must pass the Host header on unchanged."
        raise Refusal(403, Code.FOREIGN_REQUEST, "The request comes from another site.", remedy)


def check_origin_is_stated(request: Request) -> None:
    """For a cookie, which a browser adds whichever page sends the request."""
    if "origin" not in request.headers and "sec-fetch-site" not in request.headers:
        cause = "The request does not say which site it comes from."
        remedy = "A program sends its token as Authorization: Bearer."
        raise Refusal(403, Code.FOREIGN_REQUEST, cause, remedy)


def check_size(path: str, size: int) -> None:
    most = sizes.UPLOAD_MB if _is_under(path, "/uploads") else sizes.REQUEST_MB
    if size > most * sizes.MB:
        cause = f"The server takes at most {most} MB here, and this is larger."
        remedy = "Send it in several parts, or give the file to platctl on the command line."
        raise Refusal(413, Code.TOO_LARGE, cause, remedy)


def _is_under(path: str, top: str) -> bool:
    return path == top or path.startswith(f"{top}/")
