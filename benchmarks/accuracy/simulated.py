"""On simulated plants with a known truth: error ÷ noise, and swing given to inert inputs.

The noise is the lab's scatter with what the coming campaigns and level add, which no model knows.
"""

import argparse

import numpy as np
import polars as pl

from benchmarks.accuracy.product import trained_on
from platctl.api.influence import ranking
from platctl.simulation import truth
from platctl.simulation.plant import simulate

NEW_HEATS = 400


def scores(seed):
    """Train on a plant's records, corrupt ones included, and test on its next heats."""
    plant = simulate(seed)
    new = simulate(seed, NEW_HEATS, corrupt=False, after=plant).flat()
    new = new.drop_nulls(truth.INPUTS)
    with trained_on(plant.flat().drop("retest"), seed) as (store, model, predict):
        swings, predicted = ranking(store, model), predict(new.drop("retest"))
        inputs = model.predictor.model.inputs
        x = new.select(pl.col(v.name).fill_null(v.fill) for v in inputs if not v.levels)
        unseen = np.mean(model.predictor.novelty(x.to_numpy()) > 1)
    for name, true in truth.response(new.drop("time")).items():
        measured, swing = new[name], swings.filter(property=name)
        inert = swing.filter(~pl.col("parameter").is_in(truth.ACTIVE[name]))
        errors, noise = measured - predicted[name], measured - pl.Series(true)
        covered = measured.is_between(predicted[f"{name}_low"], predicted[f"{name}_high"])
        yield {
            "seed": seed,
            "property": name,
            "inert_share": inert["value"].sum() / swing["value"].sum(),
            "error_to_noise": np.sqrt((errors**2).mean() / (noise**2).mean()),
            "coverage": covered.mean(),
            "extrapolation": predicted["extrapolation"].mean(),
            "unseen_combination": unseen,
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(5))
    results = pl.DataFrame([row for seed in parser.parse_args().seeds for row in scores(seed)])
    pooled = (
        pl.col("inert_share").mean(),
        pl.col("error_to_noise").pow(2).mean().sqrt(),
        pl.col("coverage", "extrapolation", "unseen_combination").mean(),
    )
    print("Simulated data. Errors and noise are root mean squares on the same new samples.")
    with pl.Config(tbl_rows=-1, tbl_cols=-1, tbl_width_chars=200, float_precision=3):
        for key in ("seed", "property"):
            print(results.group_by(key, maintain_order=True).agg(*pooled))
        print(results.select(*pooled))


if __name__ == "__main__":
    main()
