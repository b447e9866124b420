"""Whether a trial's heats were made as planned, and what else moved with the plan.

Values are (heats,), with NaN where one is not recorded.
"""

from collections.abc import Mapping

import numpy as np

from platctl.analysis.practice.trials.effects import RISK, estimate
from platctl.numerics.arrays import Floats, Mask

_LEAST_REACHED = 0.5
_ASTRAY = 3.0  # times the scatter


def reached(design: Floats, landed: Floats, at: int, step: float) -> tuple[float | None, bool]:
    """The share of its planned step that a parameter made, and whether the plan was followed: it
    was not, if that share is under half, and chance does not explain it."""
    if (found := estimate(design, landed)) is None:
        return None, True
    share, margin = float(found.effect[at] / step), found.margin(RISK)[at] / step
    return share, bool(share >= _LEAST_REACHED or share + margin >= 1)


def astray(planned: Floats, landed: Floats, step: float, scatter: float) -> Mask:
    return np.asarray(np.abs(landed - planned) > max(_ASTRAY * scatter, step / 2))


def moved_along(
    design: Floats, others: Mapping[str, Floats], risk: float
) -> list[dict[str, float]]:
    """For each varied parameter, the others that followed its plan, and how far. Chance alone
    names any with this `risk`."""
    along: list[dict[str, float]] = [{} for _ in design.T[1:]]
    for name, values in others.items():
        if (found := estimate(design, values)) is not None:
            least = found.margin(risk / len(others) / len(along)) + 1e-9 * np.nanmax(abs(values))
            for at in np.flatnonzero(np.abs(found.effect) > least).tolist():
                along[at][name] = float(found.effect[at])
    return along
