"""Scripts and styles. Their types are set here, since Windows may call a script plain text."""

import os
from importlib.util import find_spec
from pathlib import Path

from fastapi import APIRouter
from fastapi.responses import FileResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
}
routes = APIRouter()


class Assets(StaticFiles):
    def __init__(self) -> None:
        super().__init__(packages=[("platctl_web", "static")])

    def file_response(
        self,
        full_path: str | os.PathLike[str],
        stat_result: os.stat_result,
        scope: Scope,
        status_code: int = 200,
    ) -> Response:
        response = super().file_response(full_path, stat_result, scope, status_code)
        response.headers["Content-Type"] = _TYPES.get(Path(full_path).suffix, "text/plain")
        response.headers["Cache-Control"] = "private, no-cache"  # an upgrade shows at once
        return response


@routes.get("/favicon.ico")
def icon() -> Response:
    """A browser asks for it beside anything that is no page, such as a download."""
    return FileResponse(
        Path(__file__).parents[1] / "static" / "icon.svg", media_type=_TYPES[".svg"]
    )


@routes.get("/plotly.js")
def plotly_script() -> Response:
    """From its makers' wheel, whose Python is never imported."""
    package = find_spec("plotly")
    assert package and package.origin
    script = Path(package.origin).with_name("package_data") / "plotly.min.js"
    kept = {"Cache-Control": "private, max-age=86400"}
    return FileResponse(script, headers=kept, media_type=_TYPES[".js"])
