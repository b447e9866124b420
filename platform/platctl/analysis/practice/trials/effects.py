"""What a trial's heats show, and how large an effect they can show.

`design` is (heats, 1 + varied parameters): the `main_effects` of the planned settings.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import log_ndtr, ndtr, ndtri, stdtrit

from platctl.numerics.arrays import Floats, Integers

RISK, POWER = 0.05, 0.8
LEAST_FREEDOM = 2
MOST_HEATS_TOLD = 1000
_MOST_STEPS = 50


class Estimate(NamedTuple):
    """Each is (varied parameters,)."""

    effect: Floats
    error: Floats
    freedom: int

    def margin(self, risk: float) -> Floats:
        return np.asarray(-stdtrit(self.freedom, risk / 2) * self.error)


def fewest_heats(varied: int) -> int:
    """The mean and the covariate take one each."""
    return varied + 2 + LEAST_FREEDOM


def risk_of_each(tests: int, share: float = 1.0) -> float:
    """For one of so many intervals, when this share of the trial's heats has a result.

    Before the end it follows O'Brien and Fleming's boundary, which chance crosses at any time in
    at most half of the risk. So the trial may be looked at after every heat.
    """
    risk = RISK / tests
    return risk if share >= 1 else float(2 * ndtr(ndtri(risk / 8) / np.sqrt(share)))


def estimate(
    design: Floats, values: Floats, covariate: Floats | None = None, sides: Integers | None = None
) -> Estimate | None:
    """None where the heats with a value are too few, or do not tell the parameters apart.

    `sides` is 1 for a value that is only a lower bound, and -1 for an upper one.
    """
    known, varied = ~np.isnan(values), slice(1, design.shape[1])
    x, y = design[known], values[known]
    side = np.zeros(len(y)) if sides is None else sides[known].astype(float)
    exact = side == 0
    if exact.sum() < x.shape[1] + LEAST_FREEDOM or np.linalg.matrix_rank(x[exact]) < x.shape[1]:
        return None
    if covariate is not None and (spread := covariate[known].std()) > 0:
        wider = np.column_stack([x, (covariate[known] - covariate[known].mean()) / spread])
        x = wider if np.linalg.matrix_rank(wider[exact], 1e-6) > x.shape[1] else x
    if (freedom := int(exact.sum()) - x.shape[1]) < LEAST_FREEDOM:
        return None
    y = y - y.mean()
    slopes = np.linalg.lstsq(x[exact], y[exact])[0]
    sd = float(np.sqrt(((y - x @ slopes)[exact] ** 2).mean()))
    variances = sd**2 * np.linalg.inv(x.T @ x).diagonal()
    if not exact.all():
        if sd <= 1e-9 * np.ptp(y):
            return None
        slopes, variances = _with_bounds(x, y / sd, side, slopes / sd)
        slopes, variances = slopes * sd, variances * sd**2
    return Estimate(slopes[varied], np.sqrt(variances * exact.sum() / freedom)[varied], freedom)


def _with_bounds(x: Floats, y: Floats, side: Floats, start: Floats) -> tuple[Floats, Floats]:
    """Tobit's slopes and their variances. The likelihood is concave in slopes/sd and 1/sd."""
    rows, exact, fit = np.column_stack([-x, y]), side == 0, np.r_[start, 1.0]
    for _ in range(_MOST_STEPS):
        z = rows @ fit
        hazard = np.exp(-(z**2) / 2 - log_ndtr(-side * z)) / np.sqrt(2 * np.pi)
        score = rows.T @ np.where(exact, -z, -side * hazard)
        information = (rows.T * np.where(exact, 1, hazard * (hazard - side * z))) @ rows
        score[-1] += exact.sum() / fit[-1]
        information[-1, -1] += exact.sum() / fit[-1] ** 2
        step = np.linalg.solve(information, score)
        fit = fit + step / max(1, -2 * step[-1] / fit[-1])  # 1/sd stays above 0
        if np.abs(step).max() < 1e-9:
            break
    slopes = fit[:-1] / fit[-1]
    change = np.column_stack([np.eye(len(slopes)), -slopes]) / fit[-1]
    return slopes, (change @ np.linalg.inv(information) @ change.T).diagonal()


def detectable(design: Floats, noise: Floats, tests: int, heats: Integers) -> Floats:
    """(heats, varied, properties): the effects that so many heats of such runs show four times in
    five. `noise` is each property's standard deviation between heats, beside the covariate."""
    freedom = heats - design.shape[1] - 1
    factor = stdtrit(freedom, 1 - risk_of_each(tests) / 2) + stdtrit(freedom, POWER)
    # By chance the covariate goes a little with the settings, which costs 1/(freedom - 1).
    size = factor * np.sqrt(len(design) / heats * freedom / (freedom - 1))
    errors = np.sqrt(np.linalg.inv(design.T @ design).diagonal()[1:])
    return np.asarray(size[:, None, None] * np.outer(errors, noise))


def heats_needed(design: Floats, noise: Floats, effects: Floats) -> Floats:
    """(varied, properties): the fewest that show these effects, or NaN for over a thousand."""
    heats = np.arange(fewest_heats(design.shape[1] - 1), MOST_HEATS_TOLD + 1)
    enough = detectable(design, noise, effects.size, heats) <= np.abs(effects)
    return np.where(enough.any(axis=0), heats[enough.argmax(axis=0)], np.nan)
