"""One row's figures, its verdict, and what a reader must know of them."""

import math
from typing import Any

import numpy as np

from platctl.analysis.quality.capability import tails
from platctl.analysis.quality.capability.indices import SHARE_INSIDE, Results
from platctl.analysis.quality.capability.likeness import FEW_HEATS
from platctl.decisions.quality.capability.steels import UNKNOWN_BAND, Steel
from platctl.decisions.quality.history.plant_history import PlantHistory
from platctl.numerics.rounding import rounding_step
from platctl.plant.formulas import DECIMALS
from platctl.plant.quantities import Step
from platctl.plant.text import counted, number

LEAST_PPK, GOOD_PPK = 1.0, 1.33
LEAST_HEATS = 5
_FEW_CAMPAIGNS = 8
_MOST_BOUNDS = 0.5
_COARSE = 1.5  # a step of so many sd makes a fifth of the variance
_QUANTILES = {"lowest": 0, "p05": 0.05, "median": 0.5, "p95": 0.95, "highest": 1}
_MISFITS = {
    1: "Ppk understates the risk.",
    -1: "Ppk overstates the risk, unless failures are missing from the data.",
}

Row = dict[str, Any]


def judged(history: PlantHistory, steel: Steel) -> Row:
    """Only the columns that it has a figure for."""
    row, notes = _counts(steel), list[str]()
    if steel.band == UNKNOWN_BAND:
        notes.append("Their limit goes by a dimension or value that is blank or in no band.")
        if not steel.is_limited and (failed := int(steel.failed.sum())):
            notes.append(f"Whatever the band, {counted(failed, steel.noun)} failed.")
    bounds, heats = int(np.isnan(steel.values).sum()), history.counted(row["heats"])
    values, share = steel.values, bounds / len(steel.values)
    if bounds:
        said = f"{bounds:,} of {counted(len(values), 'result')} known only as a bound"
        can_fit = share <= _MOST_BOUNDS and np.nanmax(values) > np.nanmin(values)
        if not can_fit or row["heats"] < LEAST_HEATS:
            return row | _noted([*notes, f"With {said}, the scatter cannot be told."])
        notes.append(f"With {said}, the figures are estimated from a normal curve.")
        values = tails.with_bounds_filled(values, steel.above, steel.below)
    else:
        quantiles = dict(zip(_QUANTILES, np.quantile(values, [*_QUANTILES.values()]), strict=True))
        row |= quantiles | ({"p05": None, "p95": None} if row["heats"] < FEW_HEATS else {})
    results = Results(values, steel.heats, steel.ordered, (1 - share) ** 2)
    varies = bool(np.ptp(values.round(DECIMALS)))
    row |= {"mean": results.mean, "sd": results.sd * varies if len(values) > 1 else None}
    if row["heats"] < LEAST_HEATS:
        return row | _noted([*notes, f"Only {heats}, and an index needs {LEAST_HEATS}."])
    if not varies:
        return row | _noted([*notes, "Every value is the same, so there is no index."])
    if row["heats"] < FEW_HEATS:
        notes.append(f"Rests on only {heats}.")
    elif results.effective < _FEW_CAMPAIGNS:
        notes.append("The level drifts, or moves in a few long campaigns, and may move further.")
    step = rounding_step(steel.values)
    if step > _COARSE * results.sd:
        notes.append(f"Steps of {step:g} are too coarse to show the scatter well.")
    if steel.is_limited:
        row |= _against_limits(steel, results, step, notes)
    if steel.is_limited or steel.band != UNKNOWN_BAND:  # else its side is not known
        row |= _characteristic(steel, results, notes)
    return row | {"effective_samples": results.effective} | _noted(notes)


def _counts(steel: Steel) -> Row:
    measure, limit = steel.measure, steel.limit
    is_element = measure.kind == "parameter" and measure.step == Step.COMPOSITION
    return {
        **{"grade": steel.grade, "condition": steel.condition, "band": steel.band},
        **{"property": measure.name, "unit": measure.unit},
        "kind": "element" if is_element else measure.kind,
        "samples": len(steel.values),
        "heats": int(steel.heats.max()) + 1,
        "minimum": limit.low if math.isfinite(limit.low) else None,
        "maximum": limit.high if math.isfinite(limit.high) else None,
        "failed": int(steel.failed.sum()) if steel.is_limited else None,
        "failed_share": steel.failed.mean() if steel.is_limited else None,
        "verdict": "not_judged" if steel.is_limited or steel.band == UNKNOWN_BAND else "no_limits",
    }


def _against_limits(steel: Steel, results: Results, step: float, notes: list[str]) -> Row:
    limit, failed = steel.limit, int(steel.failed.sum())
    (low, high), share = results.interval(limit), tails.expected_share(results, limit, step)
    due, sign = share * len(steel.values), tails.disagreement(results, failed, share)
    cut = None if np.isnan(steel.values).any() else tails.cut_off_at(results, limit, step)
    if cut is not None:
        notes.append(
            f"The results stop abruptly at the limit of {cut:g}. If failures are left out of the"
            " data, or retested until they pass, Ppk is too high."
        )
    elif sign:
        expected = "almost none" if due < 0.1 else number(due, 2)
        seen = counted(failed, steel.noun) if failed else f"No {steel.noun}"
        notes.append(f"{seen} failed where a normal curve expects {expected}. {_MISFITS[sign]}")
    cpk = results.cpk(limit)
    return {
        **{"cpk": cpk, "ppk": results.ppk(limit), "ppk_low": low, "ppk_high": high},
        **{"expected_failures": due, "expected_share": share},
        "misfit": "cut_off" if cut is not None else (None, "more_fail", "fewer_fail")[sign],
        "verdict": _verdict(low, high, may_flatter=cut is not None or sign > 0),
    }


def _verdict(low: float, high: float, may_flatter: bool) -> str:
    if high < LEAST_PPK:
        return "not_capable"
    if high < GOOD_PPK:
        return "marginal"
    return "capable" if low >= GOOD_PPK and not may_flatter else "unsure"


def _characteristic(steel: Steel, results: Results, notes: list[str]) -> Row:
    side = results.side(steel.limit)
    value = results.characteristic(side)
    beyond = int((side * (results.values - value) > 0).sum())
    if value < 0 <= results.values.min() or (
        tails.disagreement(results, beyond, 1 - SHARE_INSIDE) > 0
    ):
        notes.append("A normal curve gives no sound characteristic value here.")
        return {}
    return {"characteristic": value, "characteristic_side": "upper" if side > 0 else "lower"}


def _noted(notes: list[str]) -> Row:
    return {"note": " ".join(notes) or None}
