"""A property's shift in plain sentences."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from platctl.decisions.quality.history.plant_history import PlantHistory
from platctl.errors import listing
from platctl.plant.text import difference_unit, number

_VERDICTS = {
    "clear": "is more than chance",
    "possible": "may be chance",
    "chance": "is within chance",
    None: "rests on too few heats to judge",
}
_LABELS = {
    "grade": "grade mix",
    "unexplained": "unexplained",
    "unmodelled": "heats without a model",
}
_MOST_NAMED = 3


@dataclass(frozen=True)
class PropertyShift:
    """One property's shift, as a front end shows it.

    Attributes:
        rows: Its rows of the answer.
        steps: The same by `kind` and `step`, with their `contribution`: the grade mix, the process
            steps by size, and then the rest. A step that rounds to nothing is left out.
        sentences: What moved and why, the most important first.
        periods: A sentence on which heats were compared.
    """

    name: str
    unit: str | None
    rows: pl.DataFrame
    steps: pl.DataFrame
    decimals: int
    sentences: list[str]
    periods: str

    def signed(self, value: float) -> str:
        """All to the same decimal, so that they can be seen to add up."""
        return _signed(value, self.decimals)

    def plain(self, value: float) -> str:
        return self.signed(value).removeprefix("+")

    def label(self, row: Mapping[str, Any]) -> str:
        """Of one of the `rows` or `steps`."""
        if row["kind"] == "grade" and row["grade"]:
            return "dimension mix"
        if row["kind"] == "unmodelled" and "unexplained" not in self.rows["kind"]:
            return "at the same mix"
        return str(_LABELS.get(row["kind"]) or row.get("parameter") or row["step"])

    @staticmethod
    def means(row: Mapping[str, Any]) -> tuple[str, str]:
        """A parameter in the period and before it, with the digits that tell the two apart."""
        now, before = row["value"], row["typical_value"]
        if now is None or before is None:
            return row["text_value"] or "–", row["typical_text_value"] or "–"
        apart = abs(now - before) / (max(abs(now), abs(before)) or 1)
        digits = 4 if apart < 0.02 else 3
        return number(now, digits), number(before, digits)


def property_shift(rows: pl.DataFrame, history: PlantHistory) -> PropertyShift:
    first = rows.row(0, named=True)
    sizes = *rows["contribution"], first["shift"], first["same_mix_low"], first["same_mix_high"]
    largest = max(abs(size or 0) for size in sizes)
    decimals = min(max(math.ceil(1.5 - math.log10(largest)), 0), 6) if largest > 1e-9 else 0
    order = pl.col("kind").replace_strict({"grade": 0, "parameter": 1, "unmodelled": 2}, default=3)
    verdict = pl.when(pl.col("kind") != "parameter").then("verdict")
    steps = rows.select("kind", "step", "grade", verdict, contribution="step_contribution")
    steps = steps.unique(["kind", "step"])
    is_seen = (pl.col("contribution").round(decimals) != 0) | (pl.col("kind") != "parameter")
    steps = steps.filter(is_seen).sort(order, -pl.col("contribution").abs(), "step")
    before, now = (
        f"{first[key]:.{decimals}f}".replace("-", "−") for key in ("typical", "measured")
    )
    periods = (
        f"The mean is {_with_unit(now, first['unit'])} in {history.counted(first['heats'])} from"
        f" {first['first_day']} to {first['last_day']}. It was {before} in the"
        f" {history.counted(first['earlier_heats'])} before, from {first['earlier_first_day']} to"
        f" {first['earlier_last_day']}."
    )
    sentences = [*_how_far(rows, decimals), *_why(rows, decimals)]
    return PropertyShift(
        first["property"], first["unit"], rows, steps, decimals, sentences, periods
    )


def lead_note(leads: pl.DataFrame) -> str:
    moves = listing(f"{row['parameter']} ({_move(row)})" for row in leads.iter_rows(named=True))
    return f"These moved too, though no model takes them. They are leads, not causes: {moves}."


def _how_far(rows: pl.DataFrame, decimals: int) -> list[str]:
    first = rows.row(0, named=True)

    def moved(key: str) -> str:
        ends = first[f"{key}_low"], first[f"{key}_high"]
        size = _sized(first[key], *ends, first["unit"], decimals)
        return f"moved by {size}, which {_VERDICTS[first[f'{key}_verdict']]}."

    found = [f"{first['property']} {moved('shift')}"]
    if "grade" in rows["kind"] and len(rows) > 1:
        found.append(f"At the same {_mix(first)} it {moved('same_mix')}")
    return found


def _why(rows: pl.DataFrame, decimals: int) -> list[str]:
    def size(row: Mapping[str, Any]) -> str:
        return _sized(row["contribution"], row["low"], row["high"], row["unit"], decimals)

    found, clear = [], rows.filter(pl.col("kind").is_in(["grade", "parameter"]), verdict="clear")
    for row in clear.head(_MOST_NAMED).iter_rows(named=True):
        cause = f"Another {_mix(row)}"
        if row["kind"] == "parameter":
            cause = f"{row['parameter']} ({_move(row)})"
        found.append(f"{cause} accounts for {size(row)}, which is more than chance.")
    top = rows.row(0, named=True)
    if top["kind"] == "grade" and top["verdict"] != "clear" and len(rows) > 1:
        found.append(
            f"The {_mix(top)} accounts for {size(top)}, which {_VERDICTS[top['verdict']]}."
        )
    if rows.filter(kind="parameter")["verdict"].count() and "parameter" not in clear["kind"]:
        found.append("No parameter stands out from its usual ups and downs.")
    if "parameter" in rows["kind"]:
        row = rows.row(by_predicate=pl.col("kind") == "unexplained", named=True)
        rest = f"The unexplained part, {size(row)}, {_VERDICTS[row['verdict']]}"
        rest += ": something has changed that the model does not know" * (row["verdict"] == "clear")
        found.insert(0 if row["rank"] == 1 else len(found), f"{rest}.")
    return found


def _mix(row: Mapping[str, Any]) -> str:
    return "mix of dimensions" if row["grade"] else "mix of grades"


def _move(row: Mapping[str, Any]) -> str:
    now, before = PropertyShift.means(row)
    moved = f"{_with_unit(now, row['parameter_unit'])} against {before}"
    if row["sd"] is not None:
        wider, apart = row["sd"] - row["typical_sd"], row["value"] - row["typical_value"]
        if abs(wider) > abs(apart):
            moved += f"; scatter {number(row['sd'], 2)} against {number(row['typical_sd'], 2)}"
    return moved


def _sized(size: float, low: float | None, high: float, unit: str | None, decimals: int) -> str:
    ends = "" if low is None else f" ({_signed(low, decimals)} to {_signed(high, decimals)})"
    return _with_unit(_signed(size, decimals), difference_unit(unit)) + ends


def _signed(value: float, decimals: int) -> str:
    return f"{value:+z.{decimals}f}".replace("-", "−")


def _with_unit(text: str, unit: str | None) -> str:
    return f"{text} {unit}" if unit else text
