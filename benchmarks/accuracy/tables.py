"""The real tables of ../shared/data/benchmarks, and the peers' predictions on their folds."""

import numpy as np
import polars as pl
from joblib import Memory

from benchmarks import ROOT
from benchmarks.accuracy.peers import peer_predictions

FOLDER = ROOT.parent / "shared" / "data" / "benchmarks"
TABLES = ("matbench-steels", "hot-strip", "low-alloy", "plate-mill")


def read_table(name):
    """The table, and the names of its properties."""
    table = pl.read_csv(FOLDER / f"{name}.csv", infer_schema_length=None)
    return table, [column for column in table.columns if column in {"Rp", "Rm", "A", "Z"}]


def peers_out_of_fold(table, properties, name, cache):
    """Each peer's predictions of one property for every row, and CatBoost's intervals."""
    predict = Memory(cache, verbose=0).cache(peer_predictions)
    x = table.drop("sample", "heat", "fold", *properties).to_numpy().astype(float)
    y, fold = table[name].to_numpy().astype(float), table["fold"].to_numpy()
    heats = table["heat"].rank("dense").to_numpy()
    values, bounds = {}, np.empty((len(y), 2))
    for number in np.unique(fold):
        test = fold == number
        by_peer, bounds[test] = predict(x[~test], y[~test], heats[~test], x[test])
        for peer, predicted in by_peer.items():
            values.setdefault(peer, np.empty(len(y)))[test] = predicted
    return values, bounds
