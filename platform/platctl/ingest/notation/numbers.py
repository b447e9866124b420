"""Numbers as people write them: either decimal mark, grouped thousands, bounds and percent."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from platctl.errors import Code, UsageError
from platctl.ingest.sheet import NO_VALUE, TYPED, Sheet, trimmed

_SIGNS = {
    **dict(zip("０１２３４５６７８９．，＜＞％－＋", "0123456789.,<>%-+", strict=True)),
    **dict(zip("≤≦⩽≥≧⩾＝", "<<<>>>=", strict=True)),
    **{"−": "-", "–": "-", "\xa0": " ", "\u202f": " ", "\u2009": " ", "’": "'"},
}
_PARTS = rf"^(?<typed>{TYPED})?(?:(?<qualifier>[<>])=? *)?(?<digits>.*?) *(?<percent>%)?$"
_DOUBTFUL = r"^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$"


def _form(mark: str, group: str) -> str:
    plain = rf"([0-9]+[{mark}]?[0-9]*|[{mark}][0-9]+)([eE][-+]?[0-9]+)?"
    grouped = rf"[1-9][0-9]{{0,2}}([ '{group}][0-9]{{3}})+([{mark}][0-9]*)?"
    return rf"^[-+]?({plain}|{grouped})$"


def _take_apart(cells: pl.DataFrame) -> pl.DataFrame:
    """Add to `raw` its parts, and whether it reads with a decimal point and with a comma."""
    parts = pl.col("raw").str.replace_many(_SIGNS).str.extract_groups(_PARTS)
    digits, typed = pl.col("digits"), pl.col("typed").is_not_null()
    return (
        cells.with_columns(parts.alias("parts"))
        .unnest("parts")
        .with_columns(
            typed,
            pl.col("percent").is_not_null(),
            by_point=digits.str.contains(_form(".", ",")).fill_null(False),
            by_comma=digits.str.contains(_form(",", ".")).fill_null(False) & ~typed,
        )
    )


def parse_numbers(cells: pl.DataFrame, *, told: bool) -> pl.DataFrame:
    """Add `value`, `qualifier`, `percent` and `unreadable` to trimmed `raw` cells, in any order.

    `comma` says how to take 1,234. Other cells show their own mark, which may differ from it
    unless the user has `told` the mark.
    """
    raw, comma = pl.col("raw"), pl.col("comma")
    cells = cells.with_columns(value=raw.cast(pl.Float64, strict=False))
    plain = pl.col("value").is_finite()
    if cells["comma"].any():
        plain &= ~(comma & raw.str.contains(".", literal=True))
    cells = cells.with_columns(plain=plain.fill_null(False) | (raw.fill_null("") == ""))
    quick = cells.filter("plain").with_columns(
        qualifier=pl.lit(None, pl.String), percent=False, unreadable=False
    )
    digits = pl.col("digits").str.replace_all("[ ']", "")
    by_point, by_comma = pl.col("by_point"), pl.col("by_comma")
    if told:
        by_point, by_comma = by_point & (~comma | pl.col("typed")), by_comma & comma
    value = (
        pl.when(by_comma & (comma | ~by_point))
        .then(digits.str.replace_all(".", "", literal=True).str.replace(",", "."))
        .when(by_point)
        .then(digits.str.replace_all(",", ""))
        .cast(pl.Float64, strict=False)
    )
    absent = raw.str.strip_prefix(TYPED).str.to_uppercase().is_in(NO_VALUE)
    slow = (
        _take_apart(cells.filter(~pl.col("plain")))
        .with_columns(value=value)
        .with_columns(unreadable=~pl.col("value").is_finite().fill_null(False) & ~absent)
    )
    return pl.concat([quick, slow.select(quick.columns)]).drop("plain", "comma")


@dataclass
class Survey:
    """What the cells of a source's sheets say about its columns, before any is parsed.

    `labels` are columns, such as keys, whose cells are no evidence of a decimal mark.
    """

    sheets: Sequence[Sheet]
    labels: Collection[str] = ()

    @cached_property
    def tallies(self) -> list[dict[str, dict[str, int]]]:
        return [_tally(sheet) for sheet in self.sheets]

    def holds_numbers(self, header: str, missing: Collection[str] = ()) -> bool:
        """Whether at least half of the first sheet's cells are numbers, `missing` ones aside."""
        sheet, tally = self.sheets[0], self.tallies[0][header]
        if header in sheet.durations:
            return True
        words = tally["filled"] - tally["numbers"]
        if words > tally["numbers"] and missing:
            cells = trimmed(pl.col(sheet.position(header)).cast(pl.String))
            marked = cells.is_in(list(missing)) & cells.cast(pl.Float64, strict=False).is_null()
            words -= sum(chunk().select(marked.sum()).item() for chunk in sheet.chunks)
        return words <= tally["numbers"]

    def uses_comma(self, number: int, header: str) -> bool:
        """How to take 1,234 in a column: as the column says, else its file, else the source."""
        if not any(sheet.commas or sheet.points_may_group for sheet in self.sheets):
            return False
        sheet, own = self.sheets[number], self.tallies[number][header]
        if not own["doubtful_point"] and not own["doubtful_comma"]:
            return False
        for marks in (_marks(own), self._marks_by_file[number], set().union(*self._marks_by_file)):
            if len(marks) == 1:
                return "comma" in marks
            if marks:
                break
        else:
            # Beside 950, 1.050 may well be a thousand and fifty.
            if not (own["doubtful_comma"] or sheet.points_may_group or own["hundreds"]):
                return False
        example = "1,234" if own["doubtful_comma"] else "1.234"
        raise UsageError(
            f"{sheet.place}: column {header} holds numbers like {example}, and the other cells do"
            " not settle the decimal mark.",
            "Give `decimal=','` or `decimal='.'` (in a mapping, decimal).",
            code=Code.UNCLEAR_NOTATION,
            argument="decimal",
            candidates=(",", "."),
            place=sheet.place,
            column=header,
        )

    @cached_property
    def _marks_by_file(self) -> list[set[str]]:
        return [
            {
                mark
                for header, tally in tallies.items()
                if header not in self.labels and 2 * tally["numbers"] >= tally["filled"]
                for mark in _marks(tally)
            }
            for tallies in self.tallies
        ]


def _marks(tally: dict[str, int]) -> set[str]:
    return {mark for mark in ("point", "comma") if tally[mark]}


def _tally(sheet: Sheet) -> dict[str, dict[str, int]]:
    names = ["filled", "numbers", "point", "comma", "doubtful_point", "doubtful_comma", "hundreds"]
    totals = {header: dict.fromkeys(names, 0) for header in sheet.headers}
    for piece in sheet.chunks:
        chunk = piece().drop("row", "problem")
        for column in chunk.select(pl.exclude(pl.String)):
            for name in ("filled", "numbers"):
                totals[sheet.headers[int(column.name)]][name] += column.count()
        if (written := chunk.select(pl.col(pl.String))).width:
            for counts in _count(written.unpivot(value_name="raw")).iter_rows(named=True):
                for name in names:
                    totals[sheet.headers[int(counts["variable"])]][name] += counts[name]
    return totals


def _count(cells: pl.DataFrame) -> pl.DataFrame:
    raw, digits = pl.col("raw"), pl.col("digits")
    cells = cells.with_columns(trimmed(raw)).with_columns(
        plain=raw.cast(pl.Float64, strict=False).is_finite().fill_null(False)
    )
    quick = cells.filter("plain").select(
        "variable",
        digits=raw,
        typed=False,
        by_point=True,
        by_comma=~raw.str.contains(".", literal=True),
    )
    others = cells.filter(~pl.col("plain"))
    slow = _take_apart(others.filter(~raw.str.to_uppercase().is_in(NO_VALUE)))
    by_point, by_comma, written = pl.col("by_point"), pl.col("by_comma"), ~pl.col("typed")
    doubtful = pl.col("doubtful")
    # 00123 is a label.
    padded = digits.str.contains("^0[0-9]+$")
    return (
        pl.concat([quick, slow.select(quick.columns)])
        .with_columns(doubtful=digits.str.contains(_DOUBTFUL) & written)
        .select(
            "variable",
            filled=True,
            numbers=(by_point | by_comma) & ~padded,
            point=by_point & ~by_comma & ~doubtful & written,
            comma=by_comma & ~by_point,
            doubtful_point=doubtful & digits.str.contains(".", literal=True),
            doubtful_comma=doubtful & digits.str.contains(",", literal=True),
            hundreds=digits.str.contains("^[1-9][0-9]{2}$"),
        )
        .group_by("variable")
        .sum()
    )
