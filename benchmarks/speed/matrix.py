"""Building the wide matrix, beside pandas' read_sql and pivot_table, from both kinds of store.

    python -m benchmarks.speed.matrix [--billets 20000 200000]

Each simulated billet has 123 values and one lab sample. Each side runs in a process of its own.
Memory is the peak above what the process held after its imports.
"""

import argparse
import resource
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from benchmarks.speed.ingest import (
    BILLETS_PER_HEAT,
    apart,
    new_database,
    running_postgres,
    write_source,
)
from platctl.store.schema.revisions import open_store

LAB = """
[[source]]
name = "lab"
path = "lab.csv"
heat = "heat"
billet = "billet"
properties = { Rm = "Rm" }
"""


def fill(location, folder, billets):
    from platctl.api.loading import ingest_mapping

    write_source(folder, billets, "csv")
    lines = ("{},{},1000\n".format(*divmod(n, BILLETS_PER_HEAT)) for n in range(billets))
    (folder / "lab.csv").write_text("heat,billet,Rm\n" + "".join(lines))
    with (folder / "plant.toml").open("a") as mapping:
        mapping.write(LAB)
    ingest_mapping(location, folder / "plant.toml")


def measured(build, location):
    """Seconds, megabytes above the imports, megabytes in all, and the sum of the matrix."""

    def peak():
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024

    before, start = peak(), time.perf_counter()
    with open_store(location).reading() as connection:
        columns = build(connection)
    seconds, after = time.perf_counter() - start, peak()
    return seconds, after - before, after, sum(float(column.sum()) for column in columns)


def with_platctl(location):
    import pyarrow  # noqa: F401  (an import, though polars would make it only at first use)

    from platctl.datasets.assembly.joins import lab_samples, sample_matrix
    from platctl.store.plant.samples import read_records

    def build(connection):
        records = read_records(connection)
        return sample_matrix(connection, records, lab_samples(connection, records))[0].inputs

    return measured(build, location)


def with_pandas(location):
    import pandas as pd

    def build(connection):
        long = pd.read_sql("SELECT owner_id, parameter_id, value FROM measurement", connection)
        return long.pivot_table("value", "owner_id", "parameter_id").to_numpy().T

    return measured(build, location)


def compare(kind, location, billets):
    seconds, memory, whole, total = apart(with_platctl, location)
    peer_seconds, peer_memory, peer_whole, peer_total = apart(with_pandas, location)
    assert abs(total / peer_total - 1) < 1e-9
    print(
        f"{kind}, {billets:,} billets: {seconds:.1f} s and {memory:.0f} MB ({whole:.0f} in all);"
        f" pandas {peer_seconds:.1f} s and {peer_memory:.0f} MB ({peer_whole:.0f});"
        f" {peer_seconds / seconds:.2f} times as fast (target: 2) in {memory / peer_memory:.2f} of"
        " its memory (target: 0.2)",
        flush=True,
    )
    return seconds


def main():
    kinds = ["sqlite", "postgresql"]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--billets", type=int, nargs="+", default=[20_000, 200_000])
    parser.add_argument("--stores", nargs="+", choices=kinds, default=kinds)
    options = parser.parse_args()
    for kind in options.stores:
        times = []
        for billets in options.billets:
            with ExitStack() as stack:
                folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
                location = str(folder / "plant.db")
                if kind == "postgresql":
                    location = new_database(stack.enter_context(running_postgres()))
                apart(fill, location, folder, billets)
                times.append(compare(kind, location, billets))
        growth = options.billets[-1] / options.billets[0]
        print(f"{kind}: {growth:g} times the data takes {times[-1] / times[0]:.1f} times as long")


if __name__ == "__main__":
    main()
