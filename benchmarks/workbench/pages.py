"""How long each kind of page takes to answer, on the simulated demo plant and on ten times that.

    python -m benchmarks.workbench.pages [STORE...]

Without stores, both are made. The pages are found by following links from the first one, and the
parts that a page fetches after it shows are timed by themselves. `first` is the first visit after
the server has started; `again` is the slowest of five more.
"""

import re
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
from lxml import html

import platctl
from benchmarks.workbench.served_demo import served_demo
from platctl.simulation.plant import DEMO_HEATS, simulate
from platctl.simulation.systems import write_systems


def make(folder, times):
    folder.mkdir()
    mapping = write_systems(simulate(heats=times * DEMO_HEATS), folder)
    platctl.ingest_mapping(folder / "plant.db", mapping)
    store = platctl.open_store(folder / "plant.db")
    platctl.load_specs(store, folder / "specs.toml")
    platctl.train(store, platctl.Request(dimension=140))
    return folder / "plant.db"


def timed(client, address):
    start = time.perf_counter()
    answer = client.get(address, follow_redirects=True)
    answer.raise_for_status()
    return answer, 1000 * (time.perf_counter() - start)


def walk(visit, starts=("/",)):
    """Calls `visit(address, shape, kind)`, which gives the answer, for each shape of address."""
    waiting, seen = [(address, "page") for address in starts], set()
    for address, kind in waiting:
        shape = re.sub(r"/[\da-f]*\d[\da-f]*", "/N", urlsplit(address).path)
        if shape in seen:
            continue
        seen.add(shape)
        answer = visit(address, shape, kind)
        if "text/html" in answer.headers["content-type"]:
            page = html.fromstring(f"<div>{answer.text}</div>")
            for later in map(httpx2.URL, page.xpath("//@data-later")):
                asked = answer.url.params.merge(later.params)  # as static/js/page.js does
                waiting.append((f"{later.path}?{asked}", "part"))
            links = page.xpath("//a[not(@download)]/@href[starts-with(., '/')]")
            waiting += [(link, "page") for link in links]


def visit(client, address, shape, kind):
    answer, first = timed(client, address)
    if "text/html" in answer.headers["content-type"]:
        again = max(timed(client, address)[1] for _ in range(5))
        print(f"{shape:<24} {kind:<6} first {first:6.0f} ms   again {again:5.0f} ms", flush=True)
    return answer


def browser_of(store, port):
    token = platctl.add_token(store, f"benchmark-{time.time_ns()}", "write")
    headers = {"Authorization": f"Bearer {token}", "Accept": "text/html"}
    address = f"http://127.0.0.1:{port}"
    return httpx2.Client(base_url=address, headers=headers, timeout=900, trust_env=False)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        made = (make(Path(scratch) / str(times), times) for times in (1, 10))
        for store in sys.argv[1:] or made:
            with served_demo(store) as served, browser_of(served.store, served.port) as client:
                print(platctl.store_status(served.store))
                client.get("/api/health")
                walk(partial(visit, client))
    print("Targets: 300 ms on the demo, and 1,000 ms at ten times its size.")


if __name__ == "__main__":
    main()
