"""`proposals check` on simulated hard plants, against their true saving and pass rate.

    python -m benchmarks.practice.savings [--habits none all] [--seeds 1000] [--futures 12]

Each plant adopts its cheapest aim for a limit that it meets 97% of the time today. In each future
it then casts 20 to 60 heats of the grade: to the new aims, half way to them, or as before.
"""

import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
import polars as pl

import platctl
from benchmarks.advice.hard_plants_measures import least_strength
from benchmarks.practice.plants import parser_for, trained_plant
from platctl.analysis.practice.savings.before_and_after import BeforeAndAfter

WAYS = 1.0, 0.0, 1.0, 0.5
VARIED = ["V", "Mn", "C"]


def futures(plant, store, count):
    grade = plant.grades[plant.seed % len(plant.grades)]
    limit, today = least_strength(plant, grade, 0.97), plant.aims(grade)
    found = platctl.optimize(store, grade=grade, vary=VARIED, require=[f"Rm>={limit}"])
    best, run = found.rows.row(0, named=True), found.receipt.run_ids[0]
    prices = dict(found.varied["parameter", "price"].rows())
    moved = [
        name
        for name, start in found.varied["parameter", "start_value"].rows()
        if best[name] != start
    ]
    if not moved:
        return
    platctl.adopt_proposal(store, run, since=plant.later(1)["time"][0])
    for stream in range(count):
        way, heats = WAYS[stream % len(WAYS)], 20 + 40 * stream // max(count - 1, 1)
        aims = {name: today[name] + way * (best[name] - today[name]) for name in moved}
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            platctl.back_up_store(store, copy := Path(folder) / "plant.db")
            later = plant.later(heats, stream=stream, grade=grade, aims=[aims] * heats)
            platctl.ingest_frame(copy, later, time="time")
            check = platctl.check_proposal(platctl.open_store(copy), run, save=False)
        truths = {
            "saving": sum(prices[name] * (today[name] - aims[name]) for name in moved),
            "pass_rate": plant.chance({"Rm": (limit, None)}, grade, aims),
        }
        rows = check.rows.filter(pl.col("figure").is_in(list(truths)))
        held = {r["figure"]: r["low"] <= truths[r["figure"]] <= r["high"] for r in rows.to_dicts()}
        yield way, check.following, held


def held_in_campaigns(draws=400):
    """A hard plant's elements are independent from heat to heat. Here a third of the cost's
    variance is shared by each 30 heats, as when the scrap changes. The truth is no saving."""
    rng, later = np.random.default_rng(0), np.arange(340) >= 300
    held = 0
    for _ in range(draws):
        campaigns = rng.normal(0, 0.5**0.5, 13).repeat(30)[rng.integers(30) :][:340]
        cost = campaigns + rng.normal(size=340)
        change = BeforeAndAfter(~later, later).since_last_step(cost[:, None]).shift(cost, 0).change
        held += change.low <= 0 <= change.high
    return held / draws


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--futures", type=int, default=12)
    options = parser.parse_args()
    held, said = defaultdict(list), defaultdict(list)
    for seed in options.seeds:
        for habits in options.habits:
            print(habits, seed, file=sys.stderr, flush=True)
            with trained_plant(habits, seed, options.folder) as (plant, store):
                try:
                    found = list(futures(plant, store, options.futures))
                except platctl.InfeasibleError:
                    found = []
            held["plants with a proposal", "all plants"].append(bool(found))
            for way, following, figures in found:
                said[way].append(following)
                for figure, is_held in figures.items():
                    held[f"true {figure} inside its interval", habits].append(is_held)
                    held[f"true {figure} inside its interval", "all plants"].append(is_held)
    print("Simulated data.")
    for (what, habits), each in sorted(held.items()):
        print(f"{what}, {habits}: {sum(each)} of {len(each)} ({np.mean(each):.1%})")
    for way, each in sorted(said.items()):
        counts = ", ".join(f"{name} {each.count(name)}" for name in sorted(set(each)))
        print(f"A plant that went {way:.0%} of the way, {len(each)} checks: {counts}")
    print(f"True saving inside its interval, with costs in campaigns: {held_in_campaigns():.1%}")


if __name__ == "__main__":
    main()
