"""Error and interval coverage on real steel data, beside four general tools on the same folds.

`--autogluon` adds AutoGluon. It searches and blends, so it is not among the untuned peers of the
ratio. Give it a Python of its own, in which you have run

    pip install "autogluon.tabular[lightgbm,catboost,realmlp]"
"""

import argparse
import sys
from functools import partial
from statistics import geometric_mean

import numpy as np
import polars as pl

from benchmarks.accuracy.peers import PEERS, autogluon_predictions, peer_intervals, peer_predictions
from benchmarks.accuracy.product import trained_on
from benchmarks.accuracy.tables import FOLDER, TABLES, by_fold, read_table


def out_of_fold(table, properties, seed):
    """The product's predictions for every row, each by a model that never saw the row's fold."""
    parts = []
    for fold in range(5):
        test = table["fold"] == fold
        with trained_on(table.filter(~test), seed) as (_, _, predict):
            parts.append(
                predict(table.filter(test).drop(properties)).with_columns(row=test.arg_true())
            )
    return pl.concat(parts).sort("row")


def scores(name, seed, options):
    table, properties = read_table(name)
    ours = out_of_fold(table, properties, seed)

    def untuned(x, y, _, new_x):
        return np.column_stack(list(peer_predictions(x, y, new_x, options.cache).values()))

    for column in properties:
        measured, peer = table[column].to_numpy(), partial(by_fold, table, properties, column)
        value, low, high = ours[column, f"{column}_low", f"{column}_high"].to_numpy().T
        error, peers = np.abs(value - measured).mean(), np.abs(peer(untuned).T - measured).mean(1)
        row = {"table": name, "seed": seed, "property": column, "error": error}
        row |= dict(zip(PEERS, peers, strict=True)) | {"ratio": error / peers.min()}
        if options.autogluon:
            budget = {"python": options.autogluon, "seconds": options.autogluon_seconds}
            theirs = peer(partial(autogluon_predictions, cache=options.cache, **budget))
            row["AutoGluon"] = np.abs(theirs - measured).mean()
        row["coverage"] = np.mean((low <= measured) & (measured <= high))
        if options.mapie:
            least, most = peer(partial(peer_intervals, cache=options.cache)).T
            row["mapie_coverage"] = np.mean((least <= measured) & (measured <= most))
            row["width_ratio"] = (high - low).mean() / (most - least).mean()
        yield row | {"extrapolation": ours["extrapolation"].mean()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=TABLES)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--cache", help="a folder that keeps the peers' predictions between runs")
    parser.add_argument("--mapie", action="store_true", help="add CatBoost's intervals by MAPIE")
    parser.add_argument("--autogluon", metavar="PYTHON", help="a Python that has AutoGluon")
    parser.add_argument("--autogluon-seconds", type=float, default=150, help="for each fit")
    options = parser.parse_args()
    if not FOLDER.is_dir():
        print(f"Skipped: the real steel data is not in {FOLDER}.")
        return
    rows = []
    for name in options.tables:
        for seed in options.seeds:
            print(f"{name}, seed {seed}", file=sys.stderr)
            rows += scores(name, seed, options)
    results = pl.DataFrame(rows)
    by_table = results.group_by("table", maintain_order=True).agg(
        pl.col("ratio").log().mean().exp(),
        pl.col("^.*coverage|width_ratio|extrapolation$").mean(),
    )
    with pl.Config(tbl_rows=-1, tbl_cols=-1, tbl_width_chars=200, float_precision=3):
        print("Mean absolute errors; ratio is ours ÷ the best peer's.", results, by_table, sep="\n")
    print(f"Geometric mean of the tables' ratios: {geometric_mean(by_table['ratio']):.3f}")
    print(f"The worst table's: {by_table['ratio'].max():.3f}")


if __name__ == "__main__":
    main()
