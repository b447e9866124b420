"""Building the wide matrix, beside pandas' read_sql and pivot_table, from both kinds of store.

    python -m benchmarks.speed.matrix [--billets 20000 200000] [--untidy]

Each simulated billet has 123 values and one lab sample. In the `--untidy` plant, which `ingest`
describes, a fifth of the billets have a sample, and pandas too reads only what those need.

Each side runs in a process of its own, and both must give the same numbers, to the last bit. Memory
is the peak above what the process held after its imports.
"""

import argparse
import resource
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from benchmarks.speed.ingest import (
    BILLETS_PER_HEAT,
    apart,
    checksum,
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
OF_SAMPLES = " UNION ALL ".join(
    f"""SELECT s.id AS owner_id, parameter_id, text_value,
        CASE WHEN qualifier = '<' AND value > 0 THEN value / 2 ELSE value END AS value
    FROM sample s JOIN measurement ON level = '{level}' AND owner_id = s.{level}_id"""
    for level in ("heat", "billet")
)


def fill(location, folder, billets, untidy=False):
    from platctl.api.loading import ingest_mapping

    write_source(folder, billets, "csv", untidy)
    tested = np.flatnonzero(np.random.default_rng(0).random(billets) < (0.2 if untidy else 1))
    lines = ("{},{},1000\n".format(*divmod(n, BILLETS_PER_HEAT)) for n in tested)
    (folder / "lab.csv").write_text("heat,billet,Rm\n" + "".join(lines))
    with (folder / "plant.toml").open("a") as mapping:
        mapping.write(LAB)
    ingest_mapping(location, folder / "plant.toml")


def measured(build, location):
    """Seconds, CPU seconds, megabytes above the imports and in all, and the matrix's content."""

    def readings():
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        return np.array([time.perf_counter(), time.process_time(), peak])

    store = open_store(location)  # which imports the driver
    before = readings()
    with store.reading() as connection:
        columns = build(connection)
    after = readings()
    arrays = [column.to_numpy() for column in columns]
    numbers = sorted(checksum(each) for each in arrays if each.dtype == float)
    texts = Counter(t for each in arrays if each.dtype != float for t in each if isinstance(t, str))
    return *(after - before), after[-1], (numbers, texts)


def with_platctl(location):
    # Imports, though they would be made only at first use.
    import duckdb  # noqa: F401
    import numpy.ma  # noqa: F401
    import pyarrow  # noqa: F401

    from platctl.datasets.assembly.joins import lab_samples, sample_matrix
    from platctl.store.plant.samples import read_records

    def build(connection):
        records = read_records(connection)
        return sample_matrix(connection, records, lab_samples(connection, records))[0].inputs

    return measured(build, location)


def with_pandas(location, untidy):
    import pandas as pd

    def build(connection):
        query = OF_SAMPLES if untidy else "SELECT owner_id, parameter_id, value FROM measurement"
        long = pd.read_sql(query, connection)
        wide = [long.pivot_table("value", "owner_id", "parameter_id")]
        if untidy:
            texts = long.dropna(subset="text_value")
            wide.append(texts.pivot_table("text_value", "owner_id", "parameter_id", "first"))
        return [frame[name] for frame in wide for name in frame]

    return measured(build, location)


def compare(kind, location, billets, untidy):
    seconds, cpu, memory, whole, content = apart(with_platctl, location)
    peer, peer_cpu, peer_memory, peer_whole, peer_content = apart(with_pandas, location, untidy)
    assert content == peer_content
    print(
        f"{kind}, {billets:,} billets: {seconds:.2f} s and {memory:.0f} MB ({whole:.0f} in all);"
        f" pandas {peer:.2f} s and {peer_memory:.0f} MB ({peer_whole:.0f});"
        f" {peer / seconds:.2f} times as fast (target: 5) in {memory / peer_memory:.3f} of its"
        f" memory (target at 200,000: 0.07). Client CPU: {cpu:.2f} s and {peer_cpu:.2f} s",
        flush=True,
    )
    return seconds


def main():
    kinds = ["sqlite", "postgresql"]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--billets", type=int, nargs="+", default=[20_000, 200_000])
    parser.add_argument("--stores", nargs="+", choices=kinds, default=kinds)
    parser.add_argument("--untidy", action="store_true")
    options = parser.parse_args()
    for kind in options.stores:
        times = []
        for billets in options.billets:
            with ExitStack() as stack:
                folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
                location = str(folder / "plant.db")
                if kind == "postgresql":
                    location = new_database(stack.enter_context(running_postgres()))
                apart(fill, location, folder, billets, options.untidy)
                times.append(compare(kind, location, billets, options.untidy))
        if len(times) > 1:
            growth, slower = options.billets[-1] / options.billets[0], times[-1] / times[0]
            print(f"{kind}: {growth:g} times the data takes {slower:.1f} times as long")


if __name__ == "__main__":
    main()
