"""How often the 90% interval of Ppk holds the truth, on steady plants with and without campaigns.

    python -m benchmarks.quality.ppk_coverage [--plants 1000] [--stored 300] [--seed 100]

Half of the plants have one limit, and half are centred between two. The `--stored` plants are the
grades of one file, which take turns in time, and go through `ingest_frame` and `capability`.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import platctl
from fixtures.known_answers.steady_plants import SteadyPlant, as_frame
from platctl.analysis.quality.capability.indices import Results
from platctl.numerics.threads import one_blas_thread
from platctl.plant.specs import Limit

TRUTHS = (Limit(-3), 1), (Limit(-4, 4), 4 / 3)
PLANTS = [
    *(SteadyPlant(heats, tests=1) for heats in (60, 2000)),
    *(SteadyPlant(heats, within=0.8) for heats in (10, 60, 300)),
    *(SteadyPlant(60, length, share) for length, share in ((5, 0.3), (10, 0.1), (10, 0.6))),
    SteadyPlant(120, 20, 0.5, tests=1),
    SteadyPlant(200, 10, 0.3, pattern="varied"),
    SteadyPlant(200, 20, 0.6, pattern="irregular"),
    SteadyPlant(200, 30, 0.4, pattern="interleaved"),
    *(SteadyPlant(300, length, share) for length, share in ((25, 0.35), (60, 0.1), (60, 0.6))),
    SteadyPlant(600, 15, 0.4, tests=4),
    SteadyPlant(2000, 5, 0.6),
    SteadyPlant(2000, 60, 0.3, pattern="varied"),
    SteadyPlant(300, 10, 0.2, long_tails=True),
    # So few campaigns hide much of their variance from any method.
    *(SteadyPlant(60, length, share) for length, share in ((20, 0.3), (30, 0.6), (60, 0.3))),
]
STORED = SteadyPlant(150, 10, 0.4)


def on_arrays(plant, count, random):
    """The ends of each interval, less the truth."""
    for turn in range(count):
        limit, truth = TRUTHS[turn % 2]
        yield np.array(Results(*plant.drawn(random), plant.heats).interval(limit)) - truth


def through_a_store(count, random):
    tests = pl.concat(as_frame(*STORED.drawn(random), f"G{n}") for n in range(count))
    with tempfile.TemporaryDirectory() as folder:
        store = platctl.open_store(Path(folder) / "plant.db", create=True)
        platctl.ingest_frame(store, tests, name="tests", heat="heat", grade="grade", time="time")
        rows = platctl.capability(store, require="Rm>=940", save=False).rows
    return rows["ppk_low", "ppk_high"].to_numpy() - 1


def report(name, ends):
    low, high = np.array(list(ends)).T
    shares = ((low <= 0) & (high >= 0)).mean(), (low > 0).mean(), (high < 0).mean()
    print(f"{name:80}", *(f"{share:7.1%}" for share in shares), f"{(high - low).mean():7.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plants", type=int, default=1000)
    parser.add_argument("--stored", type=int, default=300)
    parser.add_argument("--seed", type=int, default=100)
    asked = parser.parse_args()
    random = np.random.default_rng(asked.seed)
    print(f"{'Simulated data':80}    held   above   below   width")
    with one_blas_thread():
        for plant in PLANTS if asked.plants else ():
            report(str(plant), on_arrays(plant, asked.plants, random))
        if asked.stored:
            report(f"stored: {STORED}", through_a_store(asked.stored, random))


if __name__ == "__main__":
    main()
