"""What a daily check answers, and which heats it takes for recent."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal, get_args

import numpy as np
import polars as pl

from platctl.datasets.matrix import days
from platctl.decisions.heats.heat_list import HeatList
from platctl.decisions.monitoring.drift_check import Drift
from platctl.errors import listing
from platctl.notebook import as_html
from platctl.numerics.grades_and_time.timeline import without_strays
from platctl.plant.text import counted

Verdict = Literal["alarm", "watch", "unchecked", "clear"]  # the worst first
_UNDATED = 100  # tested heats that count as recent where there are no times
_GAP, _FEW = timedelta(60), 0.25  # a pause in the heats, and a share of those of a usual period


@dataclass(frozen=True)
class Remark:
    """A sentence, and one on the next step. It may be about one heat, sample, model or load."""

    verdict: Verdict
    text: str
    remedy: str = ""
    heat: str | None = None
    sample_id: int | None = None
    model_id: int | None = None
    load_id: int | None = None


@dataclass(frozen=True, eq=False)
class Check:
    """The answer of a daily check.

    Attributes:
        findings: The worst first. A verdict is alarm, watch, clear, or unchecked for what could
            not be checked.
        rows: The heats or sources behind them.
        notes: What the check leaves out, and the cautions on its figures.
        period: Which heats are meant, in words, for a check of recent heats.
        drifts: The whole check of each model, for the check of models.
    """

    findings: list[Remark]
    rows: pl.DataFrame = field(default_factory=pl.DataFrame)
    notes: list[str] = field(default_factory=list)
    period: str = ""
    drifts: list[Drift] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.findings.sort(key=lambda finding: get_args(Verdict).index(finding.verdict))

    @property
    def verdict(self) -> Verdict:
        return self.findings[0].verdict

    def _repr_html_(self) -> str:
        told = [f"{finding.text} {finding.remedy}" for finding in self.findings]
        return as_html(self.rows, [self.period, *told, *self.notes])


def recent(listed: HeatList, span: int) -> tuple[pl.DataFrame, str]:
    """The recent rows, and a sentence on which those are.

    They begin `span` days before the newest heat that has a result, and not before today. So an
    old store has some, and a slow lab hides no heat that still awaits it.
    """
    rows, noun = listed.rows, listed.noun
    order, is_tested = pl.coalesce("heat_id", "sample_id"), pl.col("tests") > 0
    if rows.is_empty():
        return rows, ""
    rows = rows.with_columns(latest=pl.max_horizontal("time", "tested_at"))
    has_results = rows["tests"].sum() > 0
    anchors = rows.filter(is_tested) if has_results else rows
    if anchors["latest"].count() <= len(anchors) / 2:
        first = anchors.select(order.top_k(_UNDATED).min()).item()
        rows = rows.filter(order >= first)
        few = "Few" if anchors["latest"].count() else "No"
        return rows, (
            f"{few} {noun}s have a time, so recent means the last {counted(len(rows), noun)} in the"
            " order of loading. A column of dates would make it a period."
        )
    newest, anchor = _anchors(anchors["latest"], timedelta(span))
    start = anchor - timedelta(span)
    is_recent = pl.col("latest") >= start.replace(hour=0, minute=0, second=0, microsecond=0)
    # One without a time counts if it was first loaded after most of those.
    is_late = order > order.filter(is_recent).median()
    kept = rows.filter(is_recent | is_late & pl.col("latest").is_null())
    # So do a few with a time long past, which may be a mistyped year. Many are an archive.
    strays = rows.filter(is_late & (pl.col("latest") < start - _GAP))
    strays = strays.clear() if len(strays) > _FEW * len(kept) else strays
    last = f"the newest {noun}" + " that has a lab result" * has_results
    if anchor != newest:
        last = f"{anchor:%Y-%m-%d}, since the few {noun}s that follow a long pause may be misdated"
    period = (
        f"Recent means the {counted(len(kept), noun)} from {start:%Y-%m-%d} to"
        f" {kept['latest'].drop_nulls().sort()[-1]:%Y-%m-%d},"
        f" starting {counted(span, 'day')} before {last}."
    )
    if len(strays):
        period += f" It includes {listing(strays['name'])}, dated far earlier but loaded lately."
    return pl.concat([kept, strays]), period


def plausible(times: pl.Series) -> pl.Series:
    """Which times are known, and are not among a few that lie far past all others."""
    kept = without_strays(days(times), np.arange(len(times))) if times.count() else days(times)
    return pl.Series(~np.isnan(kept))


def _anchors(times: pl.Series, span: timedelta) -> tuple[datetime, datetime]:
    """The newest time, and that from which the period is counted back.

    A whole day's file may have the wrong year, and must not hide the heats before it.
    """
    times = times.filter(plausible(times)).sort()
    newest: datetime = times[-1]
    if len(pauses := (times.diff() > _GAP).arg_true()):
        before, later = times[: pauses[-1]], times[pauses[-1] :]
        if len(later) < _FEW * (before >= before[-1] - max(span, _GAP / 2)).sum():
            return newest, before[-1]
    return newest, newest
