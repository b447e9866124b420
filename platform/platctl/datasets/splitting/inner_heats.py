"""Holding out some of the training heats, once, with screening and selection learned anew."""

from dataclasses import replace

import numpy as np
import polars as pl

from platctl.datasets.dataset import Dataset, Tables, split_tables, tables
from platctl.datasets.splitting.verification_heats import fold_numbers
from platctl.datasets.table import Fold, Table
from platctl.errors import Code, PlatctlError
from platctl.progress import Progress, silent


def inner_fold(dataset: Dataset, training: Table, progress: Progress = silent) -> Fold:
    """A fifth of these heats as the test, and tables that were learned from the others alone."""
    return _held_out(dataset, training, progress)[1]


def calibration_split(
    dataset: Dataset, training: Table, progress: Progress = silent
) -> tuple[Tables, Fold]:
    """`inner_fold`, and the dataset's tables with the inputs that its learning heats chose."""
    inner, fold = _held_out(dataset, training, progress)
    screened = inner.preparation.screened.with_samples(dataset.matrix.samples["split"])
    whole = split_tables(screened, fold.learn.inputs, fold.learn.properties)
    return Tables(replace(inner.preparation, screened=screened), *whole), fold


def _held_out(dataset: Dataset, training: Table, progress: Progress) -> tuple[Tables, Fold]:
    test = fold_numbers(training, dataset.request.seed) == 0
    split = pl.repeat(None, len(dataset.matrix.samples), dtype=pl.String, eager=True)
    split = split.scatter(training.rows, np.where(test, "verification", "training").tolist())
    matrix = dataset.matrix.with_samples(split.alias("split"))
    inner = tables(replace(dataset, matrix=matrix), progress)
    learn = inner.training
    unlearned = [
        p.name for p, y in zip(learn.properties, learn.y.T, strict=True) if np.isnan(y).all()
    ]
    if unlearned or inner.verification is None:
        raise PlatctlError(
            f"Too few heats have {unlearned[0] if unlearned else 'a usable result'} to hold some"
            " out.",
            "Load more results, or change `properties=` or `seed=`.",
            code=Code.NOT_ENOUGH_DATA,
            argument="properties",
        )
    return inner, Fold(learn, inner.verification)
