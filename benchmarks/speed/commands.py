"""Time and memory of everyday commands on the demo's simulated plant, each as a whole process.

    python -m benchmarks.speed.commands

A quick command's figure is the median of five runs. Memory is read through wait4, on a Unix.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from platctl.api.demo import write_demo_plant
from platctl.simulation.plant import simulate


def run(arguments, folder):
    """Seconds, and peak gigabytes."""
    command = [sys.executable, "-m", "platctl_cli", "--db", "plant.db", *arguments.split()]
    start = time.perf_counter()
    process = subprocess.Popen(
        command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"platctl {arguments} failed.")
    return time.perf_counter() - start, usage.ru_maxrss / 1e6


def main():
    with tempfile.TemporaryDirectory() as folder:
        heat = write_demo_plant(folder).waiting_heat
        simulate(seed=1).flat(140).head(100).write_csv(Path(folder) / "new.csv")
        run("ingest", folder)
        for arguments, target in {
            "train --dimension 140": 90,
            "--help": 0.4,
            "predict new.csv": 2,
            f"predict --heat {heat}": 2,
            "influence": 2,
        }.items():
            runs = [run(arguments, folder) for _ in range(5 if target <= 2 else 1)]
            seconds, gigabytes = (statistics.median(figures) for figures in zip(*runs, strict=True))
            print(
                f"{arguments}: {seconds:.2f} s (target: {target}), {gigabytes:.2f} GB", flush=True
            )


if __name__ == "__main__":
    main()
