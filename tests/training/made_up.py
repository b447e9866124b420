"""Made-up tables with a known truth."""

import numpy as np

from platctl.datasets.table import Fold, Table, Variable
from platctl.training.committee import Settings, fit


def variable(name, values, levels=()):
    known = values[~np.isnan(values)] if np.isfinite(values).any() else np.zeros(1)
    low, high, fill = float(known.min()), float(known.max()), float(np.median(known))
    return Variable(name, "other", None, low, high, fill, levels)


def table_of(inputs, properties, heats=None, rows=None, levels=None):
    x, y = (np.column_stack(list(c.values())).astype(float) for c in (inputs, properties))
    return Table(
        tuple(variable(n, c, (levels or {}).get(n, ())) for n, c in zip(inputs, x.T, strict=True)),
        tuple(variable(n, c) for n, c in zip(properties, y.T, strict=True)),
        x,
        y,
        np.arange(len(x)) if heats is None else heats,
        np.arange(len(x)) if rows is None else rows,
    )


def part(table, samples, without=None):
    return table_of(
        {v.name: table.x[samples, i] for i, v in enumerate(table.inputs) if v.name != without},
        {v.name: table.y[samples, i] for i, v in enumerate(table.properties)},
        table.heats[samples],
        table.rows[samples],
        {v.name: v.levels for v in table.inputs},
    )


def folds_of(table, first_fold_without=None):
    """Heat h is tested in round h mod 5."""
    folds = []
    for number in range(5):
        test, without = table.heats % 5 == number, None if number else first_fold_without
        folds.append(Fold(part(table, ~test, without), part(table, test, without)))
    return folds


def fitted(table, steps=60, seed=0, first_fold_without=None, **options):
    folds = folds_of(table, first_fold_without)
    return fit(table, folds, seed=seed, settings=Settings(steps=steps, fold_members=2), **options)


def swings(predictor):
    """(inputs, properties): each input moved over its range, the others held at their fills."""
    inputs = predictor.model.inputs
    rows = np.tile([v.fill for v in inputs], (len(inputs), 21, 1))
    for at, v in enumerate(inputs):
        rows[at, :, at] = np.linspace(v.low, v.high, 21)
    values = predictor.values(rows.reshape(-1, len(inputs)))
    return np.ptp(values.reshape(len(inputs), 21, -1), axis=1)
