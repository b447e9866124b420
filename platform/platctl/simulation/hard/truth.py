"""What the recorded inputs really do in a hard plant. All of it is invented."""

from collections.abc import Mapping

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from platctl.simulation.truth import Column, Columns, rise

Values = Mapping[str, ArrayLike] | pl.DataFrame

_HARDENING = ("C", "Mn", "Cr", "V", "furnace_temp", "bed_cooling_rate")

# The inputs on which each property depends. All others have no effect on it.
ACTIVE = {"Rm": frozenset(_HARDENING), "A": frozenset({*_HARDENING, "S"})}

INCLUSION_LOSS = 6.0  # of elongation, in a test piece that holds a large sulphide


def strength(values: Values) -> Column:
    """Rm without offsets or scatter. The furnace matters only through the V that it dissolves."""
    carbon, manganese, chromium, vanadium, furnace, cooling = np.broadcast_arrays(
        *(np.asarray(values[name], dtype=float) for name in _HARDENING)
    )
    dissolved = vanadium * (0.75 + 0.25 * rise(furnace, 1170, 30))
    hardenability = 200 * (manganese - 0.9) + 160 * (chromium - 1)
    quench = (60 + 0.4 * hardenability) * np.log(cooling / 0.7)
    return np.asarray(991 + 900 * (carbon - 0.5) + hardenability + 1200 * dissolved + quench)


def sound_elongation(values: Values) -> Column:
    """A of a test piece without an inclusion."""
    return np.asarray(16 * (1100 / strength(values)) ** 2)


def inclusion_chance(values: Values) -> Column:
    """About 12% in the fifth of the heats with the most sulphur, and 0.2% in the rest."""
    return 0.002 + 0.13 * rise(np.asarray(values["S"], dtype=float), 0.0125, 0.0005)


def response(values: Values) -> Columns:
    """Each property's mean, without what grade and time add."""
    elongation = sound_elongation(values) - INCLUSION_LOSS * inclusion_chance(values)
    return {"Rm": np.broadcast_to(strength(values), elongation.shape), "A": elongation}
