"""What speaks for a proposal: the effects that it rests on, and the real heats nearest to it."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from platctl.analysis.evaluation.accuracy_verdicts import quoted_figures
from platctl.analysis.evaluation.skill import deciding_metrics
from platctl.analysis.forecast.comparable_heats import distances
from platctl.analysis.forecast.predictions import model_inputs
from platctl.analysis.optimization.region import NEAR_HEATS
from platctl.decisions.practice.proposals.refutations import trial_result
from platctl.decisions.practice.proposals.sheet.grounds import Grounds
from platctl.decisions.quality.review.finding import difference, joined
from platctl.numerics.arrays import Integers, Mask
from platctl.plant.text import per_step, unused_name

_CANDIDATES = 5 * NEAR_HEATS


def evidence_lines(grounds: Grounds) -> Iterator[str]:
    past, history = grounds.adviser.forecaster.past, grounds.steel.history
    learned = (past.keys["split"] == "training").to_numpy()
    own = learned & past.keys["grade"].eq_missing(grounds.proposal.grade).to_numpy()
    every, graded = (len(np.unique(past.table.heats[rows])) for rows in (learned, own))
    of_grade = f", {graded:,} of them of {grounds.proposal.grade}"
    yield (
        f"The figures rest on {history.counted(every)} with lab results"
        + of_grade * bool(grounds.proposal.grade and graded < every)
        + f".{_track_record(grounds)}"
    )
    for name in sorted(grounds.proposal.moves["parameter"], key=grounds.position):
        if effects := _effects(grounds, name):
            yield effects
    for row in grounds.confirmed.to_dicts():
        yield f"Trial {row['trial']} has confirmed it: {trial_result(row)}."
    # Their pass rate would flatter it, since most of them lie on the side of the old aim.
    if len(grounds.proposal.moves) and (count := int(near_heats(grounds).sum())):
        heats = history.counted(count)
        yield f"The plant has made and tested {heats} within its usual scatter of the new aims."


def near_heats(grounds: Grounds) -> Mask:
    return np.asarray((grounds.apart <= 1) & grounds.is_tested)


def established(grounds: Grounds, parameter: str) -> list[str]:
    """The properties of concern on which the records, or a trial, show its effect."""
    moving = grounds.proposal.values["parameter"].to_list()
    known = grounds.evidence.established(grounds.position(parameter), moving)
    return [name for name in grounds.concerned if known[grounds.adviser.properties.index(name)]]


def _effects(grounds: Grounds, parameter: str) -> str | None:
    if not (names := established(grounds, parameter)):
        return None
    own = grounds.slopes.filter(pl.col("property").is_in(names), parameter=parameter)
    slopes = own.drop_nulls("slope").to_dicts()
    sentences = []
    if slopes:
        parts = [_slope(row["property"], row["slope"], grounds) for row in slopes]
        step = per_step(slopes[0]).removeprefix("per ")
        sentences.append(f"Each {step} more of {parameter} goes with {joined(parts)}.")
    if others := [name for name in names if name not in {row["property"] for row in slopes}]:
        also = "It also" if slopes else parameter
        sentences.append(f"{also} has a clear effect on {joined(others)}.")
    return " ".join(sentences)


def _slope(name: str, slope: float, grounds: Grounds) -> str:
    return f"{name} {_by(slope, name, grounds)} {'higher' if slope > 0 else 'lower'}"


def _by(size: float, name: str, grounds: Grounds) -> str:
    unit = grounds.unit_of(name)
    return difference(size, None if unit == name else unit).replace("percentage ", "")


def _track_record(grounds: Grounds) -> str:
    misses = []
    for name in grounds.concerned:
        own = grounds.metrics.filter(property=name)
        inner, verified = (
            next(rows.iter_rows(named=True), None)
            for rows in (deciding_metrics(own), own.filter(split="verification"))
        )
        if figures := quoted_figures(inner, verified):
            misses.append(f"{name} by {_by(figures['mae'], name, grounds)}")
    opening = " On steel that was kept aside as a check, predictions typically missed"
    return f"{opening} {joined(misses)}." if misses else ""


def nearest_heats(grounds: Grounds) -> pl.DataFrame:
    """`heat`, `day`, the varied parameters, the mean results, and how many tests failed."""
    steel, chosen = grounds.steel, _nearest(grounds)
    heats, tests = steel.heats[chosen], steel.tests
    counts = {
        name: np.bincount(steel.places, rows, len(steel.heats)).astype(int)[chosen]
        for name, rows in (("tests", tests.judged), ("failed", tests.failed))
        if steel.limits
    }
    rows = heats.select(heat="name", day=pl.col("time").dt.date())
    varied = sorted(grounds.proposal.values["parameter"], key=grounds.position)
    results = [each for each in steel.history.properties if each.name in grounds.concerned]
    for name, values in (
        *zip(varied, steel.made(varied).T, strict=True),
        *((each.name, steel.heat_means(steel.history.values(each))) for each in results),
    ):
        column = pl.Series(unused_name(name, [*rows.columns, *counts]), values[chosen])
        rows = rows.with_columns(column.fill_nan(None))
    return rows.with_columns(pl.Series(name, own) for name, own in counts.items())


def _nearest(grounds: Grounds) -> Integers:
    """Where the search was for one piece of steel, the other inputs count too."""
    steel, proposal = grounds.steel, grounds.proposal
    is_other = steel.heats["heat"].ne_missing(proposal.heat or "").to_numpy()
    usable = np.flatnonzero(grounds.is_tested & is_other & np.isfinite(grounds.apart))
    near = usable[np.argsort(grounds.apart[usable], kind="stable")][:_CANDIDATES]
    if not (proposal.single_start and len(near)):
        return near[:NEAR_HEATS]
    inputs = grounds.adviser.forecaster.model.inputs
    aims = dict(proposal.values["parameter", "value"].rows())
    x = model_inputs(inputs, pl.DataFrame([proposal.inputs | aims]), 1)[0]
    first = np.unique(steel.places, return_index=True)[1][near]
    others = model_inputs(inputs, steel.history.inputs[first], len(first))
    others = np.where(np.isnan(others), [each.fill for each in inputs], others)
    apart = distances(grounds.adviser.model.predictor, x, others)
    return near[np.argsort(apart, kind="stable")][:NEAR_HEATS]
