"""Ingest beside SQLAlchemy's executemany of the same simulated values, into both kinds of store.

    python -m benchmarks.speed.ingest [--billets 20000 200000] [--source csv|sqlite]

Ingest is the whole command, from start-up to exit: reading, checking, comparing and committing.
The peer gets its values ready-made, and only its inserts and its commit are timed. Each runs in a
process of its own, on an empty store. PostgreSQL is a throw-away server, as in the tests.
"""

import argparse
import multiprocessing
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
import polars as pl
from sqlalchemy import func, insert, select

from fixtures.servers import new_database, running_postgres
from platctl.plant.catalogue import PARAMETERS
from platctl.store.schema.revisions import open_store
from platctl.store.tables.plant import measurement

BILLETS_PER_HEAT = 50
BLOCK = 500
NAMES = [quantity.name for quantity in PARAMETERS]
TARGETS = {"sqlite": 2, "postgresql": 3}


def blocks(billets):
    """(first billet, values of shape (billets, parameters)), within each parameter's limits."""
    rng = np.random.default_rng(0)
    low, high = np.array([(quantity.low, quantity.high) for quantity in PARAMETERS]).T
    for start in range(0, billets, BLOCK):
        shares = rng.uniform(0.1, 0.3, (min(BLOCK, billets - start), len(NAMES)))
        yield start, (low + shares * (high - low)).round(4)


def write_source(folder, billets, kind):
    with (
        (folder / "mill.csv").open("wb") as file,
        closing(sqlite3.connect(folder / "mill.db")) as db,
    ):
        db.execute(f"CREATE TABLE mill (heat, billet, {', '.join(f'[{n}] REAL' for n in NAMES)})")
        for start, values in blocks(billets):
            number = np.arange(start, start + len(values))
            heat, billet = divmod(number, BILLETS_PER_HEAT)
            frame = pl.DataFrame({"heat": heat, "billet": billet}).hstack(
                pl.DataFrame(values, NAMES)
            )
            if kind == "csv":
                frame.write_csv(file, include_header=not start)
            else:
                db.executemany(
                    f"INSERT INTO mill VALUES ({','.join('?' * frame.width)})", frame.rows()
                )
        db.commit()
    place = 'path = "mill.csv"' if kind == "csv" else 'url = "sqlite:///mill.db"\ntable = "mill"'
    (folder / "plant.toml").write_text(
        f'simulated = true\n[[source]]\nname = "mill"\n{place}\nheat = "heat"\nbillet = "billet"\n'
        "[source.parameters]\n" + "".join(f'{name} = "{name}"\n' for name in NAMES)
    )


def run_ingest(location, folder):
    """Seconds, CPU seconds, and peak megabytes."""
    command = [sys.executable, "-m", "platctl_cli", "--db", location, "ingest"]
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def run_peer(location, billets):
    """Seconds and CPU seconds for the same rows, table and order, in one transaction."""

    def clocks():
        return np.array([time.perf_counter(), time.process_time()])

    spent = np.zeros(2)
    with open_store(location).writing() as connection:
        for first, values in blocks(billets):
            rows = [
                {"level": "billet", "owner_id": billet, "parameter_id": parameter}
                | {"value": value, "load_id": 1, "source_row": billet}
                for billet, row in enumerate(values.tolist(), first + 1)
                for parameter, value in enumerate(row, 1)
            ]
            start = clocks()
            connection.execute(insert(measurement), rows)
            spent += clocks() - start
        start = clocks()
    return spent + clocks() - start


def stored_values(location):
    with open_store(location).reading() as connection:
        return connection.scalar(select(func.count()).select_from(measurement))


def apart(function, *arguments):
    """Run in a new process: this one must stay small, since a child inherits its peak memory."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def measure(kind, stores, folder, billets, peer_billets):
    for location in stores:
        open_store(location, create=True)
    seconds, cpu, peak = run_ingest(stores[0], folder)
    values = billets * len(NAMES)
    assert stored_values(stores[0]) == values
    peer, peer_cpu = apart(run_peer, stores[1], peer_billets) * billets / peer_billets
    share = f", scaled up from {peer_billets / billets:.0%} of them" * (peer_billets < billets)
    print(
        f"{kind}, {billets:,} billets, {values:,} values: ingest {seconds:.1f} s and {peak:.0f} MB"
        f" (target: under 1000); executemany {peer:.1f} s{share}; {peer / seconds:.2f} times as"
        f" fast (target: {TARGETS[kind]}). Client CPU: {cpu:.1f} s and {peer_cpu:.1f} s",
        flush=True,
    )
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--billets", type=int, nargs="+", default=[20_000, 200_000])
    parser.add_argument("--stores", nargs="+", choices=TARGETS, default=list(TARGETS))
    parser.add_argument("--source", choices=["csv", "sqlite"], default="csv")
    parser.add_argument(
        "--peer-billets", type=int, default=20_000, help="the most that the peer sends PostgreSQL"
    )
    options = parser.parse_args()
    times = {kind: [] for kind in options.stores}
    with ExitStack() as stack:
        server = stack.enter_context(running_postgres()) if "postgresql" in times else None
        for billets in options.billets:
            with tempfile.TemporaryDirectory() as name:
                folder = Path(name)
                apart(write_source, folder, billets, options.source)
                for kind in times:
                    if kind == "sqlite":
                        stores, most = [str(folder / "plant.db"), str(folder / "peer.db")], billets
                    else:
                        stores, most = (
                            [new_database(server) for _ in range(2)],
                            options.peer_billets,
                        )
                    times[kind].append(measure(kind, stores, folder, billets, min(billets, most)))
    if len(options.billets) > 1:
        growth = options.billets[-1] / options.billets[0]
        for kind, seconds in times.items():
            print(
                f"{kind}: {growth:g} times the data takes {seconds[-1] / seconds[0]:.1f} times as"
                f" long (target: at most {1.2 * growth:g})"
            )


if __name__ == "__main__":
    main()
