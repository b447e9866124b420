"""The keys of a saved table's rows, and what spreadsheets do to them."""

from collections.abc import Iterable

import polars as pl

_ROUNDED = r"^[0-9][.,][0-9]{1,5}E\+[0-9]{2}$"
_MONTH = (
    r"(Jan|Feb|Mar|Mrz|Mär|Apr|Ma[iy]|Jun|Jul|Aug|Sep|O[ck]t|Nov|De[cz]"
    r"|janv|févr|mars|avr|mai|juin|juil|août|sept|oct|nov|déc|ene|feb|mar|abr|may|ago|dic"
    r"|gen|apr|mag|giu|lug|set|ott|jan|fev|jun|jul|sep|out|dez|mrt|mei|aug|okt|dec"
    r"|sty|lut|kwi|maj|cze|lip|sie|wrz|paź|lis|gru|Oca|Şub|Nis|Haz|Tem|Ağu|Eyl|Eki|Kas|Ara"
    r"|янв|фев|мар|апр|май|июн|июл|авг|сен|окт|ноя|дек)\.?"
)
_DATE_CELL = r"^\d{4}-\d\d-\d\d 00:00:00$"
_DAY_AND_MONTH = rf"^\d\d?(-|\. ?){_MONTH}$|^\d\d?[月월] ?\d\d?[日일]$"
# A plant may well number its heats like this, so these count only beside keys such as 3-45.
_LIKE_A_DATE = rf"^{_MONTH}[-. ]\d\d$|^\d\d?[-./]\d\d?[-./]\d{{2,4}}$|^\d{{4}}-\d\d-\d\d$"
_TWO_NUMBERS = r"^\d+[-./]\d+$"


def rounded(key: str, cells: pl.Series) -> pl.Expr:
    reason = pl.format(f"a spreadsheet has rounded its {key} to {{}}", pl.lit(cells))
    return pl.when(cells.str.contains(_ROUNDED)).then(reason)


def may_be_respelled(ours: pl.Series, theirs: pl.Series) -> pl.Series:
    """Which of our keys may be one of theirs, but for zeros, case, marks or a lost prefix."""
    ours, theirs = _bare(ours), _bare(theirs)
    our_digits, their_digits = (keys.str.replace_all(r"\D", "") for keys in (ours, theirs))
    among = pl.concat([theirs, their_digits])
    return ours.is_in(among.implode()) | our_digits.is_in(theirs.implode())


def _bare(keys: pl.Series) -> pl.Series:
    keys = keys.str.to_lowercase().str.replace(r"[.,]0+$", "")
    return keys.str.replace_all(r"(^|\D)0+(\d)", "${1}${2}").str.replace_all(r"[\W_]", "")


def may_be_dates(cells: pl.Series) -> bool:
    return cells.str.contains(f"{_DATE_CELL}|{_DAY_AND_MONTH}|{_LIKE_A_DATE}").any()


def date_pattern(column: Iterable[pl.Series], *, whole_heat: bool) -> str:
    """What marks a key of this column as one that became a date.

    A column of nothing but dates is a sound key for a sample, or a sound part of a heat's.
    """
    cells = pl.concat(part.drop_nulls().unique() for part in column)
    patterns = [_DAY_AND_MONTH]
    if whole_heat or not cells.str.contains(r"^\d{4}-\d\d-\d\d \d\d:").all():
        patterns.append(_DATE_CELL)
    if cells.str.contains(_TWO_NUMBERS).any():
        patterns.append(_LIKE_A_DATE)
    return "|".join(patterns)


def dated(key: str, cells: pl.Series, pattern: str) -> pl.Expr:
    reason = pl.format(
        f"its {key} number became a date in a spreadsheet, {{}}; format the column as text and"
        " type the number again",
        pl.lit(cells.str.strip_suffix(" 00:00:00")),
    )
    return pl.when(cells.str.contains(pattern)).then(reason)
