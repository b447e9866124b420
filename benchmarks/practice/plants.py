"""The trained hard plants that the benchmarks of plant practice share. All are simulated."""

import argparse
import tempfile
from contextlib import contextmanager
from pathlib import Path

import platctl
from benchmarks import ROOT
from benchmarks.advice.hard_plants import plant_of, source_digest, trained_store

HABITS = ["none", "grades", "campaigns", "correlated", "all"]


def parser_for(description, habits=HABITS):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--habits", nargs="+", default=habits)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(1000, 1005))
    kept = ROOT / "build" / "practice_plants" / source_digest()
    parser.add_argument("--folder", type=Path, default=kept, help="keeps the trained stores")
    return parser


@contextmanager
def trained_plant(habits, seed, folder):
    """A hard plant, and a scratch copy of the store with its past, its prices and its model."""
    plant, kept = plant_of(habits, seed), folder / f"{habits}-{seed}.db"
    if not kept.exists():
        folder.mkdir(parents=True, exist_ok=True)
        trained_store(plant, kept, None)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        copy = Path(scratch) / "plant.db"
        copy.write_bytes(kept.read_bytes())
        platctl.upgrade_store(copy)
        yield plant, platctl.open_store(copy)
