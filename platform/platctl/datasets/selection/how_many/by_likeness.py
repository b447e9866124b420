"""Further inputs in a kernel regression, which shows effects that differ from steel to steel."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_factor, cho_solve

from platctl.datasets.selection.how_many.trial import InputTrial
from platctl.numerics.arrays import Floats, Integers
from platctl.numerics.by_heat import shuffled
from platctl.numerics.side_by_side import stop_if_abandoned

Singles = NDArray[np.float32]

_FOLDS = 3
_LEAST_SAMPLES, _MOST_TO_LEARN, _MOST_TO_WEIGH = 300, 3000, 900
_WELL_MEASURED = 0.9  # of the results of the property that has the most
_REWEIGHINGS = 2
_SHARPNESS, _SCATTER, _CUSP = 0.3, 0.01, 1e-3


def all_pay_by_likeness(trial: InputTrial) -> bool:
    """Idle inputs raise this error, so one standard error of saving is evidence enough."""
    known = ~np.isnan(trial.results)
    measured = known.sum(axis=0) >= _WELL_MEASURED * known.sum(axis=0).max()
    rows = np.flatnonzero(known[:, measured].all(axis=1))
    if len(rows) < _LEAST_SAMPLES:
        return False
    rows = rows[np.argsort(shuffled(trial.heats[rows], np.random.default_rng(0)), kind="stable")]
    x, y = (a.astype(np.float32) for a in (trial.terms[rows], trial.results[rows][:, measured]))
    heats, blocks = trial.heats[rows], trial.blocks[rows]
    before, after = (
        _errors(x[:, among & ~trial.is_bend], y, heats, blocks % _FOLDS)
        for among in (trial.source < 0, True)
    )
    saving, doubt = replace(trial, blocks=blocks).saving(before, after)
    return saving > doubt


def _errors(x: Singles, y: Singles, heats: Integers, folds: Integers) -> Floats:
    errors = np.zeros(y.shape)
    for fold in np.unique(folds):
        stop_if_abandoned()
        learn, test = np.flatnonzero(folds != fold)[:_MOST_TO_LEARN], folds == fold
        if len(some := learn[:_MOST_TO_WEIGH]):
            z = x * _relevance(x[some], y[some], heats[some])
            pulls = _pulls(np.exp(-_distances(z[learn], z[learn])), y[learn], heats[learn])
            errors[test] = np.abs(np.exp(-_distances(z[test], z[learn])) @ pulls - y[test])
    return errors


def _relevance(x: Singles, y: Singles, heats: Integers) -> Singles:
    """Each column counts by the slopes that the last fit gave it, as in the recursive feature
    machine of Radhakrishnan and others (2024)."""
    weights = np.ones(x.shape[1], dtype=np.float32)
    for _ in range(_REWEIGHINGS):
        weights = _scaled(weights)
        z = x * weights
        apart = _distances(z, z)
        likeness = np.exp(-apart)
        steepness = np.where(heats[:, None] == heats, 0, likeness / apart)
        slopes = [
            (steepness @ (z * pull[:, None]) - z * (steepness @ pull)[:, None]) * weights
            for pull in _pulls(likeness, y, heats).T
        ]
        squares = np.square(slopes).mean(axis=1) + 1e-20
        weights = np.sqrt((squares / squares.sum(axis=1, keepdims=True)).mean(axis=0))
    return _scaled(weights)


def _scaled(weights: Singles) -> Singles:
    return (weights * _SHARPNESS / np.linalg.norm(weights)).astype(np.float32)


def _distances(rows: Singles, points: Singles) -> Singles:
    squared = rows @ (-2 * points.T)
    squared += (rows * rows).sum(axis=1)[:, None]
    squared += (points * points).sum(axis=1) + _CUSP
    return np.asarray(np.sqrt(np.abs(squared, out=squared), out=squared))


def _pulls(likeness: Singles, y: Singles, heats: Integers) -> Singles:
    """With as much scatter between heats as within one."""
    covariance = likeness + np.float32(_SCATTER) * (heats[:, None] == heats)
    covariance[np.diag_indices(len(y))] += _SCATTER
    factor = cho_factor(covariance.T, overwrite_a=True, check_finite=False)
    return np.asarray(cho_solve(factor, y, check_finite=False))
