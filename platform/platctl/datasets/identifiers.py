"""Columns that are no process setting, whatever they predict: IDs, counters and test results."""

import re

import numpy as np
import polars as pl

from platctl.datasets.matrix import Matrix, numbers
from platctl.plant.quantities import Quantity, Step
from platctl.plant.results import looks_like_test_result

_ID_NAME = re.compile(
    r"(^|[\W_])(id|index|idx|key|serial|row|counter|unnamed|lfd)($|[\W_\d])"
    r"|(^|[\W_])(no|nr|number)\.?$|^#$|编号|序号|批号",
    re.IGNORECASE,
)
_CAMEL_CASE_ID = re.compile(r"[a-z](ID|Id|No|Nr)$")
# A named number with no more values than this is a line or a furnace, which can matter.
MOST_LEVELS = 12


def not_settings(matrix: Matrix) -> dict[str, tuple[str, str]]:
    """The reason, and its detail, for each such parameter. No lab result is looked at."""
    found = {}
    for quantity in matrix.recorded():
        column = matrix.inputs[quantity.name].drop_nulls()
        if quantity.step == Step.COMPOSITION:
            continue
        if looks_like_test_result(quantity.name):
            found[quantity.name] = "test_result", "looks like a test result, not a setting"
        elif detail := _identifier(quantity, column):
            found[quantity.name] = "identifier", detail
    return found


def _identifier(quantity: Quantity, column: pl.Series) -> str | None:
    distinct = column.n_unique()
    if quantity.is_text:
        many = distinct > MOST_LEVELS or distinct == len(column) > 1
        return f"text with {distinct} values; an input has at most {MOST_LEVELS}" if many else None
    values = numbers(column)
    if quantity.unit or distinct < 5 or (values != values.round()).any():
        return None
    steps = np.diff(values)
    if np.mean(steps == 1) > 0.9 or np.mean(steps == -1) > 0.9:
        return "counts the rows"
    if distinct <= MOST_LEVELS:
        return None
    if _ID_NAME.search(quantity.name) or _CAMEL_CASE_ID.search(quantity.name):
        return "whole numbers under an ID's name"
    if distinct == len(values) >= 30 and ((steps > 0).all() or np.ptp(values) < 1.2 * distinct):
        return "numbers the rows"
    return "long whole numbers, as in an ID or a time stamp" if values.min() >= 1e7 else None
