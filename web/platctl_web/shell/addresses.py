"""The workbench's addresses. Users' names travel in the query, where any character is safe."""

from collections.abc import Mapping
from urllib.parse import urlencode

from starlette.datastructures import URL, QueryParams


def address(path: str, /, **query: object) -> str:
    """Arguments that are None are left out, and a list repeats its name."""
    given = {name: value for name, value in query.items() if value is not None}
    return f"{path}?{pairs}" if (pairs := urlencode(given, doseq=True)) else path


def amended(url: URL, changes: Mapping[str, object]) -> str:
    """The same page, with these arguments replaced or, where they are None, removed."""
    query = QueryParams(url.query)
    return address(url.path, **{name: query.getlist(name) for name in query} | dict(changes))
