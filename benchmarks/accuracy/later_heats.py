"""The real plate mill, tested forward: each model learns earlier tests, and predicts the next.

    python -m benchmarks.accuracy.later_heats [--cuts 0.5 0.75] [--cache FOLDER]

The tests are put in the order of their lot number, 试批号. A model learns those before a cut, and
is tested on the next quarter of the table, without the heats that it has seen.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import polars as pl

import platctl
from benchmarks.accuracy.peers import peer_intervals, peer_predictions
from benchmarks.accuracy.tables import FOLDER, read_table

EXPORT = FOLDER.parent / "exports" / "plate-mill.csv"
TESTED_SHARE = 0.25
KEYS = ["sample", "heat", "grade", "time"]


def in_order():
    """The tidy table with the export's grades and with times, oldest first; and its properties.

    试批号 is the year's last digit, LL, and a number that starts anew each year. It has no date,
    but the plate's number, 材料, begins like one: that digit, the month from 1 to C, and the day.
    These days are sorted and dealt out to the lots in order, a minute apart within a day. So the
    times keep the lots' order and the mill's pace. The decade is a guess that changes nothing.
    """
    (table, properties), export = read_table("plate-mill"), pl.read_csv(EXPORT, infer_schema=False)
    if not (table["Rm"] == export["实验抗拉值"].cast(float)).all():
        sys.exit(f"The rows of {EXPORT} are not those of the tidy table.")
    plate = pl.col("材料").str
    year, month, day = (
        plate.slice(start, length).str.to_integer(base=base)
        for start, length, base in ((0, 1, 10), (1, 1, 16), (2, 2, 10))
    )
    labels = export.select(grade="牌号", lot="试批号", day=pl.datetime(2020 + year, month, day))
    table = table.hstack(labels).sort("lot", maintain_order=True).with_columns(pl.col("day").sort())
    minutes = pl.duration(minutes=pl.int_range(pl.len()).over("day"))
    return table.with_columns(time=pl.col("day") + minutes).drop("fold", "lot", "day"), properties


def ours(earlier, later, seed, steps):
    """The product's predictions, and the accuracy that it reported."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = Path(folder) / "plant.db"
        platctl.ingest_frame(path, earlier, time="time")
        store, settings = platctl.open_store(path), {"steps": steps} if steps else None
        trained = platctl.train(store, platctl.Request(seed=seed), settings=settings)
        return platctl.predict(store, later).rows, trained.accuracy.filter(split="verification")


def scores(table, properties, cut, options):
    start, length = round(cut * len(table)), round(TESTED_SHARE * len(table))
    earlier = table[:start]
    later = table.slice(start, length).join(earlier, "heat", "anti", maintain_order="left")
    predicted, reported = ours(earlier, later.drop(properties), options.seed, options.steps)
    grades = [(pl.col("grade") == grade).alias(grade) for grade in earlier["grade"].unique().sort()]
    x, new_x = (
        part.with_columns(grades).drop(*KEYS, *properties).to_numpy().astype(float)
        for part in (earlier, later)
    )
    heats = earlier["heat"].rank("dense").to_numpy()
    for name in options.properties or properties:
        y, measured = (part[name].to_numpy().astype(float) for part in (earlier, later))
        values = peer_predictions(x, y, new_x, options.cache)
        bounds = peer_intervals(x, y, heats, new_x, options.cache)
        peers = {peer: np.abs(value - measured).mean() for peer, value in values.items()}
        means = dict(earlier.group_by("grade").agg(pl.col(name).mean()).rows())
        grade_mean = later["grade"].replace_strict(means, default=y.mean()).to_numpy()
        value, low, high = predicted[name, f"{name}_low", f"{name}_high"].to_numpy().T
        error, claimed = np.abs(value - measured).mean(), reported.filter(property=name)["mae"][0]
        yield {
            "cut": cut,
            "tests": len(later),
            "property": name,
            "error": error,
            **peers,
            "grade_mean": np.abs(grade_mean - measured).mean(),
            "ratio": error / min(peers.values()),
            "reported": claimed,
            "reported_ratio": claimed / error,
            "coverage": np.mean((low <= measured) & (measured <= high)),
            "mapie_coverage": np.mean((bounds[:, 0] <= measured) & (measured <= bounds[:, 1])),
            "extrapolation": predicted["extrapolation"].mean(),
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cuts", type=float, nargs="+", default=[0.5, 0.75], help="shares learned")
    parser.add_argument("--properties", nargs="+", choices=["Rp", "Rm", "A"], help="those to score")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--steps", type=int, help="of training; by default the product's")
    parser.add_argument("--cache", help="a folder that keeps the peers' predictions between runs")
    options = parser.parse_args()
    if not EXPORT.exists():
        print(f"Skipped: the real steel data is not in {FOLDER.parent}.")
        return
    table, properties = in_order()
    rows = []
    for cut in options.cuts:
        print(f"Learning the first {cut:.0%}", file=sys.stderr)
        rows += scores(table, properties, cut, options)
    results = pl.DataFrame(rows)
    with pl.Config(tbl_rows=-1, tbl_cols=-1, tbl_width_chars=200, float_precision=3):
        print("Mean absolute errors; ratio is ours ÷ the best peer's.", results, sep="\n")
    print(f"Geometric mean of the ratios: {geometric_mean(results['ratio']):.3f}")
    print(f"Reported error ÷ error on later heats: {geometric_mean(results['reported_ratio']):.3f}")
    ours_held, theirs = results["coverage"].mean(), results["mapie_coverage"].mean()
    print(f"Inside the 90% intervals: {ours_held:.1%}; inside CatBoost's: {theirs:.1%}")


if __name__ == "__main__":
    main()
