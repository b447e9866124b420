"""Dates and times as people write them. A time with a zone is taken to UTC."""

from collections.abc import Iterable
from datetime import datetime

import polars as pl

from platctl.errors import Code, UsageError

# English, German, French, Spanish, Italian, Portuguese and Dutch; June and July need four letters.
_MONTH_NAMES = [
    *("jan jän ene gen", "feb fév fev", "mar mär mrz mrt maa", "apr avr abr"),
    *("may mai mag mei", "jun juin giu", "jul juil lug", "aug aoû aou ago"),
    *("sep set", "oct okt ott out", "nov", "dec dez déc dic"),
]
_MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_PARTS = (
    r"(?i)^(?<a>[0-9]{1,4}|[a-zäéû]{3,10})(?<mark>[-/. 年]) ?(?<b>[0-9]{1,2}|[a-zäéû]{3,10})"
    r"[-/., 月]+(?<c>[0-9]{1,4})日?(?:[T ,:_-]+(?<hour>[0-9]{1,2})[:.](?<minute>[0-9]{2})"
    r"(?:[:.](?<second>[0-9]{2}(?:[.,][0-9]+)?))? ?(?<half>[ap]m)?"
    r" ?(?:Z|UTC|(?<sign>[-+])(?<zone_hour>[0-9]{2}):?(?<zone_minute>[0-9]{2})?)?)?$"
)
_COMPACT = r"^((?:19|20)[0-9]{2})([0-9]{2})([0-9]{2})"


def date_order(place: str, header: str, columns: Iterable[pl.Series]) -> str:
    """Whether 03/05/2019 is dmy or mdy, as the rest of its column says."""
    a, b = _number("a"), _number("b")
    possible, doubtful = {"dmy", "mdy"}, None
    for column in columns:
        open_ = _take_apart(column).filter(_is_open(), pl.col("mark") != ".")
        possible -= {"mdy"} if open_.filter(a > 12, a <= 31, b <= 12).height else set()
        possible -= {"dmy"} if open_.filter(b > 12, b <= 31, a <= 12).height else set()
        doubtful = doubtful or open_.filter(a <= 12, b <= 12, a != b)["text"].first()
    if doubtful and len(possible) != 1:
        raise UsageError(
            f"{place}: column {header} holds {doubtful!s}, and its other dates do not settle day"
            " and month.",
            "Give `date_order='dmy'` or `date_order='mdy'` (in a mapping, date_order).",
            code=Code.UNCLEAR_NOTATION,
            argument="date_order",
            candidates=("dmy", "mdy"),
            place=place,
            column=header,
        )
    return min(possible, default="dmy")


def parse_times(column: pl.Series, order: str) -> pl.Series:
    """Null where a text is no time."""
    a, b, c = _number("a"), _number("b"), _number("c")
    year_first = (pl.col("a").str.len_chars() == 4) & a.is_not_null() | (order == "ymd")
    month_first = a.is_null() | (_is_open() & (order == "mdy"))
    year = pl.when(year_first).then(a).otherwise(c)
    short = pl.when(year_first).then("a").otherwise("c").str.len_chars() <= 2
    year = year + pl.when(~short).then(0).when(year < 70).then(2000).otherwise(1900)
    month = pl.when(~year_first & month_first).then(_month("a")).otherwise(_month("b"))
    day = pl.when(year_first).then(c).when(month_first).then(b).otherwise(a)
    date = pl.format("{}-{}-{}", year, month, day).str.to_date("%Y-%m-%d", strict=False)
    serial = pl.col("text").str.replace(",", ".").cast(pl.Float64, strict=False)
    from_serial = pl.when(serial.is_between(20_000, 80_000)).then((serial * 86_400).round())
    moment = pl.coalesce(
        pl.when(year.is_between(1900, 2200)).then(date.cast(pl.Datetime("us")) + _time_of_day()),
        pl.lit(datetime(1899, 12, 30)) + pl.duration(seconds=from_serial.cast(pl.Int64)),
    )
    return _take_apart(column).select(moment.alias("time")).to_series()


def _take_apart(column: pl.Series) -> pl.DataFrame:
    text = (
        pl.col("text")
        .str.replace(_COMPACT + r"[T ]?([0-9]{2})([0-9]{2})([0-9]{2})$", "$1-$2-$3 $4:$5:$6")
        .str.replace(_COMPACT + "$", "$1-$2-$3")
        .str.replace(r"^([0-9]{1,2})(\p{L}{3})([0-9]{2})", "$1-$2-$3")
    )
    parts = text.str.extract_groups(_PARTS).alias("parts")
    return column.to_frame("text").with_columns(parts).unnest("parts")


def _is_open() -> pl.Expr:
    both = _number("a").is_not_null() & _number("b").is_not_null()
    return both & (pl.col("a").str.len_chars() <= 2)


def _time_of_day() -> pl.Expr:
    half, hour = pl.col("half").str.to_lowercase(), _number("hour").fill_null(0)
    minute = _number("minute").fill_null(0)
    second = pl.col("second").str.replace(",", ".").cast(pl.Float64).fill_null(0)
    real = (hour <= 24) & (minute < 60) & (second < 61)
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + (half == "pm") * 12)
    zone = _number("zone_hour").fill_null(0) * 60 + _number("zone_minute").fill_null(0)
    minutes = hour * 60 + minute + pl.when(pl.col("sign") == "-").then(zone).otherwise(-zone)
    return pl.when(real).then(
        pl.duration(minutes=minutes, microseconds=(second * 1e6).round().cast(pl.Int64))
    )


def _number(part: str) -> pl.Expr:
    return pl.col(part).cast(pl.Int64, strict=False)


def _month(part: str) -> pl.Expr:
    word = pl.col(part).str.to_lowercase().str.extract("^(jui.|...)")
    named = word.replace_strict(_MONTHS, default=None, return_dtype=pl.Int64)
    return pl.coalesce(_number(part), named)
