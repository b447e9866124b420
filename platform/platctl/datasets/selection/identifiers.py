"""Columns whose names and look show them to be no process setting: IDs and test results."""

import re

import numpy as np
import polars as pl

from platctl.datasets.matrix import Matrix, numbers
from platctl.numerics.correlation import correlations, ranks
from platctl.plant.quantities import Quantity, Step
from platctl.plant.results import STRENGTHS, result_name

_ID_NAME = re.compile(
    r"(^|[\W_])(id|index|idx|key|serial|row|counter|unnamed|lfd)($|[\W_\d])"
    r"|(^|[\W_])(no|nr|number)\.?$|^#$|编号|序号|批号",
    re.IGNORECASE,
)
_CAMEL_CASE_ID = re.compile(r"[a-z](ID|Id|No|Nr)$")
# A named number with no more values than this is a line or a furnace, which can matter.
MOST_LEVELS = 12
_LEAST_PAIRS = 20

# For each parameter that is no input, the reason and its detail.
Verdicts = dict[str, tuple[str, str]]


def not_settings(matrix: Matrix) -> Verdicts:
    found = {}
    for quantity in matrix.recorded():
        if quantity.step == Step.COMPOSITION:
            continue
        if _is_named_result(quantity, matrix):
            found[quantity.name] = "test_result", "is named like a test result"
        elif detail := _identifier(quantity, matrix.inputs[quantity.name].drop_nulls()):
            found[quantity.name] = "identifier", detail
    return found


def _is_named_result(quantity: Quantity, matrix: Matrix) -> bool:
    """A doubtful name is a result if it rises with a property of its kind, as a tensile strength
    TS does and a temperature TS does not. Without such a property its typical value decides."""
    named, column = result_name(quantity.name, quantity.unit), matrix.inputs[quantity.name]
    if named is None or not named.doubtful:
        return named is not None
    if quantity.is_text:
        return False
    values, typical = numbers(column), column.quantile(0.5) or 0
    kinds = STRENGTHS if named.kind in STRENGTHS else (named.kind,)
    akin = [
        numbers(result)
        for result in matrix.results
        if (its := result_name(result.name)) and its.kind in kinds
        if (result.is_not_null() & column.is_not_null()).sum() >= _LEAST_PAIRS
    ]
    if not akin or named.has_its_unit:
        return named.fits(typical)
    closest = correlations(ranks(values[:, None]), ranks(np.column_stack(akin))).max()
    in_ksi = named.kind in STRENGTHS and named.fits(7 * typical)
    return bool(closest >= 0.4 if named.fits(typical) else in_ksi and closest >= 0.7)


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
