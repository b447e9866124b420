"""How much of the scatter between heats is each heat's own, and not the level of its time.

Heats that lie k places apart differ by their own parts, and by a change of level whose chance grows
in step with k. So a straight line through their squared differences, followed back to k = 0, leaves
the own parts alone. That holds for campaigns of any length beyond the last k, wherever they begin,
and for a level that wanders. Fixed periods would each hide the changes inside them.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from platctl.numerics.arrays import Floats, Integers

_SPANS = 4, 8, 16
_HEATS_PER_PLACE = 7
_BENT = 1.3  # standard errors by which a longer line may end above a shorter one


@dataclass(frozen=True, eq=False)
class OwnVariance:
    """`moves` (heats,) is what each heat adds to its error. `error` is that in theory, were the
    whole variance between heats known."""

    variance: float
    span: int
    moves: Floats
    error: float


def heats_own_variance(
    errors: Floats,
    noise: Floats,
    weights: Floats,
    order: Integers,
    mix: sparse.csr_array,
    doubt: Floats,
) -> OwnVariance:
    """`errors` are the heats' means less those of their kinds, and `noise` is the variance that
    their tests add. `order` lists the dated heats. The kinds' means, of covariance `doubt`, have
    taken up some of each difference, which is given back.
    """
    spans = [span for span in _SPANS if span * _HEATS_PER_PLACE <= len(order)]
    halves, moves = np.zeros(spans[-1]), np.zeros((spans[-1], len(errors)))
    for at in range(spans[-1]):
        early, late = order[: -at - 1], order[at + 1 :]
        weight = 1 / (1 / weights[early] + 1 / weights[late])
        weight /= weight.sum()
        squares = ((errors[early] - errors[late]) ** 2 - noise[early] - noise[late]) / 2
        halves[at] = weight @ squares + taken_up(mix[early] - mix[late], weight, doubt) / 2
        for side in early, late:
            moves[at, side] += weight * (squares - weight @ squares) / 2
    lines = np.array([np.pad(_to_zero(span), (0, spans[-1] - span)) for span in spans])
    each = max(halves[0] + float(np.average(noise, weights=weights)), 0) / len(order) ** 0.5

    def is_straight(longer: int) -> bool:
        gaps = lines[longer] - lines[:longer]
        return bool((gaps @ halves <= _BENT * each * np.linalg.norm(gaps, axis=1)).all())

    # The longest line is the surest. Brief campaigns may hide in it, so the error is the first's.
    best = next((at - 1 for at in range(1, len(spans)) if not is_straight(at)), len(spans) - 1)
    error = each * float(np.linalg.norm(lines[0]))
    return OwnVariance(float(lines[best] @ halves), spans[best], lines[best] @ moves, error)


def taken_up(mix: sparse.csr_array, weights: Floats, doubt: Floats) -> float:
    """How much of the rows' weighted squares the fitted means of the kinds take up."""
    return float(sparse.csr_array(mix.T @ (mix * weights[:, None])).multiply(doubt).sum())


def campaign_heats(errors: Floats, level: float) -> float:
    """For how many heats a level of this variance holds, from the errors in time order."""
    if not level:
        return 1.0
    spectrum = np.abs(np.fft.rfft(errors - errors.mean(), 2 * len(errors))) ** 2
    shared = np.fft.irfft(spectrum)[1 : len(errors) // 2] / len(errors)
    gathered = shared.cumsum()[_SPANS[0] - 1 :: _SPANS[0]]
    fades = np.flatnonzero(np.diff(gathered, append=-np.inf) <= 0)[0]
    return float(np.clip(1 + 2 * gathered[fades] / level, 1, len(errors) / 3))


def _to_zero(span: int) -> Floats:
    """The weights that give the height at 0 of the line through points at 1 to `span`."""
    return np.asarray((4 * span + 2 - 6 * np.arange(1, span + 1)) / (span * (span - 1)))
