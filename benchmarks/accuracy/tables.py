"""The real tables of ../shared/data/benchmarks, and the peers' predictions on their folds."""

import numpy as np
import polars as pl

from benchmarks import ROOT

FOLDER = ROOT.parent / "shared" / "data" / "benchmarks"
TABLES = ("matbench-steels", "hot-strip", "low-alloy", "plate-mill", "coated-strip")


def read_table(name):
    """The table, and the names of its properties."""
    table = pl.read_csv(FOLDER / f"{name}.csv", infer_schema_length=None)
    return table, [column for column in table.columns if column in {"Rp", "Rm", "A", "Z"}]


def by_fold(table, properties, name, predict):
    """What `predict(x, y, heats, new_x)` says of each row, having learned from the other folds."""
    x = table.drop("sample", "heat", "fold", *properties).to_numpy().astype(float)
    y, fold = table[name].to_numpy().astype(float), table["fold"].to_numpy()
    heats = table["heat"].rank("dense").to_numpy()
    tests = [fold == number for number in np.unique(fold)]
    said = np.concatenate([predict(x[~test], y[~test], heats[~test], x[test]) for test in tests])
    return said[np.argsort(np.argsort(fold, kind="stable"))]
