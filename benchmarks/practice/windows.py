"""Windows in two parameters on simulated hard plants, against their known truth.

    python -m benchmarks.practice.windows [--habits none all] [--seeds 0 1]

A point's true chance is the plant's own, for heats that land exactly there while all other inputs
scatter. The true best window is the largest box that truly has the confidence throughout, and lies
between the lowest and the highest value of the grade's past heats in each parameter. Unlike a real
window it is not rounded, and its corners may lie where no heat was ever made. The supported best
must also keep to where `predict` marks no extrapolation for the grade's median heat.
"""

import time
from itertools import product

import numpy as np
import polars as pl
from scipy.interpolate import RectBivariateSpline
from scipy.optimize import brentq
from scipy.special import ndtri

import platctl
from benchmarks.practice.plants import parser_for, trained_plant

CONFIDENCE = 0.9
# The varied pair, whether Rm has a maximum too, and the true chance of today's practice.
QUESTIONS = (
    (("V", "Cr"), False, 0.9),
    (("C", "Mn"), False, 0.8),
    (("V", "Cr"), True, 0.95),
    (("C", "Mn"), True, 0.92),
)
KNOTS, CELLS = 7, 120


def limits_for(plant, grade, two_sided, today):
    """A grade that has a limit on Rm keeps it, and gets a minimum that 1% of its tests miss."""

    def below(share):
        def excess(end):
            return 1 - plant.chance({"Rm": (end, None)}, grade) - share

        return round(brentq(excess, 800, 1500, xtol=0.5))

    limits = plant.limits(grade)
    if "Rm" in limits:
        least = below(0.01) if two_sided else None
        return limits | {"Rm": (least, limits["Rm"][1])}, [f"Rm>={least}"] * two_sided
    if not two_sided:
        return limits | {"Rm": (least := below(1 - today), None)}, [f"Rm>={least}"]
    least, most = below((1 - today) / 2), below((1 + today) / 2)
    return limits | {"Rm": (least, most)}, [f"Rm>={least}", f"Rm<={most}"]


def true_chances(plant, limits, grade, names, axes):
    exact = dict.fromkeys(names, 0)
    points = (dict(zip(names, point, strict=True)) for point in product(*axes))
    chances = [plant.chance(limits, grade, point, exact) for point in points]
    return np.reshape(chances, [len(axis) for axis in axes])


def true_best(plant, model, limits, grade, names):
    """Its volume, and the supported best's. A spline joins the chances at some knots."""
    past, inputs = plant.past.filter(grade=grade), model.inputs()["input"].to_list()
    made = past.select(names).to_numpy()
    knots, cells = (np.linspace(made.min(0), made.max(0), n).T for n in (KNOTS, CELLS + 1))
    scores = ndtri(true_chances(plant, limits, grade, names, knots).clip(1e-9, 1 - 1e-9))
    allowed = RectBivariateSpline(*knots, scores)(*cells) >= ndtri(CONFIDENCE)
    x = np.tile(past.select(inputs).median().to_numpy(), (allowed.size, 1))
    x[:, [inputs.index(name) for name in names]] = list(product(*cells))
    supported = model.predictor.novelty(x).reshape(allowed.shape) <= 1
    cell = np.ptp(made, axis=0).prod() / CELLS**2
    return cell * most_cells(allowed), cell * most_cells(allowed & supported)


def most_cells(allowed):
    """Of any box between a grid's points in which all are allowed."""
    most = 0
    for first in range(len(allowed)):
        through = np.logical_and.accumulate(allowed[first:])
        counts = through.cumsum(axis=1)
        runs = counts - np.maximum.accumulate(counts * ~through, axis=1)
        most = max(most, (np.arange(len(runs)) * (runs.max(axis=1) - 1)).max())
    return most


def timed(function, store, asked):
    start = time.process_time()
    try:
        found = function(store, **asked)
    except platctl.PlatctlError as error:
        if error.code not in (platctl.Code.INFEASIBLE, platctl.Code.NO_SKILL):
            raise
        found = None
    return found, time.process_time() - start


def outcomes(plant, store):
    """The first question is asked of a store that was just opened, as a command would."""
    model = platctl.open_model(store)
    stores = [platctl.open_store(store.path) for _ in range(2)]
    for turn, (names, two_sided, today) in enumerate(QUESTIONS):
        grade = plant.grades[(plant.seed + turn) % len(plant.grades)]
        limits, require = limits_for(plant, grade, two_sided, today)
        asked = {"grade": grade, "vary": names, "require": require, "confidence": CONFIDENCE}
        found, seconds = timed(platctl.window, stores[0], asked)
        best, supported = true_best(plant, model, limits, grade, names)
        row = {"turn": turn, "exists": best > 0, "found": found is not None, "seconds": seconds}
        row |= {"optimize_seconds": timed(platctl.optimize, stores[1], asked)[1]}
        if found:
            edges = found.rows["low", "high"].to_numpy()
            axes = [np.linspace(*ends, 3) for ends in edges]
            true = true_chances(plant, limits, grade, names, axes).min()
            row |= {"true": true, "gap": true - found.rows["chance"][0]}
            volume = np.ptp(edges, axis=1).prod()
            row |= {"volume": volume / best if best else None}
            row |= {"supported": volume / supported if supported else None}
        yield row


def main():
    options, rows = parser_for(__doc__).parse_args(), []
    for habits, seed in product(options.habits, options.seeds):
        with trained_plant(habits, seed, options.folder) as (plant, store):
            rows += [{"habits": habits, "seed": seed} | row for row in outcomes(plant, store)]
    results = pl.DataFrame(rows, infer_schema_length=None)
    volume = pl.when("exists").then(pl.col("volume").fill_null(0))
    ratio = pl.col("seconds") / pl.col("optimize_seconds")
    figures = {
        "asked": pl.len(),
        "windows": pl.col("found").sum(),
        "missed": (pl.col("exists") & ~pl.col("found")).sum(),
        "false": (pl.col("found") & ~pl.col("exists")).sum(),
        "gap": pl.col("gap").mean(),
        "distance": pl.col("gap").abs().mean(),
        "least_true": pl.col("true").min(),
        "volume": volume.median(),
        "capped": volume.clip(upper_bound=1).mean(),
        "supported": pl.when("exists").then(pl.col("supported").fill_null(0)).median(),
        "time": pl.col("seconds").sum() / pl.col("optimize_seconds").sum(),
        "time_most": ratio.max(),
    }
    print("Simulated plants. Targets: gap and distance within 0.04, volume 0.7, time 3.")
    print("missed: refused, though a true window exists. false: given, though none does.")
    print("gap: the true worst chance less the stated one. distance: its mean size.")
    print("volume: the median share of the true best's, with 0 for a missed one.")
    print("capped: the mean of that share, where none counts as more than 1.")
    print("supported: the median share of the supported best's.")
    print("time: the CPU time of `window` over that of `optimize`, on the same questions.")
    with pl.Config(tbl_cols=-1, tbl_width_chars=160, float_precision=3):
        print(results.group_by("habits", maintain_order=True).agg(**figures))
        print(results.select(**figures))
    return results


if __name__ == "__main__":
    main()
