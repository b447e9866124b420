"""What a control chart shows, in sentences."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from platctl.analysis.quality.control.signals import Tally, run_starts
from platctl.analysis.quality.steps import LEAST_HEATS, LONGEST_CAMPAIGN
from platctl.decisions.quality.charting.heats import ChartedHeats
from platctl.decisions.quality.history.plant_history import Measure
from platctl.errors import listing
from platctl.mentions import call
from platctl.numerics.arrays import Mask
from platctl.plant.text import counted, difference_unit, interval_decimals, number, significant

Row = dict[str, Any]
_CAUSES = {
    "inputs": "The model's errors stayed ({}), so the inputs changed.",
    "unrecorded": "The model's errors moved by {}, so something unrecorded changed. Look at the"
    " test, its machine, and whatever is not logged.",
    "both": "The model's errors moved by {}, so the inputs changed, and something unrecorded too.",
    "extrapolation": "The model's errors moved by {}, but the inputs have left what it learned"
    " from, so that may be the model's fault. Train it anew.",
    "unclear": "The model's errors cannot yet tell whether the inputs explain it.",
}
_FEW_CAMPAIGNS = 3 * LONGEST_CAMPAIGN  # heats
_FAR = 2.0  # times the distance to the limit
_LONG_TAILS = 0.005  # the share of far heats in a reference for which they are nothing new
_MANY_BY_CHANCE = 0.01  # of the heats, where readers know three sigma to give 0.27%
_NEWEST, _OF_THEM = 5, 4  # so many of the newest heats must lie on the EWMA's side
_UNDATED = (
    "No heat has a time, so they are in the order of their numbers. Unless they were cast in that"
    " order, none of this holds."
)


@dataclass(frozen=True)
class Tallies:
    values: Tally
    ewma: Tally
    errors: Tally


def findings(
    heats: ChartedHeats,
    everything: pl.DataFrame,
    shown: Mask,
    steps: pl.DataFrame,
    tallies: Tallies,
) -> tuple[list[str], bool]:
    """The sentences, and whether all is steady."""
    name, rows = heats.measure.name, everything.filter(shown)
    if heats.is_constant:
        value = f"{rows['bound'][0] or ''}{heats.values[0]:g}{_unit(heats.measure)}"
        return [f"{name} is {value} in every heat, so there is nothing to judge."], True
    if not tallies.values.heats:
        return [
            f"{name} is not judged: too few earlier heats of its kind can give it limits."
        ], True
    counts, lately = _counts(heats, rows, tallies), _lately(rows, name)
    if lately and tallies.ewma.count == 1:
        counts.pop()
    grave = [
        *(_step(row, heats) for row in steps.reverse().iter_rows(named=True)),
        *lately,
        *(text for tally, text in counts if tally.is_beyond_chance),
    ]
    grave = grave or _far_heats(everything, shown, heats.measure)
    quiet = "No step was found, and there are" if len(everything) >= LEAST_HEATS else "There are"
    return [
        *(grave or [f"{quiet} no more signals in {name} than chance would give."]),
        *(text for tally, text in counts if not tally.is_beyond_chance),
        *[_UNDATED] * (not rows["time"].count()),
    ], not grave


def _counts(heats: ChartedHeats, rows: pl.DataFrame, tallies: Tallies) -> list[tuple[Tally, str]]:
    count, values, errors, ewma = heats.tests.counted, tallies.values, tallies.errors, tallies.ewma
    outside = f"{values.count:,}" if values.count else "None"
    outside += f" of {count(values.heats)} lie{'s' * (values.count < 2)} outside the control limits"
    times = {1: "once", 2: "twice"}.get(ewma.count, counted(ewma.count, "time"))
    others = [
        (errors, f"The model's error lies outside its limits for {count(errors.count)}"),
        (ewma, f"The EWMA was outside its limits {times}"),
    ]
    return [
        (values, _against_chance(outside, values) + _causes(rows)),
        *((tally, _against_chance(fact, tally)) for tally, fact in others if tally.count),
    ]


def _far_heats(everything: pl.DataFrame, shown: Mask, measure: Measure) -> list[str]:
    """One heat may be too far out for chance, though the signals are not too many."""
    distance = (pl.col("value") - pl.col("centre")).abs() / (pl.col("high") - pl.col("centre"))
    far = everything.with_columns(distance=distance, shown=shown).filter(
        "signal", (pl.col("distance") > _FAR) | pl.col("overshoot")
    )
    is_usual = far["reference"].sum() > max(1, _LONG_TAILS * len(everything.filter("reference")))
    if is_usual or not len(far := far.filter("shown").sort("distance", descending=True)):
        return []
    named = (
        f"{heat} ({significant(value)}{_unit(measure)})"
        for heat, value in far["heat", "value"].rows()
    )
    return [f"{measure.name} lies far outside its limits in {listing(named, 3)}."]


def place_of(row: Row, prefix: str = "") -> str:
    """A heat's day, or its name where it has none."""
    time = row[f"{prefix}time"]
    return f"{time:%Y-%m-%d}" if time else f"heat {row[f'{prefix}heat']}"


def _against_chance(fact: str, tally: Tally) -> str:
    expected = "less than 1" if tally.expected < 0.95 else f"about {tally.expected:,.0f}"
    if tally.is_beyond_chance:
        return f"{fact}. That is more than chance, which would give {expected}."
    if tally.count > 2 * tally.expected + 1:
        return f"{fact}. Chance alone would give {expected}, and sometimes that many."
    if tally.expected > max(_MANY_BY_CHANCE * tally.heats, 2):
        return f"{fact}. A reference with such long tails or so few heats gives {expected} anyway."
    return f"{fact}. Chance alone would give {expected}."


def _causes(rows: pl.DataFrame) -> str:
    causes = rows.filter("signal")["cause"].drop_nulls()
    inputs = int((causes == "inputs").sum())
    if causes.is_empty():
        return ""
    if len(causes) == rows["signal"].sum() == 1:
        return " Its inputs explain it." if inputs else " Its inputs alone do not explain it."
    return f" The inputs alone explain {inputs or 'none'} of them."


def _lately(rows: pl.DataFrame, name: str) -> list[str]:
    smoothed = rows.drop_nulls("ewma")
    if smoothed.is_empty() or not (last := smoothed.row(-1, named=True))["ewma_signal"]:
        return []
    side, newest = np.sign(last["ewma"] - last["centre"]), smoothed.tail(_NEWEST)
    if (side * (newest["value"] - newest["centre"]) > 0).sum() < min(_OF_THEM, len(newest)):
        return []
    start = int(run_starts(smoothed["ewma_signal"].to_numpy())[-1])
    since = place_of(smoothed.row(start, named=True)) if start else "the start of the period"
    return [
        f"{name} runs {'high' if side > 0 else 'low'} in the newest heats: its EWMA has been"
        f" outside the limits since {since}."
    ]


def _step(row: Row, heats: ChartedHeats) -> str:
    name, cause = heats.measure.name, row["cause"]
    unit = f" {difference_unit(heats.measure.unit) or ''}".rstrip()
    is_hidden = row["low"] <= 0 <= row["high"] and row["error_size"] is not None
    prefix, subject = ("error_", f"Against its predictions, {name}") if is_hidden else ("", name)
    size, ends = row[f"{prefix}size"], (row[f"{prefix}low"], row[f"{prefix}high"])
    low, high = sorted(end * np.sign(size) for end in ends)
    amount = f"{'up' if size > 0 else 'down'} by {_rounded(abs(size), low, high)}{unit}"
    if high - low > 0.01 * abs(size):
        amount += f" (90% interval {_rounded(low, low, high)} to {_rounded(high, low, high)})"
    first, last = place_of(row, "earliest_"), place_of(row, "latest_")
    if row["gradual"]:
        text = f"{subject} drifted {amount}, from before {place_of(row)} to after it."
        text += " A gradual change fits better than a step."
    else:
        when = f"on {place_of(row)}, from " if row["time"] else "from "
        text = f"{subject} stepped {amount} {when}{'heat ' * (heats.tests.grouping == 'heat')}"
        text += f"{row['heat']}."
        text += f" The step probably came between {first} and {last}." * (first != last)
    if cause:
        missed = _rounded(row["error_size"], row["error_low"], row["error_high"], "+") + unit
        text += " " + _CAUSES[cause].format(missed)
    if cause in ("inputs", "both") and row["time"]:
        text += f" {call('explain', since=place_of(row))} says which inputs."
    if len(heats.frame) < _FEW_CAMPAIGNS or row["lasted"] < LEAST_HEATS:
        text += " With so few heats, it may be a campaign and not last."
    return text


def _rounded(value: float, low: float, high: float, sign: str = "") -> str:
    if high - low <= 1e-4 * abs(value) or high <= low:
        return "+" * (bool(sign) and value > 0) + number(value)
    decimals = min(interval_decimals(low, high), max(-int(np.floor(np.log10((high - low) / 2))), 0))
    return f"{round(value, decimals) + 0.0:{sign}.{decimals}f}".replace("-", "−")


def _unit(measure: Measure) -> str:
    return f" {measure.unit}" if measure.unit else ""
