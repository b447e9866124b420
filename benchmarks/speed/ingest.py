"""Ingest beside SQLAlchemy's executemany of the same simulated values, into both kinds of store.

    python -m benchmarks.speed.ingest [--billets 20000 200000] [--source csv|sqlite] [--untidy]

Ingest is the whole command, from start-up to exit: reading, checking, comparing and committing.
The peer gets its values ready-made, and only its inserts and its commit are timed. Each runs in a
process of its own, on an empty store. PostgreSQL is a throw-away server, as in the tests.

Each billet has 123 values with four decimals. In the `--untidy` plant they have all their digits,
15% are blank, some are bounds, a quarter belong to the heat, and there are six texts besides.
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
OF_HEAT = 30  # parameters in the untidy plant
SHARES = [0.6, 0.35, 0.05]
NAMES = [quantity.name for quantity in PARAMETERS]
TARGETS = {"sqlite": 4, "postgresql": 3}


def blocks(billets):
    """(first billet, values of shape (billets, parameters)), within each parameter's limits."""
    rng = np.random.default_rng(0)
    low, high = np.array([(quantity.low, quantity.high) for quantity in PARAMETERS]).T
    for start in range(0, billets, BLOCK):
        shares = rng.uniform(0.1, 0.3, (min(BLOCK, billets - start), len(NAMES)))
        yield start, (low + shares * (high - low)).round(4)


def untidy_blocks(owners, parameters, prefix):
    """(first owner, a frame of their cells as text)"""
    rng = np.random.default_rng(len(parameters))
    for start in range(0, owners, BLOCK):
        rows, cells = min(BLOCK, owners - start), {}
        for number, quantity in enumerate(parameters):
            values = quantity.low + rng.uniform(0.1, 0.3, rows) * (quantity.high - quantity.low)
            signs = np.where(rng.random(rows) < 0.2 * (number % 20 == 0), "<", "")
            written = pl.Series(signs) + pl.Series(values).cast(str)
            cells[quantity.name] = written.scatter(np.flatnonzero(rng.random(rows) < 0.15), None)
        for number in range(3):
            cells[f"{prefix}_{number}"] = rng.choice(["A", "line 2", "left, upper"], rows, p=SHARES)
        yield start, pl.DataFrame(cells)


def write_source(folder, billets, kind, untidy=False):
    """Returns the checksum of its numbers."""
    tables = {"mill": ((start, pl.DataFrame(values, NAMES)) for start, values in blocks(billets))}
    if untidy:
        tables = {
            "melt": untidy_blocks(billets // BILLETS_PER_HEAT, PARAMETERS[:OF_HEAT], "ladle"),
            "mill": untidy_blocks(billets, PARAMETERS[OF_HEAT:], "stand"),
        }
    mapping, total = "simulated = true\n", 0
    for name, parts in tables.items():
        with (
            (folder / f"{name}.csv").open("wb") as file,
            closing(sqlite3.connect(folder / f"{name}.db")) as db,
        ):
            for start, cells in parts:
                number = np.arange(start, start + len(cells))
                keys = dict(zip(("heat", "billet"), divmod(number, BILLETS_PER_HEAT), strict=True))
                keys = keys if name == "mill" else {"heat": number}
                frame = pl.DataFrame(keys).hstack(cells)
                if kind == "csv":
                    frame.write_csv(file, include_header=not start)
                else:
                    columns = ", ".join(f"[{column}]" for column in frame.columns)
                    db.execute(f"CREATE TABLE IF NOT EXISTS {name} ({columns})")
                    marks = ",".join("?" * frame.width)
                    db.executemany(f"INSERT INTO {name} VALUES ({marks})", frame.rows())
                numbers = pl.concat(c for c in cells if c.name in NAMES)
                numbers = numbers.str.strip_prefix("<").cast(float) if untidy else numbers
                total += checksum(numbers.to_numpy())
            db.commit()
        place = f'path = "{name}.csv"'
        if kind != "csv":
            place = f'url = "sqlite:///{name}.db"\ntable = "{name}"'
        mapping += f'[[source]]\nname = "{name}"\n{place}\n'
        mapping += "".join(f'{key} = "{key}"\n' for key in keys) + "[source.parameters]\n"
        for column in cells.columns:
            given = f'"{column}"' if column in NAMES else f'{{ column = "{column}", text = true }}'
            mapping += f"{column} = {given}\n"
    (folder / "plant.toml").write_text(mapping)
    return total % 2**64


def checksum(numbers):
    """Of every bit of the numbers that are not NaN, in any order."""
    return int(numbers[~np.isnan(numbers)].view(np.uint64).sum())


def run_ingest(location, folder):
    """Seconds, CPU seconds, and peak megabytes."""
    command = [sys.executable, "-m", "platctl_cli", "--db", location, "ingest"]
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def stored_rows(location, untidy, most=None):
    """The measurements in the order of their key, in parts, with the columns that are in use."""
    unused = ["source_file", *(() if untidy else ("text_value", "qualifier"))]
    query = select(*(column for column in measurement.c if column.name not in unused))
    query = query.order_by(*measurement.primary_key).limit(most)
    with open_store(location).reading() as connection:
        rows = connection.execute(query, execution_options={"yield_per": BLOCK * len(NAMES)})
        for part in rows.partitions():
            yield [dict(zip(query.selected_columns.keys(), row, strict=True)) for row in part]


def run_peer(ours, location, untidy, values):
    """Seconds and CPU seconds for the same rows, table and order, in one transaction."""

    def clocks():
        return np.array([time.perf_counter(), time.process_time()])

    spent = np.zeros(2)
    with open_store(location).writing() as connection:
        for rows in stored_rows(ours, untidy, values):
            start = clocks()
            connection.execute(insert(measurement), rows)
            spent += clocks() - start
        start = clocks()
    return spent + clocks() - start


def stored_values(location):
    with open_store(location).reading() as connection:
        return connection.scalar(select(func.count()).select_from(measurement))


def stored_checksum(location):
    with open_store(location).reading() as connection:
        rows = connection.scalars(
            select(measurement.c.value), execution_options={"yield_per": 10**5}
        )
        return sum(checksum(np.array(part, float)) for part in rows.partitions()) % 2**64


def apart(function, *arguments):
    """Run in a new process: this one must stay small, since a child inherits its peak memory."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def measure(kind, stores, folder, billets, peer_billets, written, untidy):
    for location in stores:
        open_store(location, create=True)
    seconds, cpu, peak = run_ingest(stores[0], folder)
    assert apart(stored_checksum, stores[0]) == written
    values = stored_values(stores[0])
    sent = values * peer_billets // billets
    peer, peer_cpu = apart(run_peer, *stores, untidy, sent) * values / sent
    assert stored_values(stores[1]) == sent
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
    parser.add_argument("--untidy", action="store_true")
    options = parser.parse_args()
    times = {kind: [] for kind in options.stores}
    with ExitStack() as stack:
        server = stack.enter_context(running_postgres()) if "postgresql" in times else None
        for billets in options.billets:
            with tempfile.TemporaryDirectory() as name:
                folder = Path(name)
                written = apart(write_source, folder, billets, options.source, options.untidy)
                for kind in times:
                    if kind == "sqlite":
                        stores, most = [str(folder / "plant.db"), str(folder / "peer.db")], billets
                    else:
                        stores, most = (
                            [new_database(server) for _ in range(2)],
                            options.peer_billets,
                        )
                    job = stores, folder, billets, min(billets, most), written, options.untidy
                    times[kind].append(measure(kind, *job))
    if len(options.billets) > 1:
        growth = options.billets[-1] / options.billets[0]
        for kind, seconds in times.items():
            print(
                f"{kind}: {growth:g} times the data takes {seconds[-1] / seconds[0]:.1f} times as"
                f" long (target: at most {1.2 * growth:g})"
            )


if __name__ == "__main__":
    main()
