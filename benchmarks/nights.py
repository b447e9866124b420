"""Nights of random edits at a simulated source, with undos and kills, checked against the store.

    python -m benchmarks.nights [--nights 1000] [--kills 500] [--only sqlite|postgresql]

The nights are shared among both kinds of store and four kinds of mapping. A killed ingest gets
SIGKILL at a random statement or commit. Each source must then be wholly as before or wholly new,
and the next ingest must finish the job.
"""

import argparse
import contextlib
import itertools
import random
import tempfile
from collections import Counter
from pathlib import Path

from fixtures.ingest.ingest_process import Ingest
from fixtures.ingest.nightly_plant import CLOCKS, EDITS, NightlyPlant, stored_values
from fixtures.servers import new_database, running_postgres
from platctl.api.loading import ingest_mapping
from platctl.api.loads import undo_load
from platctl.store.schema.revisions import open_store

SOURCES = [("first", "second"), ("soak", "exit"), ("Rm", "Rp")]


def of_source(values, quantities):
    return {value: count for value, count in values.items() if value[2] in quantities}


def kill_once(location, store, before, expected, chance):
    """Moments past the end of an ingest kill nothing, so the night is tried again without news."""
    most = 400
    while (outcome := Ingest(location, kill_at=chance.randrange(most)).outcome()) != "killed":
        most = int(outcome)
    found = stored_values(store)
    for quantities in SOURCES:
        whole = of_source(before, quantities), of_source(expected, quantities)
        assert of_source(found, quantities) in whole, f"a kill left half a load of {quantities}"


def run(source_url, location, clocks, seed, nights, kills):
    chance, done = random.Random(seed), Counter()
    plant, store = NightlyPlant(source_url, clocks, seed), open_store(location, create=True)
    Path("plant.toml").write_text(plant.mapping())
    killed = set(chance.sample(range(nights), kills))
    for night in range(nights):
        for kind in chance.choices([*EDITS, "insert"], k=chance.randint(0, 8) if night else 0):
            plant.edit(kind)
        plant.publish()
        before, expected = stored_values(store), plant.expected()
        if night in killed:
            kill_once(location, store, before, expected, chance)
            done["kills"] += 1
        reports = ingest_mapping(store)
        if night and night not in killed and chance.random() < 0.2:
            for report in reversed(reports):
                if report.id:
                    undo_load(store, report.id)
            assert stored_values(store) == before, f"night {night}: the undo left a difference"
            ingest_mapping(store)
            done["undos"] += 1
        found = stored_values(store)
        assert found == expected, f"night {night}: {found - expected} for {expected - found}"
        done["nights"] += 1
    return done + plant.edits


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--nights", type=int, default=1000)
    parser.add_argument("--kills", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", choices=["sqlite", "postgresql"], help="run that half alone")
    options, total = parser.parse_args(), Counter()
    runs = list(itertools.product(("sqlite", "postgresql"), CLOCKS))
    with running_postgres() as server:
        for number, (kind, clocks) in enumerate(runs):
            if options.only not in (None, kind):
                continue
            nights, kills = (
                len(range(number, n, len(runs))) for n in (options.nights, options.kills)
            )
            with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
                places = ["sqlite:///source.db", str(Path(folder, "plant.db"))]
                if kind == "postgresql":
                    places = [new_database(server) for _ in places]
                done = run(*places, clocks, options.seed + number, nights, kills)
            print(f"{kind}, {clocks}: {done['nights']} nights, {done['kills']} kills", flush=True)
            total += done
    print("The store matched after all of them:", ", ".join(f"{n:,} {k}" for k, n in total.items()))


if __name__ == "__main__":
    main()
