"""Parameters that never varied in training. No model knows what another value of one does."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from platctl.datasets.matrix import Matrix
from platctl.datasets.screening.missing_codes import SENSOR_CODES

Constants = Mapping[str, float | str]
Names = NDArray[np.object_]  # (rows,) each a frozenset

_ROUNDING = 1e-4  # of the value, as a change of unit may leave
_LEAST_COVERAGE = 0.2


def constants_of(
    screened: Matrix, reasons: Mapping[str, str], splits: Sequence[str] = ("training",)
) -> Constants:
    """`reasons` say what became of each parameter, and `splits` what the model learned from."""
    found, rows = {}, screened.rows(*splits)
    for column in screened.inputs:
        if (reason := reasons.get(column.name)) not in ("constant", "not_named"):
            continue
        known = column.gather(rows).drop_nulls()
        passed_over = len(known) >= _LEAST_COVERAGE * len(rows)
        if len(known) and (reason == "constant" or (passed_over and known.n_unique() == 1)):
            found[column.name] = known.mode().sort()[0]
    return found


def differs(column: pl.Series, constant: float | str) -> pl.Series:
    """Null where nothing was measured."""
    if isinstance(constant, str):
        return column.cast(pl.String).str.to_lowercase() != constant.lower()
    column = column.cast(pl.Float64).replace([c for c in SENSOR_CODES if c != constant], None)
    return (column - constant).abs() > _ROUNDING * abs(constant)


def no_names(rows: int) -> Names:
    return np.full(rows, frozenset(), dtype=object)


def departures(constants: Constants, values: pl.DataFrame, rows: int) -> Names:
    """For each row, the constants of which it has another value."""
    found = no_names(rows)
    for name in constants.keys() & values.columns:
        found[differs(values[name], constants[name]).fill_null(False).to_numpy()] |= {name}
    return found
