"""Durations that are written like a clock's time: 1:30:00, or 26:15."""

import re
from collections.abc import Sequence

import polars as pl

from platctl.ingest.notation.headers import header_unit
from platctl.ingest.sheet import NO_VALUE, TYPED, Sheet, texts
from platctl.plant import units

WHICH_CLOCK = "that may be hours and minutes, or minutes and seconds"
# A shift's times of day reach past this hour, and most process steps are shorter.
_DAWN = 6
_BARE = "a plain number among durations such as 1:30 has no unit"
_CLOCK = (
    rf"^{TYPED}?(?:(?<days>\d+)(?: days?,? |d ?|\.))?(?<first>\d+):(?<second>[0-5]\d)"
    r"(?::(?<third>[0-5]\d))?(?<rest>[.,]\d+)?$"
)
_LASTING = re.compile(
    r"(?i)dur(at|ée|ee|aci|aç)|dauer|elapsed|hold|halte|soak|dwell|residence|liege|verweil|wait"
    r"|delay|cycle|maintien|выдерж|длительн|продолж|süre|trwan|doba|时长|保温|tap.to.tap"
)
_TIME = re.compile(r"(?i)time|zeit|temps|tiempo|tempo|tijd|tid|czas|čas|время|时间|時間")
_OF_DAY = re.compile(
    r"(?i)^(time|zeit|время|时间)$|clock|uhr|stamp|of.?day|start|begin|début|inicio|时刻|時刻"
    r"|(?<![a-z])(ende?|stop|fin|at|from|to|until|von|bis|heure|hora|ora|godzina|saat)$"
)


def find_durations(sheet: Sheet) -> None:
    """Note the columns that hold durations. Those without a unit get their notation as one."""
    first = sheet.chunks[0]().drop("row", "problem") if sheet.chunks else pl.DataFrame()
    for has_colon in first.select(pl.col(pl.String).str.contains(":", literal=True).any()):
        header = sheet.headers[int(has_colon.name)]
        if has_colon.item() and (parts := _clocks(first[has_colon.name])) is not None:
            unit = sheet.units.get(header) or header_unit(header)
            typed = first[has_colon.name].str.contains(f"^{TYPED}.*:").any()
            if units.seconds_in(unit) or (not unit and (typed or _last(header, parts))):
                sheet.durations.add(header)
                whole = 2 * parts["third"].count() > parts.height
                sheet.units[header] = unit or (units.FULL_CLOCK if whole else units.OPEN_CLOCK)
            elif not unit:
                sheet.times_of_day.add(header)


def _clocks(column: pl.Series) -> pl.DataFrame | None:
    """The parts of the cells, if most are written like a clock's time."""
    cells = texts(column).drop_nulls()
    cells = cells.filter(~cells.str.to_uppercase().is_in(NO_VALUE))
    parts = cells.str.extract_groups(_CLOCK).struct.unnest().drop_nulls("first")
    return parts if 2 * parts.height > len(cells) else None


def _last(header: str, parts: pl.DataFrame) -> bool:
    """Whether the cells are durations, and neither times of day nor ratios such as 1:10."""
    hours = parts["first"].cast(pl.Float64)
    beyond_a_day = (hours > 24).any() or parts["days"].count() > 0
    if _OF_DAY.search(header) and not beyond_a_day:
        return False
    if _LASTING.search(header):
        return True
    if parts["third"].count():
        return beyond_a_day or (hours < _DAWN).all()
    return beyond_a_day and bool(_TIME.search(header))


def read_durations(cells: pl.DataFrame, timed: Sequence[tuple[int, str | None]]) -> pl.DataFrame:
    """Give durations their `value`, or a `problem`.

    For each slot, `timed` has the seconds in its stored unit (0 if that is no time), and its unit.
    """
    clocks = [units.spelled(unit or "") for _, unit in timed]
    is_timed = any(seconds for seconds, _ in timed) and cells["unreadable"].any()
    if not is_timed and not any(clock in units.CLOCKS for clock in clocks):
        return cells
    per, clock = (pl.lit(pl.Series(c)).gather("slot") for c in ([s for s, _ in timed], clocks))
    parts = pl.when(pl.col("unreadable") & (per > 0)).then("raw").str.extract_groups(_CLOCK)
    names = "days", "first", "second", "third", "rest"
    days, first, second, third, rest = (
        pl.col("parts").struct[name].str.replace(",", ".").cast(pl.Float64) for name in names
    )
    rest = rest.fill_null(0)
    seconds = days.fill_null(0) * 86_400 + (
        pl.when(third.is_not_null())
        .then(first * 3600 + second * 60 + third + rest)
        .when(clock == units.HOURS_MINUTES)
        .then(first * 3600 + (second + rest) * 60)
        .when(clock == units.MINUTES_SECONDS)
        .then(first * 60 + second + rest)
    )
    bare = clock.is_in(units.CLOCKS) & (pl.col("value") != 0) & pl.col("raw").ne_missing("")
    problem = pl.when(first.is_not_null() & seconds.is_null()).then(pl.lit(WHICH_CLOCK))
    return cells.with_columns(parts=parts).with_columns(
        value=pl.coalesce((seconds / per).round_sig_figs(12), "value"),
        unreadable=pl.col("unreadable") & first.is_null(),
        problem=problem.when(bare).then(pl.lit(_BARE)),
    )
