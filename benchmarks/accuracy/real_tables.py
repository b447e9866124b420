"""Error and interval coverage on real steel data, beside four general tools on the same folds."""

import argparse
import sys
from statistics import geometric_mean

import numpy as np
import polars as pl

from benchmarks.accuracy.product import trained_on
from benchmarks.accuracy.tables import FOLDER, TABLES, peers_out_of_fold, read_table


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


def scores(name, seed, cache):
    table, properties = read_table(name)
    ours = out_of_fold(table, properties, seed)
    for column in properties:
        measured = table[column].to_numpy()
        values, bounds = peers_out_of_fold(table, properties, column, cache)
        peers = {peer: np.abs(value - measured).mean() for peer, value in values.items()}
        error = np.abs(ours[column].to_numpy() - measured).mean()
        low, high = ours[f"{column}_low"].to_numpy(), ours[f"{column}_high"].to_numpy()
        yield {
            "table": name,
            "seed": seed,
            "property": column,
            "error": error,
            **peers,
            "ratio": error / min(peers.values()),
            "coverage": np.mean((low <= measured) & (measured <= high)),
            "mapie_coverage": np.mean((bounds[:, 0] <= measured) & (measured <= bounds[:, 1])),
            "width_ratio": (high - low).mean() / np.diff(bounds).mean(),
            "extrapolation": ours["extrapolation"].mean(),
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=TABLES)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--cache", help="a folder that keeps the peers' predictions between runs")
    options = parser.parse_args()
    if not FOLDER.is_dir():
        print(f"Skipped: the real steel data is not in {FOLDER}.")
        return
    rows = []
    for name in options.tables:
        for seed in options.seeds:
            print(f"{name}, seed {seed}", file=sys.stderr)
            rows += scores(name, seed, options.cache)
    results = pl.DataFrame(rows)
    by_table = results.group_by("table", maintain_order=True).agg(
        pl.col("ratio").log().mean().exp(),
        pl.col("coverage", "mapie_coverage", "width_ratio", "extrapolation").mean(),
    )
    with pl.Config(tbl_rows=-1, tbl_cols=-1, tbl_width_chars=200, float_precision=3):
        print("Mean absolute errors; ratio is ours ÷ the best peer's.", results, by_table, sep="\n")
    print(f"Geometric mean of the tables' ratios: {geometric_mean(by_table['ratio']):.3f}")


if __name__ == "__main__":
    main()
