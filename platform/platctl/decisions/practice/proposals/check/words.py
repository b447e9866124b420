"""A check in sentences: whether the plant followed, what it saved, and how much passed."""

import math
from collections.abc import Sequence
from datetime import date
from typing import Any

import numpy as np
import polars as pl
from scipy.special import bdtrc

from platctl.analysis.practice.savings.following import Following
from platctl.analysis.practice.savings.levels import Level
from platctl.decisions.practice.proposals.check.aims import AimsKept
from platctl.decisions.practice.proposals.check.figures import Figure
from platctl.decisions.practice.proposals.money import money
from platctl.decisions.quality.history.limits import verdicts_of
from platctl.decisions.quality.history.plant_history import PlantHistory
from platctl.decisions.quality.review.finding import joined
from platctl.plant.specs import percent
from platctl.plant.text import interval_decimals, significant

_BY_CHANCE = 0.01
_OPENINGS = {
    Following.FOLLOWED: "The plant followed it in the {}.",
    Following.PARTLY: "The plant followed it only in part in the {}.",
    Following.OVERSHOT: "The plant went beyond it in the {}.",
    Following.NOT_FOLLOWED: "The plant has not followed it in the {}.",
    Following.UNCLEAR: "The {} cannot yet tell whether the plant follows it.",
}
_MISSES = {
    Following.PARTLY: "has come only to",
    Following.OVERSHOT: "has gone on to",
    Following.NOT_FOLLOWED: "is still at",
}
_LABELS = {
    "followed": "Way to the new aims",
    "followed_lately": "The same, in the newest heats",
    "saving": "Saving a tonne",
    "yearly_saving": "Saving a year",
    "pass_rate": "Tests that meet every limit",
    "parameter": "{}",
    "other_parameter": "{}, not proposed",
    "property_pass_rate": "Tests that pass {}",
    "property": "Mean {}",
}
_READABLE = pl.Schema(
    dict.fromkeys(("figure", "before", "promised", "came", "90% interval"), str)
    | {"heats": int, "verdict": str}
)


def findings(figures: Sequence[Figure], kept: AimsKept, last: date | None) -> list[str]:
    since, history = kept.practice.adoption.since, kept.steel.history
    days = f"from {since} to {last}" if last else f"since {since}"
    if not (count := int(kept.sides.later.sum())):
        return [f"The store holds no heat of this steel {days}, so there is nothing to judge yet."]
    by_kind = {each.kind: each for each in figures}
    sentences = [_following(kept, f"{history.counted(count)} {days}")]
    if kept.saving and kept.saving.came.heats:
        yearly = None if kept.lately else by_kind.get("yearly_saving")  # it would not last
        sentences.append(_saving(kept.saving, yearly))
    if rate := by_kind.get("pass_rate"):
        sentences.append(_passes(rate, history.counted(rate.came.heats)))
    return sentences + _other_steel(kept.steel.others, since, last)


def _other_steel(others: PlantHistory, since: date, last: date | None) -> list[str]:
    """A melt shop may take a new aim beyond the one size that it was worked out for."""
    failed = np.zeros(len(others), dtype=bool)
    for measure in others.properties if len(others) else ():
        failed |= verdicts_of(others, measure).failed
    tests = others.samples.with_columns(failed=failed).filter("tested")
    heats = tests.group_by("heat_group").agg(pl.min("time").dt.date(), pl.col("failed").any())
    later, earlier = (
        heats.filter(days)["failed"]
        for days in (pl.col("time").is_between(since, last or date.max), pl.col("time") < since)
    )
    now, before = int(later.sum()), int(earlier.sum())
    usual = (before + 1) / (len(earlier) + 2)
    if now and bdtrc(now - 1, len(later), usual) < _BY_CHANCE:
        return [
            "The grade's other sizes, bands or conditions, which the proposal did not cover, fail"
            f" more often than they did: {now} of {others.counted(len(later))}, against {before} of"
            f" {len(earlier):,}. Check that they kept their old aims."
        ]
    return []


def _following(kept: AimsKept, heats: str) -> str:
    sentences = [_OPENINGS[Following(str(kept.followed.verdict))].format(heats)]
    missed = [
        f"{each.name} {_MISSES[Following(each.verdict)]} {significant(each.came.value)}, where the"
        f" aim is {each.promised:g}"
        for each in kept.parameters
        if each.verdict in _MISSES
    ]
    sentences += [f"{text}." for text in missed]
    if kept.lately:
        newest = kept.steel.history.counted(kept.lately.came.heats)
        is_kept = kept.lately.verdict == Following.FOLLOWED
        now = "do follow it" if is_kept else "are back at the old practice"
        sentences.append(f"The newest {newest} {now}.")
    return " ".join(sentences)


def _saving(saving: Figure, yearly: Figure | None) -> str:
    promise = f", against {money(saving.promised)} promised" if saving.promised is not None else ""
    came = saving.came
    text = f"{money(came.value)} a tonne{_span(came)}{promise}."
    if came.low <= 0 <= came.high:
        return f"No clear saving shows: the estimate is {text}"
    if came.value < 0 <= (saving.promised or 0):
        return f"It costs money: the saving is {text}"
    if yearly and not math.isnan(came.low):
        text += f" At the stated tonnage that makes {money(yearly.came.value)} a year."
    return f"The saving is {text}"


def _span(came: Level) -> str:
    if math.isnan(came.low):
        return ", from too few heats for an interval"
    return f" (90% interval {money(came.low)} to {money(came.high)})"


def _passes(rate: Figure, heats: str) -> str:
    came = rate.came
    if not came.heats:
        return "The lab has no result for them yet."
    against = [f"{percent(rate.promised)} promised"] * (rate.promised is not None)
    if rate.before is not None and not math.isnan(rate.before):
        against.append(f"{share(rate.before)} before")
    text = (
        f"In the {heats} with results, {share(came.value)} of the tests passed"
        f" ({share(came.low)} to {share(came.high)})"
        + f", against {joined(against)}"
        * bool(against)
    )
    return text + (". That is clearly fewer than promised." if rate.verdict == "lower" else ".")


def share(value: float) -> str:
    """Only all is 100%."""
    return f"{min(value, 0.99) if value < 1 else 1:.0%}"


def readable(rows: pl.DataFrame) -> pl.DataFrame:
    lines = map(_line, rows.filter(pl.col("heats") > 0).to_dicts())
    return pl.DataFrame(list(lines), _READABLE, orient="row")


def _line(row: dict[str, Any]) -> tuple[Any, ...]:
    kind, low, high = row["figure"], row["low"], row["high"]
    is_money, is_way = kind.endswith("saving"), kind.startswith("followed")

    def text(value: float | None) -> str:
        if value is None:
            return ""
        if is_money or kind.endswith("pass_rate"):
            return money(value) if is_money else share(value)
        if is_way:
            return f"{round(value, 2) + 0.0:.0%}".replace("-", "−")
        has_width = low is not None and low < high
        return f"{value:.{interval_decimals(low, high)}f}" if has_width else significant(value)

    promised = row["promised"]
    label = _LABELS[kind].format(row["name"])
    return (
        label + f" ({row['unit']})" * (row["unit"] not in (None, "", row["name"])),
        "" if is_money or is_way else text(row["before"]),
        percent(promised) if kind.endswith("pass_rate") else text(promised),
        text(row["actual"]),
        "" if low is None else f"{text(low)} to {text(high)}",
        row["heats"],
        (row["verdict"] or "").replace("_", " "),
    )
