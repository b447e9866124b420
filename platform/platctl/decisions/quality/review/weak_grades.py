"""The grades that lie near a limit, or fail more often than their scatter suggests."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from platctl.datasets.request import NO_CONDITION
from platctl.decisions.quality.capability.judging import GOOD_PPK, LEAST_PPK, Row
from platctl.decisions.quality.capability.steels import Steel
from platctl.decisions.quality.capability.table import Capability
from platctl.decisions.quality.history.plant_history import PlantHistory
from platctl.decisions.quality.review.finding import (
    CapabilityRow,
    ReviewFinding,
    amount,
    difference,
)
from platctl.errors import listing
from platctl.mentions import call
from platctl.numerics.arrays import Mask
from platctl.plant.text import counted

_FAILS = (
    pl.when(pl.col("misfit") == "fewer_fail")
    .then("failed_share")
    .otherwise(pl.max_horizontal("failed_share", "expected_share"))
)
_IS_WEAK = (
    pl.col("verdict").is_in(["not_capable", "marginal"])
    | ((pl.col("ppk") < LEAST_PPK) & (pl.col("failed") > 0))
    | (pl.col("misfit") == "more_fail")
)
_STRAYS = "Look at what the failed {}s have in common, since moving the mean may not stop them."


def weak_grades(history: PlantHistory, found: Capability) -> Iterator[ReviewFinding]:
    """One finding for each grade, about the limit that costs it most."""
    tested, times = history.samples.n_unique("heat_group"), history.samples["time"]
    since = "" if times.has_nulls() else f" since {times.dt.date().min()!s}"
    rows = found.rows.with_row_index("at").with_columns(stake=_FAILS * pl.col("heats") / tested)
    weak = rows.filter(_IS_WEAK).sort("stake", descending=True, maintain_order=True)
    several = rows.filter(kind="property")["condition"].n_unique() > 1
    weak = weak.with_columns(condition=pl.when(several).then("condition"))
    for own in weak.partition_by("grade"):
        row, *others = own.to_dicts()
        steel = replace(found.steels[row["at"]], condition=row["condition"])
        side, other = sorted(("minimum", "maximum"), key=lambda end: _room(row, end))
        is_opposite = 2 * _beyond(steel, other).sum() > row["failed"]
        has_strays = is_opposite or row["misfit"] == "more_fail"
        details = [
            _failed(steel, row, other if is_opposite else side) if has_strays else None,
            f"Its mean of {amount(row['mean'], row['unit'], 4)} lies"
            f" {abs(_room(row, side)) / row['sd']:.1f} standard deviations"
            f" {'inside' if _room(row, side) >= 0 else 'beyond'} the {side} of {row[side]:g}, so"
            f" Ppk is {row['ppk']:.2f} ({row['ppk_low']:.2f} to {row['ppk_high']:.2f}), where"
            f" {GOOD_PPK:g} counts as capable.",
            row["note"],
            f"The grade is also weak on {listing(map(_brief, others), 4)}." * bool(others),
        ]
        state = f"lies {'too ' * (row['ppk'] < LEAST_PPK)}near its {side}"
        state = state if _room(row, side) >= 0 else f"lies beyond its {side} on average"
        state = "fails more often than its scatter suggests" if has_strays else state
        state = f"fails at its {other}, though it lies nearer its {side}" if is_opposite else state
        count = f": {row['failed']:,}" if row["failed"] else ", though none"
        is_hemmed_in = any(each["kind"] == "property" for each in others)
        yield ReviewFinding(
            "capability",
            f"{steel.name} {state}{count} of {counted(row['samples'], steel.noun)}{since} failed.",
            [text for text in details if text],
            _STRAYS.format(steel.noun) if has_strays else _remedy(row, side, is_hemmed_in),
            float(min(own["stake"].sum(), 1)),
            CapabilityRow(found, row["at"]),
            row["property"],
            row["grade"],
            [each["property"] for each in others],
            heats=row["heats"],
            condition=found.steels[row["at"]].condition or NO_CONDITION,
        )


def _room(row: Row, side: str) -> float:
    if row[side] is None:
        return float("inf")
    return float(row["mean"] - row[side] if side == "minimum" else row[side] - row["mean"])


def _beyond(steel: Steel, side: str) -> Mask:
    is_low = np.fmin(steel.values, steel.below) <= steel.limit.low
    return np.asarray(steel.failed & (is_low == (side == "minimum")))


def _failed(steel: Steel, row: Row, side: str) -> str:
    """Those beyond one limit, the farthest first."""
    values = np.fmax.reduce([steel.values, steel.above, steel.below])
    at = sorted(np.flatnonzero(_beyond(steel, side)), key=lambda i: -abs(values[i] - row[side]))
    signs = np.where(np.isnan(steel.values), "<" if side == "minimum" else ">", "")
    named = (f"{steel.names[int(i)]} ({signs[i]}{values[i]:.6g})" for i in at)
    lie = f"{'Below' if side == 'minimum' else 'Above'} the {side} of {row[side]:g} lie"
    return f"{lie}{'s' * (len(at) == 1)} {listing(named, 5)}."


def _remedy(row: Row, side: str, is_hemmed_in: bool) -> str:
    name, unit = row["property"], row["unit"]
    if row["misfit"] in ("fewer_fail", "cut_off"):
        return "Check that all failed results are in the data, before you act on this Ppk."
    target = LEAST_PPK if row["ppk"] < 0.9 * LEAST_PPK else GOOD_PPK
    wanted, span = 3 * target * row["sd"], _room(row, "minimum") + _room(row, "maximum")
    scatter = call("variance", property=name, grade=row["grade"])
    if span < 2 * wanted:
        best = np.floor(100 * span / (6 * row["sd"])) / 100
        narrow = f"Even midway between the limits, Ppk would be {best:.2f}. So narrow the scatter"
        return narrow + (
            f": {scatter} shows where it arises." if row["kind"] == "property" else "."
        )
    move = (
        f"A mean {difference(wanted - _room(row, side), unit)}"
        f" {'higher' if side == 'minimum' else 'lower'} would give a Ppk of {target:g}."
    )
    if row["kind"] != "property":
        return f"{move} Agree a new aim with the melt shop, and check its effect on the properties."
    if is_hemmed_in:
        return f"{move} That may cost the grade's other limits, so look at {scatter} first."
    return f"{move} Check its other limits before moving the aim, or see {scatter}."


def _brief(row: Row) -> str:
    failed = row["failed"] and f"{row['failed']:,} failed"
    facts = row["condition"], row["band"], f"Ppk {row['ppk']:.2f}", failed
    return f"{row['property']} ({', '.join(filter(None, facts))})"
