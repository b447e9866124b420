"""One fit of AutoGluon, run by a Python that has it: its pins clash with platctl's.

python autogluon_fit.py DATA.npz PREDICTIONS.npy SECONDS
"""

import sys
import tempfile

import numpy as np
import pandas as pd
from autogluon.tabular import TabularPredictor
from sklearn.model_selection import GroupKFold

MODELS = {"XT": {}, "GBM": [{"extra_trees": True}, {}], "CAT": {}, "NN_TORCH": {}, "REALMLP": {}}


def main(source, target, seconds):
    x, y, heats, new_x = np.load(source).values()
    bag = np.zeros(len(y), dtype=int)
    for number, (_, rows) in enumerate(GroupKFold(5).split(x, y, heats)):
        bag[rows] = number
    table, new = (pd.DataFrame(each).add_prefix("x") for each in (x, new_x))
    with tempfile.TemporaryDirectory() as folder:
        predictor = TabularPredictor(
            "y", "regression", "mean_absolute_error", folder, verbosity=0, groups="bag"
        ).fit(
            table.assign(y=y, bag=bag),
            time_limit=float(seconds),
            hyperparameters=MODELS,
            num_cpus=1,
            ag_args_ensemble={"fold_fitting_strategy": "sequential_local"},
        )
        np.save(target, predictor.predict(new).to_numpy())


if __name__ == "__main__":
    main(*sys.argv[1:])
