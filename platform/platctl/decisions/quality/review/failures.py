"""The period's heats that failed a test, or missed their composition."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
import polars as pl
from scipy.special import bdtrc

from platctl.analysis.quality.screening.stretches import LEAST_PAST
from platctl.decisions.quality.history.limits import verdicts_of
from platctl.decisions.quality.history.measures import limited_composition
from platctl.decisions.quality.history.models import Modelled
from platctl.decisions.quality.history.notes import heat_names
from platctl.decisions.quality.history.plant_history import Measure
from platctl.decisions.quality.review.finding import ReviewFinding, Trace, in_a_hundred, joined
from platctl.decisions.quality.review.period import Period
from platctl.errors import listing
from platctl.mentions import call
from platctl.numerics.arrays import Mask

# Campaigns bunch failures, so so many must also be half again as many as any earlier run had.
_UNLIKELY, _BEYOND_THE_WORST = 1e-4, 1.5
_SHOWN_BEFORE = 200  # tests
_FAILED = pl.Schema(
    {
        "heat": str,
        "time": datetime,
        "grade": str,
        "name": str,
        "qualifier": str,
        "value": float,
    }
    | {"minimum": float, "maximum": float, "unit": str}
)
_BESIDE = pl.Schema(
    {"band": str, "is_result": bool, "place": int, "source_row": int, "is_modelled": bool}
)
_UNPLACED = pl.Schema({"heat": int, "name": str, "is_result": bool})


@dataclass(frozen=True, eq=False)
class Failures:
    """By heat: which were `judged` by a limit on a property, and which `failed` one.

    `rows` has the period's values that lie beyond a limit, newest first. `unplaced` has the
    period's `heat` numbers with the `name` of each limit that an unknown band left unjudged, and
    whether that `is_result`. `unlimited` heats have results, and no limit on any property.
    """

    judged: Mask
    failed: Mask
    rows: pl.DataFrame
    findings: list[ReviewFinding]
    unplaced: pl.DataFrame
    unlimited: Mask


def failures_in(period: Period, models: Sequence[Modelled]) -> Failures:
    history = period.history
    tests, elements = (
        _Judged(period, each, models) for each in (history.properties, limited_composition(history))
    )
    findings = [each.finding() for each in (tests, elements) if len(each.rows)]
    rows = pl.concat([tests.rows, elements.rows]).select(_FAILED.names())
    unplaced = pl.DataFrame(tests.unplaced + elements.unplaced, _UNPLACED, orient="row")
    return Failures(
        tests.judged,
        tests.failed,
        rows.unique(maintain_order=True),
        findings,
        unplaced,
        tests.measured & ~tests.limited,
    )


class _Judged:
    def __init__(
        self, period: Period, measures: Sequence[Measure], models: Sequence[Modelled]
    ) -> None:
        self.period, self.measures, history = period, measures, period.history
        self.values: dict[str, pl.DataFrame] = {}
        self.judged, self.failed = np.zeros((2, len(period.heats)), dtype=bool)
        self.measured, self.limited = np.zeros((2, len(period.heats)), dtype=bool)
        self._judged_rows, self._failed_rows = np.zeros((2, len(history)), dtype=bool)
        self.unplaced: list[tuple[int, str, bool]] = []
        listed = [pl.DataFrame(schema=_FAILED | _BESIDE)]
        for measure in measures:
            found, (above, below) = verdicts_of(history, measure), history.bounds(measure)
            value, limits, failed = history.face_values(measure), found.limits, found.failed
            unplaced = np.unique(period.places[found.unplaced & period.inside]).tolist()
            self.unplaced += [(heat, measure.name, measure.kind == "property") for heat in unplaced]
            self.measured[period.places[~np.isnan(value)]] = True
            self.limited[period.places[limits.limited | limits.unsettled]] = True
            self._judged_rows |= found.judged
            self._failed_rows |= failed
            ends = (np.where(np.isfinite(end), end, np.nan) for end in (limits.low, limits.high))
            columns = dict(zip(("minimum", "maximum", "value"), (*ends, value), strict=True))
            is_modelled = np.zeros(len(history), dtype=bool)
            for each in models:
                is_modelled[each.at] = measure.name in each.adviser.properties
            frame = period.heats[period.places].with_columns(
                *history.samples["grade", "condition", "source_row"], **columns,
                name=heat_names(history.samples), place=period.places, is_modelled=is_modelled,
                marked=failed & period.inside,
                band=np.where(limits.unsettled, "the mildest band that it may be in", limits.band),
                qualifier=np.where(above == value, ">", np.where(below == value, "<", "")),
            )  # fmt: skip
            self.values[measure.name] = frame.fill_nan(None).drop_nulls("value")
            listed.append(_listed(self.values[measure.name].filter("marked"), measure))
        self.judged[period.places[self._judged_rows]] = True
        self.failed[period.places[self._failed_rows]] = True
        self.rows = pl.concat(listed).sort("time", "heat", descending=True, maintain_order=True)

    def finding(self) -> ReviewFinding:
        period, rows, first = self.period, self.rows, self.period.first
        heats, judged = int(self.failed[first:].sum()), int(self.judged[first:].sum())
        counts = rows.group_by("name", maintain_order=True).agg(pl.col("place").n_unique())
        counts = counts.sort("place", descending=True, maintain_order=True)
        causes = listing((f"{count:,} on {name}" for name, count in counts.rows()), 5)
        causes = f" on {counts['name'][0]}" if len(counts) == 1 else f": {causes}"
        lead = rows.filter(name=counts["name"][0]).row(0, named=True)
        past, is_result = self.failed[:first][self.judged[:first]], lead["is_result"]
        named = rows.unique(["heat", "name"], keep="first", maintain_order=True)
        details = [_sentences(named.partition_by("heat"))]
        what = "failed a test" if is_result else "missed the grade's composition"
        if len(past) >= LEAST_PAST:
            details.append(
                f"Before the period, {past.sum() or 'none'} of {period.history.counted(len(past))}"
                + f" {what}"
                + f" ({in_a_hundred(past.mean())})" * bool(past.any())
                + "."
            )
        rose = is_result and _rose(past, heats, judged)
        step = "Check that they were held or regraded, and ask the melt shop why."
        if is_result:
            step = f"Check that they were held or retested{self._why(lead['name'])}."
        if heats == 1:
            step = step.replace("they were", "it was")
        inside = period.inside
        return ReviewFinding(
            "more_failures" if rose else "failures" if is_result else "composition",
            f"{heats:,} of {period.history.counted(judged)} {what}{causes}."
            + " That is far more than usual." * rose,
            details,
            step,
            float(self._failed_rows[inside].sum() / self._judged_rows[inside].sum()),
            self._trace(lead),
            lead["name"],
            others=counts["name"][1:].to_list(),
            heats=heats,
            days=period.days_of(first + np.flatnonzero(self.failed[first:])),
        )

    def _why(self, name: str) -> str:
        """Of a failure that a model can explain, on the leading property if there is one."""
        known = self.rows.filter("is_modelled").sort(pl.col("name") != name, maintain_order=True)
        if known.is_empty():
            return ""
        heat, row = known["heat", "source_row"].row(0)
        key = "heat" if heat in self.period.history.samples["heat"] else "sample"
        asked = {"row": row} if heat == f"row {row}" else {key: heat}
        return f", and see why with {call('explain', **asked)}"

    def _trace(self, lead: dict[str, str]) -> Trace:
        """The tests of the grade and condition that failed most on the leading name."""
        values, steel = self.values[lead["name"]], ["grade", "condition"]
        worst = values.filter("marked").group_by(steel, maintain_order=True).len()
        worst = worst.sort("len", descending=True, maintain_order=True).head(1)
        own = values.join(worst, steel, "semi", nulls_equal=True).sort("time", maintain_order=True)
        shown = int((own["time"].dt.date() >= self.period.since).sum()) + _SHOWN_BEFORE
        label = f"{lead['name']} of {worst['grade'][0]}"
        return Trace(label, lead["unit"], own.tail(shown), self.period.since)


def _listed(failed: pl.DataFrame, measure: Measure) -> pl.DataFrame:
    rows = failed.rename({"name": "heat"}).with_columns(
        name=pl.lit(measure.name),
        unit=pl.lit(measure.unit),
        qualifier=pl.col("qualifier").replace("", None),
        is_result=measure.kind == "property",
    )
    columns = pl.Schema(_FAILED | _BESIDE)
    return rows.select(columns.names()).cast(columns)


def _sentences(heats: list[pl.DataFrame]) -> str:
    texts = (f"{own['heat'][0]} has {joined([*map(_text, own.to_dicts())])}" for own in heats)
    return f"{listing(texts, 3)}.".replace("row ", "Row ", heats[0]["heat"][0].startswith("row "))


def _text(row: dict[str, Any]) -> str:
    end = "minimum" if row["minimum"] is not None and row["value"] <= row["minimum"] else "maximum"
    value = f"{row['qualifier'] or ''}{row['value']:.6g}"
    band = f" for {row['band']}" * bool(row["band"])
    return f"{row['name']} {value} ({end} {row[end]:g}{band})"


def _rose(past: Mask, failed: int, judged: int) -> bool:
    if len(past) < max(LEAST_PAST, 2 * judged):
        return False
    worst = np.convolve(past, np.ones(judged), "valid").max()
    chance = bdtrc(failed - 1, judged, (past.sum() + 1) / (len(past) + 1))
    return bool(chance < _UNLIKELY and failed > _BEYOND_THE_WORST * worst)
