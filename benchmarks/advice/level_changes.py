"""How often `drift` alarms among campaigns, and what a refreshed model covers after a step.

    python -m benchmarks.advice.level_changes [--first-seed 1000] [--seeds 10] [--steps N]

Each simulated plant has 600 heats in campaigns of 30, whose offsets scatter by 8 MPa, and a lab
scatter of 10 MPa. Its model is checked on many ways for the next 120 heats to go, unchanged and
shifted by 20 MPa. Then 120 heats that are shifted by 25 MPa refresh it, and 150 more test that.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

import platctl
from platctl.analysis.evaluation.drift import drift
from platctl.datasets.matrix import days
from platctl.datasets.table import Table
from platctl.simulation.hard.plant import HardPlant

ROLES = {"heat": "heat", "grade": "grade", "time": "time"}
HEATS, STREAMS = 120, 40


def table_of(tests, model):
    inputs, properties = model.predictor.model.inputs, model.predictor.model.properties
    x, y = (tests.select(v.name for v in part).to_numpy() for part in (inputs, properties))
    rows, grades = np.arange(len(tests)), tests["grade"].to_numpy().astype(str)
    return Table(inputs, properties, x, y, rows, rows, grades, days(tests["time"]))


def alarms(plant, model, learned, shift):
    streams = (plant.later(HEATS, stream=n, shift=shift * (-1) ** n) for n in range(STREAMS))
    checks = (drift(model.predictor, learned, table_of(tests, model), tests) for tests in streams)
    return np.mean([found["drift"].count() > 0 for found in checks])


def coverage(plant, model, step):
    streams = (plant.later(HEATS + 150, stream=n, shift=step)[HEATS:] for n in range(1, STREAMS))
    table = table_of(pl.concat(streams), model)
    found = model.predictor.predict(table.x, standing=model.predictor.standing_in(table))
    return np.mean((found.low <= table.y) & (table.y <= found.high))


def measure(seed, settings, folder):
    plant, step = HardPlant("mild_campaigns", seed), 25 * (-1) ** seed
    store = platctl.open_store(folder / f"{seed}.db", create=True)
    platctl.ingest_frame(store, plant.past, name="past", **ROLES)
    model = platctl.train(store, settings=settings).model
    with store.reading() as connection:
        learned = model.training_data(connection).training
    platctl.ingest_frame(store, plant.later(HEATS, shift=step), name="later", **ROLES)
    start = time.perf_counter()
    refreshed = platctl.refresh(store).model
    return {
        "seconds to refresh": time.perf_counter() - start,
        "alarms, unchanged": alarms(plant, model, learned, 0),
        "alarms, shifted": alarms(plant, model, learned, 20),
        "coverage after the step": coverage(plant, model, step),
        "coverage once refreshed": coverage(plant, refreshed, step),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--steps", type=int, help="of training; by default the product's")
    given = parser.parse_args()
    settings = {"steps": given.steps} if given.steps else {}
    with tempfile.TemporaryDirectory() as folder:
        seeds = range(given.first_seed, given.first_seed + given.seeds)
        found = pl.DataFrame([measure(seed, settings, Path(folder)) for seed in seeds])
    for column in found:
        print(f"{column.name}: {column.mean():.3f} ({column.min():.3f} to {column.max():.3f})")


if __name__ == "__main__":
    main()
