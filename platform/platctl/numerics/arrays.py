"""The kinds of array that pass between the layers."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Terms = NDArray[np.float32] | Floats  # (samples, terms), which may be too many to widen at once
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]
Texts = NDArray[np.str_]
