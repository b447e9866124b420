"""The column that gives a table's times when nobody names one, by its cells and its header."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

import polars as pl

from platctl.errors import UsageError, listing
from platctl.ingest.notation.times import date_order, parse_times
from platctl.ingest.sheet import NO_VALUE, Sheet, texts
from platctl.plant.text import counted

_NEARLY_ALL = 0.98
_CELLS_GLANCED_AT = 200
_THREE_PARTS = r"\w[-/. 年]+\w+[-/., 月]+[0-9]{2}|^\s*[0-9]{4}\W\w+\W[0-9]|[0-9]\p{L}{3}[0-9]{2}|日"
_COMPACT = r"^\s*(19|20)[0-9]{6}([T ]?[0-9]{6})?(\.0)?\s*$"
_SHORT_YEAR = r"^[0-9]{1,2}[-/. ]+\w+[-/., ]+[0-9]{2}(\W|T|$)"
_DAY_OR_MONTH_FIRST = r"^[0-9]{1,2}[-/ ] ?[0-9]{1,2}[^0-9]"
# Systems write 1900-01-01, 1970-01-01 or 9999-12-31 where they have no date.
_YEARS, _EPOCH = (1950, 2098), date(1970, 1, 1)

# Headers are matched as lower-case words between spaces.
_EVENTS = {
    "casting": r"\b(cast|melt|smelt|heat(?! ?treat|ing)|tap(ped|ping)?\b|pour|teem|coul[ée]e|colad"
    r"|colat)|schmelz|gu(ss|ß)|gie(ss|ß)|abstich|плавк|разлив|炼|浇|铸|熔|出钢",
    "production": r"\b(roll|prod|manuf|mfg|forg|lamin|fabric)|walz|fertig|herstell|прокат|轧|生产",
    "testing": r"\b(test|lab\b|labor|sampl|essai|ensay|prova)|pr(ü|ue)f|probe"
    r"|испыт|[试检实]验|取样",
}
_NO_EVENT = re.compile(
    r"\b(due|deadline|deliver|ship|dispatch|order|promis|plan(ned)?\b|sched|target|forecast|expir"
    r"|valid|export|print|report|extract|download|snapshot|modif|updat|chang|edit|creat|insert"
    r"|calibr|install|maint|invoic|birth|next|soll"
    r"|livraison|[ée]ch[ée]ance|entrega|consegna|scadenza)"
    r"|termin\b|liefer|versand|auftrag|bestell|f(ä|ae)llig|g(ü|ue)ltig|druck|(ä|ae)nder|erstell"
    r"|geplant|plandat|срок|отгруз|выгруз|交货|交期|发货|订单|计划|导出|打印|更新|修改|创建"
)
_SAYS_DATE = re.compile(
    r"date|datum|time|stamp|zeit|\b(day|dt|at|on|tag|fecha|data)\b|дата|日期|时间|日付|日時"
)
_SAYS_NUMBER = re.compile(r"\b(no|nr|num|id|code|key|lot|batch|serial)\b|number|nummer|#|号|номер")


@dataclass(frozen=True)
class Dates:
    """A column that is mostly dates. `order` is that of day and month, if the cells needed one;
    `others` are the cells that are no dates, and `doubt` is why it cannot be taken unasked."""

    header: str
    order: str | None
    others: tuple[str, ...]
    undated: int
    dated: int
    middle: datetime
    span: timedelta
    doubt: str | None

    @property
    def event(self) -> int:
        """The place in `_EVENTS` of what the header names, or the one after the last."""
        named = (n for n, e in enumerate(_EVENTS.values()) if re.search(e, _words(self.header)))
        return next(named, len(_EVENTS))


def dates_in(sheet: Sheet, header: str, told: str | None, usual: str | None = None) -> Dates | None:
    """By the cells alone. The `usual` order of day and month counts where they leave it open."""
    cells = _filled(sheet, header)
    distinct = cells.unique(maintain_order=True)
    order, doubt = (told, None) if told else _order(sheet, header, distinct, usual)
    read = _calendar(distinct, order or "dmy")
    times = cells.replace_strict(distinct, read, return_dtype=read.dtype).drop_nulls()
    if 2 * len(times) <= len(cells):
        return None
    return Dates(
        header,
        None if doubt else order,
        tuple(distinct.filter(read.is_null())),
        len(cells) - len(times),
        len(times),
        times.sort()[len(times) // 2],
        _span(times),
        doubt,
    )


def event_dates(
    sheet: Sheet, headers: Iterable[str], order: str | None, *, whole: bool = True
) -> list[Dates]:
    """The columns that may say when a heat was made or tested, the best first."""
    plain = (h for h in headers if not _NO_EVENT.search(_words(h)) and _is_spelled(sheet, h))
    found = [dates for h in plain if (dates := dates_in(sheet, h, order))]
    found = [dates for dates in found if _is_event(sheet, dates)]
    if whole:
        # One day in all rows is the stamp of an export, unless the header says otherwise.
        found = [d for d in found if d.span >= timedelta(days=1) or d.event < len(_EVENTS)]
    most = max((dates.dated for dates in found), default=0)
    return sorted(
        found, key=lambda d: (2 * d.dated < most, d.event, d.dated < 0.9 * most, d.middle)
    )


def best_dates(sheet: Sheet, headers: Iterable[str], order: str | None) -> Dates | None:
    """The best column that leaves no doubt. The sheet's notes say what was passed over."""
    found = event_dates(sheet, headers, order)
    for place, dates in enumerate(found):
        if not dates.doubt and is_nearly_all_dates(dates):
            sheet.notes.append(_choice(dates, found[place + 1 :]))
            return dates
        sheet.notes.append(passed_over(dates))
    return None


def is_nearly_all_dates(dates: Dates) -> bool:
    return dates.dated >= _NEARLY_ALL * (dates.dated + dates.undated)


def passed_over(dates: Dates) -> str:
    return (
        f"Column {dates.header} is not taken as the time, since {dates.doubt or strays(dates)}."
        " To take it, name it with `time=`, and give `date_order=` if its dates leave that open."
    )


def strays(dates: Dates) -> str:
    return f"it has no date in {counted(dates.undated, 'filled cell')}, such as {dates.others[0]}"


def is_blank(sheet: Sheet, header: str) -> bool:
    return _filled(sheet, header).is_empty()


def _order(
    sheet: Sheet, header: str, cells: pl.Series, usual: str | None
) -> tuple[str | None, str | None]:
    """The order of day, month and year if the cells need one, and the doubt about it."""
    short, open_ = (cells.filter(cells.str.contains(p)) for p in (_SHORT_YEAR, _DAY_OR_MONTH_FIRST))
    if len(short) and usual == "ymd":
        return usual, None
    try:
        order = date_order(sheet.place, header, [open_])
    except UsageError:
        if usual in ("dmy", "mdy"):
            return usual, None
        return None, "day and month cannot be told apart"
    if len(short) and not usual:
        # Days that are taken for years scatter the dates over decades.
        read, other = (_calendar(short, o).drop_nulls() for o in (order, "ymd"))
        if len(other) >= len(read) > 0 and _span(other) < _span(read):
            return order, "year and day cannot be told apart"
    is_settled = not parse_times(open_, "dmy").equals(parse_times(open_, "mdy"))
    return order if is_settled else None, None


def _choice(dates: Dates, rivals: Sequence[Dates]) -> str:
    if not rivals:
        return f"Column {dates.header} holds dates, and is taken as the time."
    why = "it has the earliest dates"
    if dates.event < rivals[0].event:
        why = f"it is named for {[*_EVENTS][dates.event]}"
    elif dates.event > rivals[0].event or dates.middle > rivals[0].middle:
        why = "it dates more rows"
    elif dates.middle == rivals[0].middle:
        why = "it comes first"
    others = listing([rival.header for rival in rivals])
    return (
        f"Column {dates.header} is taken as the time before {others}, since {why}. Name another"
        " with `time=`."
    )


def _is_spelled(sheet: Sheet, header: str) -> bool:
    """Whether the first cells look like dates. A day's serial number is a number like any other."""
    cells = _first_filled(sheet, header)
    cells = cells.filter(cells.str.contains("[0-9]"))
    return 2 * cells.str.contains(f"{_THREE_PARTS}|{_COMPACT}").sum() > len(cells)


def _is_event(sheet: Sheet, dates: Dates) -> bool:
    """20240105 and 12-03-24 may number a lot, and what lies ahead has not happened to a heat."""
    words = _words(dates.header)
    cells = _first_filled(sheet, dates.header)
    signs = bool(_SAYS_NUMBER.search(words)) + cells.str.contains(_COMPACT).any()
    # A header that says date outweighs one sign of a number, but not both.
    if signs > bool(_SAYS_DATE.search(words)):
        return False
    says_more = re.search(r"\w", _SAYS_DATE.sub("", words))
    return not says_more or dates.event < len(_EVENTS) or dates.middle < datetime.now()


def _first_filled(sheet: Sheet, header: str) -> pl.Series:
    for part in sheet.column(header):
        if part.dtype == pl.String:
            part = part.filter(~part.is_in(NO_VALUE))
        if part.count():
            return part.drop_nulls().head(_CELLS_GLANCED_AT).cast(pl.String)
    return pl.Series(dtype=pl.String)


def _filled(sheet: Sheet, header: str) -> pl.Series:
    cells = pl.concat([pl.Series(dtype=pl.String), *map(texts, sheet.column(header))]).drop_nulls()
    return cells.filter(~cells.str.to_uppercase().is_in(NO_VALUE))


def _calendar(cells: pl.Series, order: str) -> pl.Series:
    time = pl.col("time")
    is_real = time.dt.year().is_between(*_YEARS) & (time.dt.date() != _EPOCH)
    return parse_times(cells, order).to_frame().select(pl.when(is_real).then(time)).to_series()


def _span(times: pl.Series) -> timedelta:
    span: timedelta = times.to_frame().select(pl.first().max() - pl.first().min()).item()
    return span


def _words(header: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_\d]+", " ", header).lower()
