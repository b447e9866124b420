"""SQLite's `value` as a whole number that keeps every bit, since its text of a REAL does not.

Multiplying by a power of two is exact, and every float from 2**52 on is whole. So the sizes from
2**-32 to 2**32 are split into eight ranges, and each is scaled to lie between 2**52 and 2**60. The
next three bits name the range, and the sign stays the sign.
"""

import numpy as np

from platctl.numerics.arrays import Floats, Integers, Mask

_EDGES = [2.0**power for power in range(-32, 33, 8)]
_SCALES = [2.0**52 / edge for edge in _EDGES[:-1]]
_BEYOND, _NULL = 1, 2  # no number has these codes, nor their negatives

# They are bound and not written out, since SQLite may misread a decimal's last bit.
POWERS = {f"edge{n}": edge for n, edge in enumerate(_EDGES)} | {
    f"scale{n}": scale for n, scale in enumerate(_SCALES)
}


def _positive(size: str, otherwise: str) -> str:
    """The commonest ranges come first."""

    def code(n: int) -> str:
        return f"CAST({size} * :scale{n} AS INTEGER) + {n << 60}"

    large = " ".join(f"WHEN {size} < :edge{n + 1} THEN {code(n)}" for n in (4, 5, 6, 7))
    small = " ".join(f"WHEN {size} >= :edge{n} THEN {code(n)}" for n in (3, 2, 1, 0))
    return f"""CASE WHEN {size} >= :edge4 THEN CASE {large} ELSE {_BEYOND} END
        {small} ELSE {otherwise} END"""


CODE = _positive(
    "value",
    f"""CASE WHEN value IS NULL THEN {_NULL} WHEN value = 0 THEN 0
        ELSE -{_positive("-value", str(_BEYOND))} END""",
)
IS_BEYOND = "(abs(value) < :edge0 AND value <> 0 OR abs(value) >= :edge8)"


def decoded(codes: Integers) -> tuple[Floats, Mask]:
    """The numbers, with NaN for NULL, and which of them lie beyond the ranges and are not known."""
    sizes = np.abs(codes)
    values = np.take(np.reciprocal(_SCALES), sizes >> 60)
    values *= sizes & (2**60 - 1)
    values[codes < 0] *= -1
    values[codes == _NULL] = np.nan
    return values, sizes == _BEYOND
