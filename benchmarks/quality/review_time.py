"""The time of `review` beside that of `report` on the demo, and at ten times the demo's size.

    python -m benchmarks.quality.review_time [DEMO TENFOLD]

The two folders hold finished stores; without them, both are made. Times are the median of three
runs of the whole command.
"""

import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.speed.commands import run
from platctl.simulation.plant import DEMO_HEATS, simulate
from platctl.simulation.systems import write_systems

RUNS = 3


def made(folder, times):
    folder.mkdir()
    write_systems(simulate(heats=times * DEMO_HEATS), folder)
    for command in "ingest", "specs load specs.toml", "train --dimension 140":
        run(command, folder)
    return folder


def main():
    with tempfile.TemporaryDirectory() as scratch:
        demo, tenfold = sys.argv[1:] or (made(Path(scratch) / str(n), n) for n in (1, 10))
        page = Path(scratch) / "page.html"
        asked = ("report", demo), ("review", demo), ("review", tenfold)
        runs = [[run(f"{command} -o {page}", at) for command, at in asked] for _ in range(RUNS)]
    (report, _), (review, memory), (large, large_memory) = (
        map(statistics.median, zip(*own, strict=True)) for own in zip(*runs, strict=True)
    )
    print(
        f"review: {review:.1f} s, {review / report:.2f} times report's {report:.1f} s (target: 2)"
    )
    print(f"at ten times the data: {large:.1f} s, {large / review:.1f} times as long (target: 10)")
    print(f"memory: {memory:.2f} GB, and {large_memory:.2f} GB")


if __name__ == "__main__":
    main()
