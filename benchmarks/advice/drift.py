"""How often `drift` catches a planted caster change, and how often it alarms without one.

    python -m benchmarks.advice.drift [--streams 200]

One model learns the demo's simulated plant. Each stream is 100 fresh 140 mm heats of that plant,
corrupt records included, loaded into a copy of the store and checked once. All streams run
through the same campaigns; those of `hard_plants` differ.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

import polars as pl

from platctl.api.loading import ingest_file
from platctl.api.models import open_model
from platctl.api.monitoring import drift
from platctl.api.stores import open_store
from platctl.api.training import Request, train
from platctl.simulation.plant import CasterChange, simulate

HEATS = 100


def write(plant, path, heats=None, columns=None):
    table = plant.flat(140).drop("retest")
    first = table["heat"].unique(maintain_order=True)[:heats]
    table.filter(pl.col("heat").is_in(first.implode())).select(columns or pl.all()).write_csv(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--streams", type=int, default=200)
    streams = parser.parse_args().streams
    plant = simulate()
    with tempfile.TemporaryDirectory() as name:
        trained, copy, file = (Path(name) / each for each in ("trained.db", "copy.db", "heats.csv"))
        write(plant, file)
        ingest_file(trained, file, time="time")
        model = train(open_store(trained), Request(dimension=140)).model
        used = (*model.predictor.model.inputs, *model.predictor.model.properties)
        keys = "heat", "billet", "sample", "grade", "dimension", "time"
        columns = [*keys, *(v.name for v in used)]

        def alarms(seed, change):
            shutil.copy(trained, copy)  # nothing has it open
            later = simulate(seed, 2 * HEATS, pending=0, after=plant, caster_change=change)
            write(later, file, HEATS, columns)
            ingest_file(copy, file, time="time")
            found = drift(open_store(copy), open_model(open_store(copy)))
            assert found.heats == HEATS
            return set(found.alarms["property"])

        false = sum(bool(alarms(seed, None)) for seed in range(1, streams + 1))
        print(f"No change: alarms on {false} of {streams} streams (target: at most 8%)", flush=True)
        for start in (0, HEATS * 3 // 4):
            seeds = range(1000, 1000 + streams // 10)
            caught = sum("Rm" in alarms(seed, CasterChange(start, -2)) for seed in seeds)
            print(
                f"Rm falls by two lab standard deviations after {start} cast heats:"
                f" caught in {caught} of {len(seeds)} streams",
                flush=True,
            )


if __name__ == "__main__":
    main()
