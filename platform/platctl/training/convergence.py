"""Points of the convergence curve."""

import numpy as np

from platctl.datasets.table import Floats, Variable
from platctl.registry.model import CurvePoint, Split


def curve_point(
    epoch: int,
    split: Split,
    errors: Floats,
    properties: tuple[Variable, ...],
) -> CurvePoint:
    """Pool errors (samples, properties; NaN for none), each as a share of its training range."""
    ranges = np.array([p.high - p.low if p.high > p.low else np.nan for p in properties])
    shares = np.abs(errors) / ranges
    shares = shares[~np.isnan(shares)]
    if not len(shares):
        return CurvePoint(epoch, split, 0.0, 0.0)
    return CurvePoint(epoch, split, float(np.sqrt(np.mean(shares**2))), float(shares.max()))
