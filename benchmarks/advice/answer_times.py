"""Each answer as a whole process, and `predict --pending` with thousands of heats waiting."""

import os
import subprocess
import sys
import time
from dataclasses import replace

import polars as pl

from benchmarks.advice.chances import AFTER_CASTING

WAITING = 3000


def timed(works, arguments, target):
    command = [sys.executable, "-m", "platctl_cli", "--db", works.store.path, *arguments.split()]
    before, start = os.times(), time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    seconds, after = time.perf_counter() - start, os.times()
    used = sum(after[2:4]) - sum(before[2:4])
    print(f"{arguments}: {seconds:.1f} s (target: {target}), {used:.1f} CPU-s", flush=True)


def measure(works, seed):
    aim = "--vary V --vary Cr=0.9:1.2 --require Rm>=1100 --cost V=30 --cost Cr=3"
    for arguments, target in {
        "predict --heat H100729": 2,
        "predict --heat H100740": 2,
        "explain --heat H100010": "none",
        f"optimize --heat H100740 {aim}": 10,
        "optimize --grade 51CrV4 --vary V --vary C --vary Mn --maximize Rm --maximize Z": 10,
    }.items():
        timed(works, arguments, target)
    made = works.fresh(seed, WAITING)
    uncut, unrolled = (made.heats["heat"][first::6].implode() for first in (0, 1))
    later = pl.col(name for name in AFTER_CASTING if name in made.billets.schema)
    billets = made.billets.filter(~pl.col("heat").is_in(uncut))
    billets = billets.with_columns(pl.when(~pl.col("heat").is_in(unrolled)).then(later))
    works.record(replace(made, billets=billets, samples=made.samples[:0]))
    print(f"{len(works.plant.pending):,} heats wait; a sixth are unrolled and a sixth uncut.")
    timed(works, "predict --pending --format csv", "none")
