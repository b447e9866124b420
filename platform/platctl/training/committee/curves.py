"""The plainest part of the committee: a curve for each input, added up.

Gates, weight decay, dropout and the kernel all pull an effect towards zero, most where inputs move
together, and they straighten a bend. This part gives an established effect its full size.
"""

import numpy as np

from platctl.numerics.arrays import Floats
from platctl.training.committee.encoded_table import EncodedTable
from platctl.training.onnx.graph import Tensor, in_use

_WILD = 5.0  # times the mean absolute error
_LEAST_FREEDOM = 1e-4


def fit_curves(encoded: EncodedTable) -> Floats:
    """(fits, 1 + terms, properties): a constant and the slopes over the `curves` view.

    The first fit is to every heat, and the others are the members'.
    """
    terms = encoded.views["curves"].flatten(1).double().numpy()
    terms = np.column_stack([np.ones(len(terms)), terms])
    bags = np.vstack([np.ones(len(terms), dtype=bool), encoded.bags])
    fits = np.zeros((len(bags), terms.shape[1], encoded.targets.shape[1]))
    for at, results in enumerate(encoded.targets.double().numpy().T):
        freedom, known = np.r_[1e6, encoded.offsets.freedom[:, at]], ~np.isnan(results)
        if not known.any():
            continue
        used = freedom > _LEAST_FREEDOM
        x, y, ridge = terms[known][:, used], results[known], np.diag(1 / freedom[used])
        values = x @ np.linalg.solve(x.T @ x + ridge, x.T @ y)
        reach = _WILD * np.abs(y - values).mean()
        y = y.clip(values - reach, values + reach)
        for fit, bag in zip(fits, bags[:, known], strict=True):
            fit[used, at] = np.linalg.solve(x[bag].T @ x[bag] + ridge, x[bag].T @ y[bag])
    return fits


def write_curves(fits: Floats, view: Tensor) -> Tensor:
    """(fits, rows, properties)"""
    used = in_use(fits[0, 1:])
    return view.take(used, axis=1) @ fits[:, 1:][:, used] + fits[:, :1]
