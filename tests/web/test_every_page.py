"""Every page, part, download and record that the workbench links to, on both databases."""

import re
from collections import deque
from html import unescape
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from fastapi.routing import iter_route_contexts
from sqlalchemy import func, select

import platctl
from fixtures.hostile_plant import hostile_plant, load
from fixtures.plants import SMALLEST
from platctl.store.tables import all_tables

LINK = re.compile(r'(?:href|data-source|data-ranges)="(/[^"#]*)')
LATER = re.compile(r'data-later="([^"?]*)\??([^"]*)')


def kind_of(address):
    """Two addresses of one kind differ only in what they show, or in a table's order."""
    place = urlsplit(address)
    named = dict(parse_qsl(place.query))
    if any(name.endswith((".sort", ".page")) for name in named):
        return place.path, "sorted"
    if named.get("download", "").endswith(".xlsx"):
        return re.sub(r"\d+", "", place.path), "workbook"
    choices = tuple(named.get(name) for name in ("download", "method", "table"))
    return place.path, choices, choices[0] or frozenset(name.partition(".")[0] for name in named)


def crawl(client):
    """One address of each kind, with its answer. Drawing a report would be a long job."""
    waiting, seen = deque(["/"]), set()
    while waiting:
        kind = kind_of(address := waiting.popleft())
        if kind not in seen and not kind[0].endswith("/report"):
            seen.add(kind)
            answer = client.get(address, headers={"Accept": "text/html"}, follow_redirects=True)
            waiting += map(unescape, LINK.findall(answer.text))
            for path, own in LATER.findall(answer.text):  # which gets the page's arguments too
                named = dict(parse_qsl(f"{urlsplit(address).query}&{unescape(own)}"))
                waiting.append(f"{path}?{urlencode(named)}")
            yield address, answer


def row_counts(store):
    with store.reading() as connection:
        tables = all_tables().tables.values()
        return [connection.scalar(select(func.count()).select_from(table)) for table in tables]


@pytest.fixture
def plant(location, tmp_path, request):
    if "://" not in location:
        return request.getfixturevalue("hostile")
    options = "--property", "<b>$y$</b>=y", "--time", "day"
    store = load(hostile_plant(), tmp_path, *options, location=location)
    platctl.train(store, settings=SMALLEST | {"steps": 20}, name="</title><i>")
    return store


def test_no_page_fails_changes_the_store_or_makes_markup_of_a_name(plant, serve):
    server, before = serve(plant), row_counts(plant)
    routes = [
        each for each in iter_route_contexts(server.app.routes) if "GET" in (each.methods or ())
    ]
    plain = [each.path for each in routes if "{" not in each.path]
    linked = dict(crawl(server.client))
    answers = {path: server.client.get(path) for path in plain if path not in linked} | linked
    assert len(linked) > 100 and any("download=" in address for address in linked)
    assert {at: got.status_code for at, got in linked.items() if got.status_code != 200} == {}
    assert {at: got.status_code for at, got in answers.items() if got.status_code >= 500} == {}
    for address, answer in answers.items():
        if answer.headers.get("content-type", "").startswith("text/html"):
            assert not re.search(r"<img src=x|<b>(oil|H7|\$y)|<i>A|</title><i>", answer.text), (
                address
            )
    assert row_counts(plant) == before
