"""Time, memory and size of the report on the demo's simulated plant, which has the paper's size.

    python -m benchmarks.speed.report [DIR]

DIR is a finished `platctl demo`; without it, one is made. Times are the median of three runs.
"""

import os
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.speed.commands import run
from platctl.api.demo import write_demo_plant

RUNS = 3


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = sys.argv[1] if sys.argv[1:] else scratch
        if folder == scratch:
            write_demo_plant(folder)
            run("ingest", folder)
            run("train --dimension 140", folder)
        page, before = Path(scratch) / "report.html", os.times()
        runs = [run(f"report -o {page}", folder) for _ in range(RUNS)]
        cpu = (sum(os.times()[2:4]) - sum(before[2:4])) / RUNS
        seconds, gigabytes = (statistics.median(figures) for figures in zip(*runs, strict=True))
        print(f"report: {seconds:.1f} s (target: 15), {cpu:.1f} s of CPU, {gigabytes:.2f} GB")
        print(f"the page: {page.stat().st_size / 1e6:.1f} MB (target: 8)")


if __name__ == "__main__":
    main()
