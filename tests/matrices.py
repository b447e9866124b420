"""Matrices and tables made straight from columns, for tests that need no store."""

import numpy as np
import polars as pl

from platctl.datasets.dataset import split_matrix, tables
from platctl.datasets.matrix import Matrix
from platctl.datasets.request import Request
from platctl.datasets.table import Table, Variable
from platctl.plant.catalogue import PARAMETERS, PROPERTIES
from platctl.plant.quantities import Quantity, Step

KNOWN = {quantity.name: quantity for quantity in (*PARAMETERS, *PROPERTIES)}
MARKS = {"row": int, "parameter": str, "bound": bool, "lowest": float, "highest": float}


def frame_of(columns):
    frame = pl.DataFrame(
        {name: pl.Series(values, strict=False) for name, values in columns.items()}
    )
    return frame.with_columns(pl.selectors.numeric().cast(float).fill_nan(None))


def matrix_of(inputs, results, *, heats=None, grades=None, times=None, marks=()):
    inputs, results = frame_of(inputs), frame_of(results)
    rows = len(results)

    def column(values, dtype):
        return pl.Series([None] * rows if values is None else values, dtype=dtype)

    samples = pl.DataFrame(
        {
            "sample_id": np.arange(rows) + 1,
            "heat": column(heats, pl.Int64).cast(str).str.zfill(6),
            "grade": column(grades, pl.String),
            "time": column(times, pl.Datetime),
            "dimension": column(None, pl.Float64),
            "excluded": column(None, pl.List(pl.String)),
            "void": False,
            "ambiguous_dimension": False,
        }
    )
    return Matrix(
        samples,
        tuple(
            KNOWN.get(c.name, Quantity(c.name, Step.OTHER, is_text=c.dtype == pl.String))
            for c in inputs
        ),
        tuple(KNOWN.get(name, Quantity(name, Step.LAB)) for name in results.columns),
        inputs,
        results,
        pl.DataFrame(list(marks), schema=MARKS, orient="row"),
    )


def dataset_of(matrix, **request):
    return split_matrix(matrix, Request(**{"verification": 0} | request), {})


def prepared(matrix, **request):
    return tables(dataset_of(matrix, **request)).preparation


def reasons(preparation):
    return {choice.parameter.name: choice.reason for choice in preparation.choices}


def blanked(preparation):
    return set(preparation.findings["row", "parameter", "rule"].iter_rows())


def table_of(x, y, heats=None):
    def variables(prefix, step, columns):
        return tuple(
            Variable(f"{prefix}{n}", step, None, np.nanmin(c), np.nanmax(c), np.nanmedian(c))
            for n, c in enumerate(columns.T)
        )

    x, y = np.asarray(x, dtype=float), np.asarray(y, dtype=float).reshape(len(x), -1)
    rows = np.arange(len(x))
    heats = rows if heats is None else np.asarray(heats)
    return Table(variables("x", "other", x), variables("y", "lab", y), x, y, heats, rows)
