"""The general tools that the default model is measured against, with their usual settings."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
from catboost import CatBoostRegressor
from joblib import Memory
from lightgbm import LGBMRegressor
from mapie.regression import CrossConformalRegressor
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


class DefaultCatBoost(RegressorMixin, BaseEstimator):
    """CatBoost as a scikit-learn estimator that MAPIE can clone."""

    def __init__(self, threads=-1):
        self.threads = threads

    def fit(self, x, y):
        self.model_ = CatBoostRegressor(
            thread_count=self.threads, verbose=False, allow_writing_files=False
        ).fit(x, y)
        return self

    def predict(self, x):
        return self.model_.predict(x, thread_count=self.threads)


PEERS = {
    "ridge": lambda: make_pipeline(StandardScaler(), RidgeCV(np.logspace(-3, 3, 13))),
    "ExtraTrees": lambda: ExtraTreesRegressor(300, random_state=0),
    "LightGBM": lambda: LGBMRegressor(n_estimators=500, learning_rate=0.03, verbose=-1),
    "CatBoost": lambda: DefaultCatBoost(threads=1),
}


def catboost_with_intervals(x, y, heats, threads=-1):
    """One fit on all rows, and five more for 90% CV+ intervals by heat."""
    mapie = CrossConformalRegressor(DefaultCatBoost(threads), 0.9, cv=GroupKFold(5))
    return mapie.fit_conformalize(x, y, groups=heats)


def peer_predictions(x, y, new_x, cache):
    """Each peer's predictions of one property. `cache` is a folder that keeps them, or None."""
    predicted = Memory(cache, verbose=0).cache(_predicted)
    return {name: predicted(name, x, y, new_x) for name in PEERS}


def peer_intervals(x, y, heats, new_x, cache):
    """CatBoost's 90% intervals, as (rows, 2)."""
    return Memory(cache, verbose=0).cache(_intervals)(x, y, heats, new_x)


def autogluon_predictions(x, y, heats, new_x, cache, python, seconds):
    """With five bags by heat, on one core, by the `python` that has AutoGluon."""
    fit = Memory(cache, verbose=0).cache(_autogluon, ignore=["python"])
    return fit(x, y, heats, new_x, python, seconds)


def _autogluon(x, y, heats, new_x, python, seconds):
    script = Path(__file__).with_name("autogluon_fit.py")
    with tempfile.TemporaryDirectory() as name:
        source, target = Path(name) / "data.npz", Path(name) / "predicted.npy"
        np.savez(source, x, y, heats, new_x)
        subprocess.run([python, "-I", script, source, target, str(seconds)], check=True)
        return np.load(target)


def _predicted(name, x, y, new_x):
    return PEERS[name]().fit(x, y).predict(new_x)


def _intervals(x, y, heats, new_x):
    return catboost_with_intervals(x, y, heats, threads=1).predict_interval(new_x)[1][:, :, 0]
