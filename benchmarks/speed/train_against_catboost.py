"""Time and memory of the demo's `platctl train --dimension 140`, on simulated data.

It is set against default CatBoost with five-fold intervals, on the samples and inputs that the
model learned from, each as a whole process. `--tenfold` sets it against itself on ten times the
heats instead. Memory is that of the largest process, read through wait4, so this needs a Unix.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks import ROOT
from platctl.api.loading import ingest_mapping
from platctl.api.models import open_model
from platctl.api.specs import load_specs
from platctl.api.stores import open_store
from platctl.simulation.plant import DEMO_HEATS, simulate
from platctl.simulation.systems import write_systems

CATBOOST = """
import sys
import numpy as np
from benchmarks.accuracy.peers import catboost_with_intervals
x, y, heats = np.load(sys.argv[1]).values()
for results in y.T:
    known = ~np.isnan(results)
    catboost_with_intervals(x[known], results[known], heats[known])
"""


def timed(label, *arguments):
    start = time.perf_counter()
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=ROOT) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{label} failed.")
    seconds = time.perf_counter() - start
    gigabytes = usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
    busy = usage.ru_utime + usage.ru_stime
    print(f"{label}: {seconds:.1f} s, {busy:.1f} s of CPU, {gigabytes:.2f} GB")
    return seconds


def timed_training(folder, heats):
    """The seconds that it took, and the table that it learned from."""
    (folder := folder / str(heats)).mkdir()
    database, mapping = folder / "plant.db", write_systems(simulate(heats=heats), folder)
    ingest_mapping(database, mapping)
    load_specs(store := open_store(database), mapping.with_name("specs.toml"))
    train = "-m", "platctl_cli", "--db", database, "train", "--dimension", "140"
    seconds = timed(f"platctl, {heats} simulated heats", *train)
    with store.reading() as connection:
        table = open_model(store).training_data(connection).training
    print(f"  samples × inputs × properties: {(*table.x.shape, len(table.properties))}")
    return seconds, table


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tenfold", action="store_true")
    tenfold = parser.parse_args().tenfold
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        ours, table = timed_training(folder, DEMO_HEATS)
        if tenfold:
            larger, _ = timed_training(folder, 10 * DEMO_HEATS)
            print(f"Ten times the heats: {larger / ours:.1f} times the time")
        else:
            np.savez(folder / "table.npz", table.x, table.y, table.heats)
            theirs = timed("CatBoost with MAPIE", "-c", CATBOOST, folder / "table.npz")
            print(f"platctl ÷ CatBoost: {ours / theirs:.2f} (target: 0.30)")


if __name__ == "__main__":
    main()
