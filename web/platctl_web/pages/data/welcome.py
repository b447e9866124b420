"""The first visit to an empty store."""

from fastapi.responses import Response

from platctl_web.shell.visit import Visit


def welcome(visit: Visit, section: str = "Today") -> Response:
    return visit.page("data/welcome.html", section=section)
