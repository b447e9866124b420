"""How does the paper's recipe score on the simulated demo plant, beside the committee?

python -m benchmarks.accuracy.paper_recipe
"""

import tempfile
import time

import polars as pl

from platctl.api.demo import write_demo_plant
from platctl.api.loading import ingest_mapping
from platctl.api.models import model_accuracy
from platctl.api.stores import open_store
from platctl.api.training import Request, train
from platctl.api.tuning import tune

REQUEST = Request(dimension=140)
WAYS = {
    "paper": lambda store: train(store, REQUEST, recipe="paper"),
    "paper, tuned": lambda store: tune(store, REQUEST, recipe="paper", jobs=1).trained,
    "committee": lambda store: train(store, REQUEST),
}


def cells(values):
    return "  ".join(f"{value:6.3g}" for value in values)


def main():
    with tempfile.TemporaryDirectory() as folder:
        plant = write_demo_plant(folder)
        ingest_mapping(plant.store, plant.mapping)
        store = open_store(plant.store)
        print("Simulated data. Mean absolute error on the verification heats: A, Rm, Rp, HB, Z")
        for way, make in WAYS.items():
            started = time.process_time()
            trained = make(store)
            seconds = time.process_time() - started
            scores = model_accuracy(store, trained.model).filter(pl.col("split") == "verification")
            coverage = scores["coverage"].mean()
            print(
                f"{way:13}{cells(scores['mae'])}  in interval {coverage:.0%}, {seconds:.0f} s CPU"
            )
            print(f"  {trained.model.record.settings}\n  {trained.overfit}", flush=True)
        print(f"{'ridge':13}{cells(scores['ridge_mae'])}")
        print(f"{'grade mean':13}{cells(scores['grade_mean_mae'])}")


if __name__ == "__main__":
    main()
