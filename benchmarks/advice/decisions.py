"""Pass chances, explanations and proposals against the simulated plant's known truth.

    python -m benchmarks.advice.decisions [chances] [causes] [aims] [speed] [--store demo/plant.db]

It trains on the demo's plant, or copies the store that `platctl demo` made. Every heat that is
then judged is a fresh one. `speed` runs only when it is named.
"""

import argparse
import tempfile
import time
from pathlib import Path

import polars as pl

from benchmarks.advice import aims, answer_times, causes, chances
from platctl.api.loading import ingest_mapping
from platctl.api.specs import load_specs
from platctl.api.stores import back_up_store, open_store
from platctl.api.training import Request, train
from platctl.simulation.plant import SimulatedPlant, simulate
from platctl.simulation.systems import write_systems

PARTS = {
    "chances": chances,
    "causes": causes,
    "aims": aims,
    "speed": answer_times,
}


class Works:
    """The plant and its store, as it goes on making heats."""

    def __init__(self, folder, trained):
        self.folder, self.plant = folder, simulate()
        path = folder / "plant.db"
        if trained:
            back_up_store(trained, path)
        ingest_mapping(path, write_systems(self.plant, folder))
        self.store = open_store(path)
        load_specs(self.store, folder / "specs.toml")
        if not trained:
            train(self.store, Request(dimension=140))

    def fresh(self, seed, heats):
        """Heats that follow the recorded ones, without those that have a 180 mm billet."""
        made = simulate(seed, heats, pending=0, corrupt=False, after=self.plant)
        larger = made.billets.filter(dimension=180)
        frames = (frame.join(larger, "heat", "anti") for frame in vars(made).values())
        return SimulatedPlant(*frames)

    def record(self, made):
        pairs = zip(vars(self.plant).values(), vars(made).values(), strict=True)
        self.plant = SimulatedPlant(*(pl.concat(pair, how="vertical_relaxed") for pair in pairs))
        ingest_mapping(self.store, write_systems(self.plant, self.folder))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS)[:3], help=", ".join(PARTS))
    parser.add_argument("--store", help="the demo's store, to save the training")
    parser.add_argument("--seed", type=int, default=1, help="of the fresh heats")
    options = parser.parse_args()
    print("Simulated data.")
    shown = pl.Config(tbl_rows=-1, tbl_cols=-1, tbl_width_chars=200, float_precision=3)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, shown:
        works = Works(Path(folder), options.store)
        for name in options.parts:
            start = time.process_time()
            PARTS[name].measure(works, options.seed)
            print(f"{name}: {time.process_time() - start:.0f} CPU-seconds\n", flush=True)


if __name__ == "__main__":
    main()
