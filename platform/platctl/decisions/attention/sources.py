"""Whether a source has gone quiet, by its own rhythm of loads and of heats."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import polars as pl

from platctl.datasets.matrix import days
from platctl.decisions.attention.check import Check, Remark, Verdict, plausible
from platctl.decisions.heats.heat_list import heat_list
from platctl.errors import listing
from platctl.numerics.arrays import Floats
from platctl.plant.text import counted
from platctl.store.connection import Connection
from platctl.store.loads.history import loads_overview, past_loads, standing
from platctl.store.plant.heat_lists import heats_of_sources

_LEAST_DAYS = 3  # on which a source has brought news, for it to have a rhythm
_ONE_OCCASION, _LEAST_SILENCE = 10 / 1440, 0.5  # in days, as are all spans here
_HABIT_DAYS, _HABIT_GAPS = 60, 10
_TIMES_USUAL, _TIMES_LONGEST = 2.5, 1.5
# A later step, and above all the lab, is always some way behind the melt shop.
_LEAST_LAG, _LEAST_HEATS_DUE = 30, 10
_SOURCES = pl.Schema(
    {"source": str, "verdict": str, "load_id": int, "last_news": datetime, "usual_days": float}
    | {"newest_heat": datetime, "heats_behind": int}
)


@dataclass(frozen=True)
class _Source:
    name: str
    origins: list[str]
    news: pl.DataFrame  # the id and created_at of its loads that brought something new
    is_database: bool

    @property
    def has_rhythm(self) -> bool:
        return self.news["created_at"].dt.date().n_unique() >= _LEAST_DAYS


def quiet_sources(connection: Connection, now: datetime) -> Check:
    sources, findings, rows = _sources(connection), [], []
    listed = heat_list(connection).rows
    dated = listed.filter(plausible(listed["time"])).drop_nulls("heat_id").select("heat_id", "time")
    held = heats_of_sources(connection).join(dated, "heat_id") if len(dated) else None
    for source in sources:
        load_id, last = source.news.row(-1)
        verdict: Verdict = "clear" if source.has_rhythm else "unchecked"
        usual, newest, behind = None, None, None
        remedy = "Check that its load still runs, and that the source still gets data."
        if source.has_rhythm:
            usual, allowed = _rhythm(days(source.news["created_at"]))
            if (silence := (now - last).total_seconds() / 86_400) > allowed:
                verdict, text = "alarm", f"{source.name} has brought nothing new for"
                text += f" {_span(silence)}. Its usual pause is {_span(usual)}."
                findings.append(Remark(verdict, text, remedy, load_id=load_id))
        own = held.filter(pl.col("origin").is_in(source.origins)) if held is not None else None
        if own is not None and len(own):
            times = own.unique("heat_id")["time"].sort()
            newest, behind = times[-1], int((dated["time"] > times[-1]).sum())
            is_followed = source.has_rhythm or source.is_database
            if is_followed and verdict != "alarm" and _lags(days(times), days(dated["time"])):
                verdict, text = "watch", f"{source.name} has nothing for the"
                text += f" {counted(behind, 'heat')} after {newest:%Y-%m-%d}."
                findings.append(Remark(verdict, text, remedy, load_id=load_id))
        rows.append((source.name, verdict, load_id, last, usual, newest, behind))
    table = pl.DataFrame(rows, _SOURCES, orient="row")
    if on_time := table.filter(verdict="clear")["source"].to_list():
        findings.append(Remark("clear", f"News has come on time from {listing(on_time)}."))
    unjudged = [s for s, row in zip(sources, rows, strict=True) if row[1] == "unchecked"]
    # Beside sources that are followed, a file that came once is no gap in the check.
    if names := [s.name for s in unjudged if s.is_database or not findings]:
        text = f"There is no rhythm yet by which to judge {listing(names, 4)}."
        remedy = f"That needs loads with something new on {_LEAST_DAYS} different days."
        findings.append(Remark("unchecked", text, remedy))
    nothing = Remark("unchecked", "No load stands.", "Load data under `platctl.list_loads()`.")
    return Check(findings or [nothing], table)


def _sources(connection: Connection) -> list[_Source]:
    """Files whose names differ only in their digits, such as a daily export's, are one source,
    unless each has a rhythm of its own."""
    past = {each.id: each for each in standing(past_loads(connection))}
    news = loads_overview(connection).filter(pl.col("values_new") > 0)
    by_origin = defaultdict(list)
    for key in filter(past.__contains__, news["id"]):
        by_origin[past[key].origin or past[key].source].append(key)

    def source(origins: list[str]) -> _Source:
        own = news.filter(pl.col("id").is_in([key for each in origins for key in by_origin[each]]))
        newest = past[own["id"][-1]]
        is_database = "database" in newest.options.get("source", {})
        return _Source(newest.source, origins, own.select("id", "created_at"), is_database)

    groups = defaultdict(list)
    for origin, keys in by_origin.items():
        stands_alone = origin.startswith("mapping:") or source([origin]).has_rhythm
        groups[origin if stands_alone else re.sub(r"\d+", "\0", past[keys[0]].source)].append(
            origin
        )
    return [source(origins) for origins in groups.values()]


def _rhythm(times: Floats) -> tuple[float, float]:
    """The usual pause between these rising times, and the longest that is no cause for concern."""
    gaps, ages = np.diff(times), times[-1] - times[:-1]
    if (gaps > _ONE_OCCASION).any():
        gaps, ages = gaps[gaps > _ONE_OCCASION], ages[gaps > _ONE_OCCASION]
    lately = np.sort(gaps[-max(int((ages <= _HABIT_DAYS).sum()), _HABIT_GAPS) :])
    # A pause that came twice, like a weekend, is a habit. One outage is not.
    is_long_enough = len(lately) >= _HABIT_GAPS and lately.sum() - lately[-1] >= 14
    usual, longest = float(np.median(lately)), float(lately[-2 if is_long_enough else -1])
    return usual, max(_TIMES_USUAL * usual, _TIMES_LONGEST * longest, _LEAST_SILENCE)


def _lags(own: Floats, every: Floats) -> bool:
    """Whether the plant has gone on for long without this source, which has the rising `own`."""
    if len(own) < _LEAST_HEATS_DUE:
        return False
    share = len(own) / ((every >= own[0]) & (every <= own[-1])).sum()
    is_due = share * (every > own[-1]).sum() >= _LEAST_HEATS_DUE
    return bool(is_due and every.max() - own[-1] > max(_rhythm(own)[1], _LEAST_LAG))


def _span(length: float) -> str:
    if length >= 0.95:
        return counted(round(length), "day")
    return counted(max(round(24 * length), 1), "hour")
