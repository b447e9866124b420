"""The first visit to an empty store."""

from fastapi.responses import Response

from platctl_web.shell.visit import Visit


def welcome(visit: Visit) -> Response:
    return visit.page("data/welcome.html")
