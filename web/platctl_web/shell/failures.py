"""Every failure as an answer: a page for a person, and a code and a message for a script."""

import json
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response
from starlette.exceptions import HTTPException

import platctl
from platctl import Code
from platctl_web.shell import wording
from platctl_web.shell.forms import refusal
from platctl_web.shell.rendering import finite
from platctl_web.shell.visit import Visit

# Any other code is about the request's content, and gives 422.
_STATUS = {
    Code.NOT_ALLOWED: 403,
    Code.UNKNOWN_NAME: 404,
    Code.NO_MODEL: 404,
    Code.NAME_TAKEN: 409,
    Code.CHANGED_MEANWHILE: 409,
    Code.CANNOT_UNDO: 409,
    Code.TOO_LARGE: 413,
    Code.TOO_MANY_JOBS: 429,
    Code.OTHER: 500,
    Code.DAMAGED_RECORD: 500,
    Code.STORE_BUSY: 503,
    Code.STORE_FAILED: 503,
    Code.NO_STORE: 503,
    Code.STORE_OUTDATED: 503,
    Code.STORE_TOO_NEW: 503,
}


def status_of(error: platctl.PlatctlError) -> int:
    return _STATUS.get(error.code, 422)


def is_for_programs(path: str) -> bool:
    return path.startswith(("/api/", "/v2/")) or path == "/v2"


def as_json(error: platctl.PlatctlError, path: str = "") -> dict[str, Any]:
    """In the words of whoever asks at this path."""
    worded = wording.for_programs if is_for_programs(path) else wording.plain
    facts = {
        "code": error.code,
        "message": worded(str(error)),
        "argument": error.argument,
        "candidates": finite(error.candidates),
    }
    if is_for_programs(path):
        facts |= {name: error.fields.get(name) for name in ("row", "key")}
    # The Open Inference Protocol has its own key for the message.
    return facts | {"error": facts["message"]} if path.startswith("/v2") else facts


def answer(request: Request, error: platctl.PlatctlError, status: int) -> Response:
    path = request.url.path
    if is_for_programs(path) or "text/html" not in request.headers.get("accept", ""):
        # In ASCII, since a message may repeat half a character from the request.
        return Response(json.dumps(as_json(error, path)), status, media_type="application/json")
    visit = Visit(request)
    try:
        return visit.page("failure.html", status, error=error)
    except platctl.PlatctlError:  # the frame around a page asks the store too
        visit.state = platctl.StoreState(None, None, None, None, simulated=False)
        return visit.page("failure.html", status, error=error)


def answer_failures(app: FastAPI) -> None:
    @app.exception_handler(platctl.PlatctlError)
    def known(request: Request, error: platctl.PlatctlError) -> Response:
        return answer(request, error, status_of(error))

    @app.exception_handler(RequestValidationError)
    def invalid(request: Request, error: RequestValidationError) -> Response:
        fault = error.errors()[0]
        place = [str(part) for part in fault["loc"][1:]] or ["body"]
        cause = f"{'.'.join(place)}: {fault['msg'].rstrip('.')}."
        return answer(request, refusal(cause, "", place[0]), 422)

    @app.exception_handler(HTTPException)
    def refused(request: Request, error: HTTPException) -> Response:
        if error.status_code == HTTPStatus.NOT_FOUND:
            cause, code = "There is nothing at this address.", Code.UNKNOWN_NAME
        else:
            cause = f"{error.detail.rstrip('.')}."
            code = Code.TOO_LARGE if error.status_code == 413 else Code.INVALID_ARGUMENT
        response = answer(request, platctl.PlatctlError(cause, code=code), error.status_code)
        response.headers.update(error.headers or {})
        return response

    @app.exception_handler(Exception)
    def unexpected(request: Request, error: Exception) -> Response:
        cause = f"platctl failed unexpectedly, with a {type(error).__name__}."
        remedy = "The server's terminal or log has the details."
        return answer(request, platctl.PlatctlError(cause, remedy), 500)
