"""Prediction beside the release's, on the demo's simulated plant and in turns.

    python -m benchmarks.speed.prediction [--folder DIR] [--rounds 5] [row] [file] [pending]

Each side loads the same sources into a store of its own, and trains its own default model.
`--folder` keeps those for the next run: empty it when the training has changed. The models differ,
so the answers are checked to be for the same rows, and close.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from io import StringIO
from pathlib import Path

import polars as pl
import tomlkit

from benchmarks import ROOT
from benchmarks.speed.release import checked_out, environment
from platctl.simulation.grades import specs_toml
from platctl.simulation.plant import SimulatedPlant, simulate
from platctl.simulation.systems import write_systems

PENDING_HEATS, FILE_ROWS = 2400, 100
PROPERTIES = ("A", "Rm", "Rp", "HB", "Z")


@dataclass(frozen=True)
class Side:
    name: str
    code: Path
    folder: Path

    def python(self, *arguments):
        """What it printed, its seconds by the clock, and its seconds of CPU."""
        variables = environment(self.code)
        variables.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
        before, start = os.times(), time.perf_counter()
        done = subprocess.run(
            [sys.executable, *arguments], cwd=self.folder, env=variables, capture_output=True
        )
        seconds, after = time.perf_counter() - start, os.times()
        if done.returncode:
            raise SystemExit(f"{self.name}: {' '.join(arguments)} failed.\n{done.stderr.decode()}")
        return done.stdout.decode(), seconds, sum(after[2:4]) - sum(before[2:4])

    def platctl(self, store, command):
        return self.python("-m", "platctl_cli", "--db", store, *command.split())

    def fresh_store(self, kind):
        """A copy, so that the answers of earlier runs do not pile up."""
        return Path(
            shutil.copy(self.folder / f"{self.name}-{kind}.db", self.folder / "run.db")
        ).name


def prepare(sides, folder):
    """Each side gets a trained store, and another in which further heats await the lab."""
    if not (lacking := [s for s in sides if not (folder / f"{s.name}-pending.db").exists()]):
        return
    plant = simulate(pending=0)
    newer = simulate(1, PENDING_HEATS + 1, pending=PENDING_HEATS, corrupt=False, after=plant)
    rows = simulate(2, 60, corrupt=False, after=plant).flat().drop("retest", *PROPERTIES)
    rows.head(FILE_ROWS).write_csv(folder / "rows.csv")
    pairs = zip(vars(plant).values(), vars(newer).values(), strict=True)
    both = SimulatedPlant(*(pl.concat(pair, how="vertical_relaxed") for pair in pairs))
    limits = {"grades": tomlkit.parse(specs_toml()).unwrap()["grades"]}  # all that both sides read
    (folder / "limits.toml").write_text(tomlkit.dumps(limits), encoding="utf-8")
    for side in lacking:
        print(f"Training the model of: {side.name}", flush=True)
        (folder / "run.db").unlink(missing_ok=True)
        write_systems(plant, folder)
        for command in ("ingest plant.toml", "specs load limits.toml", "train --dimension 140"):
            side.platctl("run.db", command)
        shutil.copy(folder / "run.db", folder / f"{side.name}-trained.db")
        write_systems(both, folder)
        side.platctl("run.db", "ingest plant.toml")
        (folder / "run.db").replace(folder / f"{side.name}-pending.db")


def check_alike(answers, key):
    """Both sides answered for the same rows, and mostly within each other's intervals."""
    old, new = (answer.drop_nulls("Rm").sort(key) for answer in answers)
    assert len(old) and old[key].equals(new[key]), "The sides answered for different rows."
    for name in PROPERTIES:
        inside = new[name].is_between(old[f"{name}_low"], old[f"{name}_high"]).mean()
        assert inside > 0.9, f"Only {inside:.0%} of {name} lie in the release's intervals."


def show(work, times, target=None):
    """`times` has each side's rounds, each as seconds by the clock and of CPU."""
    (old, old_cpu), (new, new_cpu) = (map(statistics.median, zip(*t, strict=True)) for t in times)
    unit, factor = ("s", 1) if old > 0.3 else ("ms", 1e3)
    print(
        f"{work}: release {old * factor:.3g} {unit}, now {new * factor:.3g} {unit};"
        f" {old / new:.2f} times as fast, {old_cpu / new_cpu:.2f} by CPU time"
        + f" (target: {target})"
        * bool(target),
        flush=True,
    )


def whole_process(sides, kind, command, key, rounds):
    """The first run is not timed. It gives the answers, and compiles the modules."""
    printed = [s.platctl(s.fresh_store(kind), f"{command} --format csv")[0] for s in sides]
    check_alike([pl.read_csv(StringIO(t), infer_schema_length=None) for t in printed], key)
    turns = [[s.platctl(s.fresh_store(kind), command)[1:] for s in sides] for _ in range(rounds)]
    return list(zip(*turns, strict=True))


def one_row(sides, rounds):
    def measured(side):
        store = side.fresh_store("trained")
        return json.loads(side.python("-m", "benchmarks.speed.one_row", store, "rows.csv")[0])

    old, new = zip(*([measured(side) for side in sides] for _ in range(rounds)), strict=True)
    for work, released, call, target in (
        ("One row by names, stored", "predict_file", "predict", 3),
        ("  not stored, which the release cannot do", "predict_file", "unsaved", None),
        ("  from a file on both sides", "predict_file", "predict_file", None),
        ("One row as an array, by the bare predictor", "predictor", "predictor", 3),
    ):
        found = [turn[released] for turn in old], [turn[call] for turn in new]
        check_alike([pl.DataFrame(side[0]["answers"]).with_row_index() for side in found], "index")
        show(work, [[turn["seconds"] for turn in side] for side in found], target)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=["row", "file", "pending"])
    parser.add_argument("--folder", type=Path, help="keeps the trained stores between runs")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    with checked_out() as release, tempfile.TemporaryDirectory() as temporary:
        folder, rounds = (options.folder or Path(temporary)).resolve(), options.rounds
        folder.mkdir(parents=True, exist_ok=True)
        sides = Side("release", release, folder), Side("now", ROOT, folder)
        prepare(sides, folder)
        print(f"Simulated data; medians of {rounds} rounds on {os.cpu_count()} cores.")
        if "row" in options.parts:
            one_row(sides, rounds)
        if "file" in options.parts:
            times = whole_process(sides, "trained", "predict rows.csv", "row", rounds)
            show(f"predict FILE, {FILE_ROWS} rows", times, 1.4)
        if "pending" in options.parts:
            times = whole_process(sides, "pending", "predict --pending", "heat", rounds)
            show(f"predict --pending, {PENDING_HEATS:,} heats", times, 5)


if __name__ == "__main__":
    main()
