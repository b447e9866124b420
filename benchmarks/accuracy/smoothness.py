"""How smooth the what-if curves are on real steel, beside those of two forests.

    python -m benchmarks.accuracy.smoothness [--tables NAME...] [--chart FILE.png]

Each tool learns four folds. For each property, the five inputs that ExtraTrees use most are moved
in 100 steps over the middle 90% of their values, in 20 rows of the fifth fold. A curve's jump is
its largest step as a share of its height, so a straight line has 1%. It turns where it goes back by
more than a fifth of platctl's error. Curves lower than half of that error are not counted.
"""

import argparse
import sys

import matplotlib.pyplot as plt
import numpy as np
import polars as pl

from benchmarks.accuracy.peers import PEERS
from benchmarks.accuracy.product import trained_on
from benchmarks.accuracy.tables import FOLDER, TABLES, read_table

INPUTS, ROWS, STEPS = 5, 20, 100
LEAST_VALUES = 10  # of an input that can be moved in small steps


def turns(curve, least):
    count, direction, low, high = 0, 0, curve[0], curve[0]
    for value in curve:
        low, high = min(low, value), max(high, value)
        rises = direction <= 0 and value > low + least
        if rises or (direction >= 0 and value < high - least):
            count, direction, low, high = count + abs(direction), 1 if rises else -1, value, value
    return count


def swept(starts, learned, name):
    """Each of the rows at every step of this input."""
    ends = np.quantile(learned[name].to_numpy(), [0.05, 0.95])
    steps = pl.DataFrame({name: np.linspace(*ends, STEPS + 1)})
    return starts.drop(name).join(steps, how="cross", maintain_order="left_right")[starts.columns]


def curves_of(name):
    """(property, platctl's error, the inputs, each tool's curves as (inputs, rows, points))"""
    table, properties = read_table(name)
    learn, test = table.remove(fold=0), table.filter(fold=0)
    x, starts = (t.drop("sample", "heat", "fold", *properties).cast(float) for t in (learn, test))
    movable = np.array([column.n_unique() >= LEAST_VALUES for column in x])
    with trained_on(learn) as (_, _, predict):
        errors = predict(starts)[properties] - test[properties]
        for column in properties:
            peers = {
                tool: PEERS[tool]().fit(x.to_numpy(), learn[column].to_numpy())
                for tool in ("ExtraTrees", "LightGBM")
            }
            order = np.argsort(-peers["ExtraTrees"].feature_importances_ * movable)
            inputs = [x.columns[at] for at in order[:INPUTS]]
            rows = pl.concat(swept(starts.sample(ROWS, seed=0), x, each) for each in inputs)
            said = {"platctl": predict(rows)[column].to_numpy()}
            said |= {tool: peer.predict(rows.to_numpy()) for tool, peer in peers.items()}
            curves = {tool: values.reshape(INPUTS, ROWS, -1) for tool, values in said.items()}
            yield column, errors[column].abs().mean(), inputs, curves


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=TABLES)
    parser.add_argument("--chart", help="draws three rows' curves for each table's first property")
    options = parser.parse_args()
    if not FOLDER.is_dir():
        print(f"Skipped: the real steel data is not in {FOLDER}.")
        return
    size = 4 * INPUTS, 3 * len(options.tables)
    figure, axes = plt.subplots(len(options.tables), INPUTS, figsize=size, squeeze=False)
    rows = []
    for name, panels in zip(options.tables, axes, strict=True):
        print(name, file=sys.stderr)
        found = list(curves_of(name))
        for _, error, _, curves in found:
            rows += [
                (name, tool, np.abs(np.diff(curve)).max() / np.ptp(curve), turns(curve, error / 5))
                for tool, own in curves.items()
                for curve in own.reshape(-1, STEPS + 1)
                if np.ptp(curve) > error / 2
            ]
        column, _, inputs, curves = found[0]
        for at, panel in enumerate(panels):
            panel.set_title(f"{name}: {column} by {inputs[at]}")
            panel.plot(curves["LightGBM"][at, :3].T, color="silver")
            panel.plot(curves["platctl"][at, :3].T)
    results = pl.DataFrame(rows, ["table", "tool", "jump", "turns"], orient="row")
    summary = results.group_by("table", "tool", maintain_order=True).agg(
        curves=pl.len(),
        median_jump=pl.median("jump"),
        largest_jump=pl.max("jump"),
        over_two_turns=(pl.col("turns") > 2).mean(),
    )
    with pl.Config(tbl_rows=-1, float_precision=3):
        print(summary)
    if options.chart:
        figure.tight_layout()
        figure.savefig(options.chart)


if __name__ == "__main__":
    main()
