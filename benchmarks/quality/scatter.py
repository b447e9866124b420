"""Whether the sources of scatter hold the planted ones, and whether halving does as forecast.

All plants are simulated.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import platctl
from platctl.analysis.quality.scatter.components import components
from platctl.simulation.hard.plant import HardPlant

PLANTED = {"period": 8.0, "heat": 12.0, "within_heat": 10.0}
USUAL = {"heats": 600, "campaign": 30, "grades": 4, "run": 1, "tails": None}
PLANTS = {
    "campaigns of 30 heats": {},
    "campaigns of 5": {"campaign": 5},
    "campaigns of 10": {"campaign": 10},
    "campaigns of 100": {"campaign": 100},
    "no campaigns": {"campaign": 0},
    "80 heats, campaigns of 8": {"heats": 80, "campaign": 8},
    "200 grades": {"grades": 200},
    "30 grades in runs of 10": {"grades": 30, "run": 10},
    "heavy tails": {"tails": 5},
}


def planted(random, heats, campaign, grades, run, tails):
    """The arguments of `components`, for one to four tests a heat."""

    def draw(source, count):
        if tails and source != "period":
            return PLANTED[source] * random.standard_t(tails, count) * (1 - 2 / tails) ** 0.5
        return PLANTED[source] * random.normal(size=count)

    heat = np.arange(heats).repeat(random.integers(1, 5, heats))
    grade = random.integers(grades, size=heats)[heat // run]
    results = random.normal(900, 80, grades)[grade] + draw("heat", heats)[heat]
    if campaign:
        results += draw("period", heats)[(heat + random.integers(campaign)) // campaign]
    return results + draw("within_heat", len(heat)), heat, grade, grade, heat / 3


def intervals(seeds):
    for name, own in PLANTS.items():
        asked = USUAL | own
        found = [components(*planted(np.random.default_rng(s), **asked)).sources for s in seeds]
        cells = []
        for source, sd in PLANTED.items():
            true, each = (
                sd * bool(asked["campaign"] or source != "period"),
                [f[source] for f in found],
            )
            held = np.mean([c.low <= true**2 <= c.high for c in each])
            mean = np.mean([c.variance for c in each]) ** 0.5
            cells.append(f"{source} {mean:.1f} of {true:g}, held {held:.0%}")
        print(f"{name}: {'; '.join(cells)}")


def hard_campaigns(seeds):
    """The true sd is that of all that a campaign's heats share, its set points included."""
    found, true = [], []
    for seed in seeds:
        plant = HardPlant("campaigns", seed)
        heat, one = np.arange(plant.heats), np.zeros(plant.heats, dtype=int)
        results = plant.tests["Rm"].to_numpy()
        found.append(components(results, heat, one, one, heat / 3).sources["period"].variance)
        true.append(plant.level.var())
    print(f"Hard plant: period {np.mean(found) ** 0.5:.1f} of {np.mean(true) ** 0.5:.1f}")


def halving(seed, settings, folder):
    """For the three leading inputs: the forecast, and the truth for the very same heats."""
    plant, store = HardPlant("grades", seed), platctl.open_store(folder / f"{seed}.db", create=True)
    tests = plant.tests
    platctl.ingest_frame(store, tests, name="past", heat="heat", grade="grade", time="time")
    platctl.train(store, settings=settings)
    least = round(tests["Rm"].quantile(0.05))
    found = platctl.variance(store, "Rm", require=[f"Rm>={least}"], save=False)
    misses, limits = tests["Rm"] - plant.mean(tests)["Rm"], {"Rm": (least, None)}
    for row in found.parameters.drop_nulls("halved_sd").head(3).to_dicts():
        own = pl.col(row["parameter"])
        halved = tests.with_columns((own + own.mean().over("grade")) / 2)
        halved = halved.with_columns(Rm=misses + plant.mean(halved)["Rm"])
        sd = halved.select((pl.col("Rm") - pl.col("Rm").mean().over("grade")).std()).item()
        before, after = (1 - plant.chances(limits, rows).mean() for rows in (tests, halved))
        yield {
            "fall of the sd": row["sd"] - row["halved_sd"],
            "true fall of the sd": row["sd"] - sd,
            "fall of failures, %": 100 * (row["failure_chance"] - row["halved_failure_chance"]),
            "true fall of failures, %": 100 * (before - after),
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=200, help="for the intervals")
    parser.add_argument("--models", type=int, default=3, help="for the halving")
    parser.add_argument("--steps", type=int, help="of training; by default the product's")
    given = parser.parse_args()
    if seeds := range(given.seeds):
        intervals(seeds)
        hard_campaigns(seeds)
    settings = {"steps": given.steps} if given.steps else {}
    with tempfile.TemporaryDirectory() as folder:
        rows = [row for s in range(given.models) for row in halving(s, settings, Path(folder))]
    for row in rows:
        print("; ".join(f"{name} {value:.2f}" for name, value in row.items()))


if __name__ == "__main__":
    main()
