"""From a chunk of a sheet to checked cells: one row for each value that the source states."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from platctl.errors import Code, PlatctlError
from platctl.ingest.notation.durations import read_durations
from platctl.ingest.notation.keys import date_pattern, dated, may_be_dates, rounded
from platctl.ingest.notation.numbers import Survey, parse_numbers
from platctl.ingest.notation.times import date_order, parse_times
from platctl.ingest.plans.plan import KEYS, Plan, Slot
from platctl.ingest.sheet import NO_VALUE, TYPED, Sheet, texts, trimmed
from platctl.ingest.spool import Piece
from platctl.plant.units import converts, seconds_in, spelled

# A cell with neither a value nor a problem is blank. `raw` is kept for a cell with a problem.
CELL = pl.Schema(
    {
        "row": pl.Int64(),
        "slot": pl.Int32(),
        "value": pl.Float64(),
        "text_value": pl.String(),
        "qualifier": pl.String(),
        "percent": pl.Boolean(),
        "raw": pl.String(),
        "problem": pl.String(),
    }
)
STATED = pl.col("value").is_not_null() | pl.col("text_value").is_not_null()
FAULTY = pl.col("problem").is_not_null()
NOT_A_NUMBER = "not a number"
# A `row` is a sheet's number times this, plus the line.
SHEET_STRIDE = 2**32

_SECTION = r"(?i)^\s*[ø⌀□]?\s*(?<side>[0-9.,]+)\s*(?:[x×*]\s*(?<other>[0-9.,]+))?\s*(?<mm>mm)?\s*$"
_YES = ["true", "t", "1", "yes", "y", "x", "ja", "j", "void", "是"]
_NO = ["false", "f", "0", "no", "n", "nein", "valid", "否"]
_PER_PERCENT = {None: 1.0, "%": 1.0, "ppm": 1e4, "fraction": 0.01}


@dataclass
class CellReader:
    """Reads the chunks of a source's sheets by its plan."""

    plan: Plan
    survey: Survey
    _date_patterns: dict[str, str] = field(default_factory=dict)

    def keys(self, number: int, chunk: pl.DataFrame) -> pl.DataFrame:
        """Each row's heat, billet and sample. A key of several columns is joined by slashes."""
        sheet = self.survey.sheets[number]
        keys = chunk.select(pl.col("row") + number * SHEET_STRIDE, "problem")
        for key in KEYS:
            parts = [texts(chunk[sheet.position(c)], key=True) for c in self.plan.keys.get(key, ())]
            name = pl.concat_str(parts, separator="/") if parts else pl.lit(None, pl.String)
            keys = keys.with_columns(name.alias(key))
            for column, cells in zip(self.plan.keys.get(key, ()), parts, strict=True):
                faults = [rounded(key, cells)]
                if sheet.saved and may_be_dates(cells):
                    faults.append(dated(key, cells, self._date_pattern(key, column)))
                keys = keys.with_columns(problem=pl.coalesce("problem", *faults))
        return keys

    def keys_of(self, number: int, piece: Piece) -> pl.DataFrame:
        """The same for a chunk that is set aside, of which nothing else is fetched."""
        columns = [column for columns in self.plan.keys.values() for column in columns]
        positions = map(self.survey.sheets[number].position, columns)
        return self.keys(number, piece("row", "problem", *positions))

    def wanted(self, number: int, chunk: pl.DataFrame) -> pl.DataFrame:
        """The rows that pass `where` and, in a source of tags, have a tag that is mapped."""
        for header in self.plan.where:
            chunk = chunk.filter(self._passes(number, chunk, header) | FAULTY)
        if self.plan.tag:
            tags = chunk[self.survey.sheets[number].position(self.plan.tag)]
            chunk = chunk.filter(_admitted(tags, [s.column for s in self.plan.slots]) | FAULTY)
        return chunk

    def read(self, number: int, chunk: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The chunk's rows, with their keys, `time` and `problem`, and its cells."""
        sheet = self.survey.sheets[number]
        rows = self.keys(number, chunk).with_columns(
            time=self._times(sheet, chunk),
            tag=texts(chunk[sheet.position(self.plan.tag)]) if self.plan.tag else pl.lit(""),
        )
        written, typed, parts = [], [], [pl.DataFrame(schema=CELL)]
        for index, slot in enumerate(self.plan.slots):
            place, column = self._column(sheet, chunk, rows, slot)
            if slot.quantity.is_text:
                parts.append(_text_cells(place, column, index, slot))
            elif column.dtype == pl.String:
                if slot.is_detail:
                    column = _side(column, in_mm=slot.conversion() == (1, 0))
                comma = slot.constant is None and self._comma(number, self._header(slot))
                written.append((place["row"], column, index, comma))
            else:
                typed.append((place["row"], column.cast(pl.Float64), index, False))
        if written:
            cells = _stack(written).with_columns(trimmed(pl.col("raw")))
            cells = parse_numbers(cells, told=bool(self.plan.reading.decimal))
            parts += self._check(number, cells)
        if typed:
            parts += self._check(number, _from_typed(_stack(typed)))
        return rows, pl.concat(parts, how="diagonal")

    def _date_pattern(self, key: str, column: str) -> str:
        if column not in self._date_patterns:
            sheets, whole_heat = self.survey.sheets, key == "heat" and len(self.plan.keys[key]) == 1
            cells = (texts(part, key=True) for sheet in sheets for part in sheet.column(column))
            self._date_patterns[column] = date_pattern(cells, whole_heat=whole_heat)
        return self._date_patterns[column]

    def _header(self, slot: Slot) -> str:
        return slot.column if slot.is_detail or not self.plan.value else self.plan.value

    def _column(
        self, sheet: Sheet, chunk: pl.DataFrame, rows: pl.DataFrame, slot: Slot
    ) -> tuple[pl.DataFrame, pl.Series]:
        if slot.constant is not None:
            return rows, pl.repeat(slot.constant, rows.height, eager=True)
        column = chunk[sheet.position(self._header(slot))]
        if self.plan.tag and not slot.is_detail:
            tagged = rows["tag"] == slot.column
            return rows.filter(tagged), column.filter(tagged)
        return rows, column

    def _comma(self, number: int, column: str) -> bool:
        if self.plan.reading.decimal:
            return self.plan.reading.decimal == ","
        return self.survey.uses_comma(number, self.survey.sheets[number].header(column))

    def _times(self, sheet: Sheet, chunk: pl.DataFrame) -> pl.Series | pl.Expr:
        if self.plan.time is None:
            return pl.lit(None, pl.Datetime("us"))
        return parse_times(texts(chunk[sheet.position(self.plan.time)]), self._date_order)

    @cached_property
    def _date_order(self) -> str:
        sheets, header = self.survey.sheets, str(self.plan.time)
        columns = (texts(part) for sheet in sheets for part in sheet.column(header))
        return self.plan.reading.date_order or date_order(sheets[0].place, header, columns)

    def _passes(self, number: int, chunk: pl.DataFrame, header: str) -> pl.Series:
        rule, column = self.plan.where[header], chunk[self.survey.sheets[number].position(header)]
        passes = _admitted(column, rule.among, rule.excluding)
        if rule.min is not None or rule.max is not None:
            cells = column.cast(pl.String).to_frame("raw").with_row_index()
            comma = column.dtype == pl.String and self._comma(number, header)
            cells = cells.with_columns(trimmed(pl.col("raw")), comma=comma)
            value = parse_numbers(cells, told=False).sort("index")["value"]
            if rule.min is not None:
                passes &= (value >= rule.min).fill_null(False)
            if rule.max is not None:
                passes &= (value <= rule.max).fill_null(False)
        return passes

    def _check(self, number: int, cells: pl.DataFrame) -> list[pl.DataFrame]:
        """The sound numbers and the faulty ones, by each slot's markers, unit and limits."""
        slots, value, raw = self.plan.slots, pl.col("value"), pl.col("raw")
        for markers in {slot.missing for slot in slots if slot.missing}:
            numbers = pl.Series(markers).str.replace(",", ".").cast(pl.Float64, strict=False)
            marked = raw.is_in(markers) | value.is_in(numbers.drop_nulls().to_list())
            marked = (marked & by_slot([s.missing == markers for s in slots])).fill_null(False)
            cells = cells.with_columns(
                value=pl.when(~marked).then(value),
                unreadable=pl.col("unreadable") & ~marked,
                raw=pl.when(marked).then(pl.lit("-")).otherwise(raw),
            )
        if any(slot.blank is not None for slot in slots):
            empty = value.is_null() & (raw.fill_null("") == "")
            blank = by_slot([slot.blank for slot in slots], pl.Float64())
            cells = cells.with_columns(value=pl.when(empty).then(blank).otherwise(value))
        cells = cells.with_columns(
            written=value, value=self._in_stored_units(number), problem=pl.lit(None, pl.String)
        )
        cells = read_durations(cells, [(seconds_in(s.quantity.unit) or 0, s.unit) for s in slots])
        unreadable = pl.col("unreadable") | (pl.col("written").is_not_null() & value.is_null())
        problem = pl.when(unreadable).then(pl.lit(NOT_A_NUMBER)).otherwise(out_of_limits(slots))
        cells = cells.with_columns(problem=pl.coalesce("problem", problem))
        shown = pl.coalesce(raw.str.replace_all(f"[{TYPED}\\x00]", ""), pl.col("written"))
        qualifier = pl.when(value.is_not_null()).then("qualifier")
        return [
            cells.filter(~FAULTY).select("row", "slot", "percent", "value", qualifier=qualifier),
            cells.filter(FAULTY).select("row", "slot", "percent", "problem", raw=shown),
        ]

    @cached_property
    def _converted(self) -> pl.Expr:
        return _conversion(self.plan.slots)

    def _in_stored_units(self, number: int) -> pl.Expr:
        sheet, converted = self.survey.sheets[number], self._converted
        for line, units in sheet.later_units.items():
            slots = [self._in_later_unit(sheet, line, units, slot) for slot in self.plan.slots]
            is_below = pl.col("row") % SHEET_STRIDE > line
            converted = pl.when(is_below).then(_conversion(slots)).otherwise(converted)
        return converted

    def _in_later_unit(self, sheet: Sheet, line: int, units: dict[str, str], slot: Slot) -> Slot:
        if slot.constant or slot.quantity.is_text:
            return slot
        if not (unit := units.get(sheet.header(self._header(slot)))):
            return slot
        if not slot.quantity.unit or not converts(unit, slot.quantity.unit):
            raise PlatctlError(
                f"{sheet.place} row {line}: {slot.column} is in {unit} from there on, which cannot"
                f" be converted to {slot.quantity.unit or 'the unstated unit of the rows above'}.",
                "Correct the rows of units, or save each table as a file of its own.",
                code=Code.COLUMN_CONFLICT,
                place=sheet.place,
                row=line,
                column=slot.column,
            )
        return replace(slot, unit=unit)


def _admitted(cells: pl.Series, among: list[str] | None, excluded: Sequence[str] = ()) -> pl.Series:
    text = texts(cells).fill_null("")
    # A database's true reaches us as True or as 1, and a file's 3 may be written 3.0.
    same = text.str.replace(r"^(-?[0-9]+)\.0+$", "${1}").replace({"True": "1", "False": "0"})
    passes = ~(text.is_in(excluded) | same.is_in(excluded))
    return passes if among is None else passes & (text.is_in(among) | same.is_in(among))


def _conversion(slots: Sequence[Slot]) -> pl.Expr:
    value = pl.col("value")
    lines = [(1.0, 0.0) if slot.quantity.is_text else slot.conversion() for slot in slots]
    per_percent = by_slot([_PER_PERCENT.get(s.quantity.unit) for s in slots], pl.Float64())
    # Twelve digits drop the conversion's own rounding: 80 ppm is 0.008 %.
    signed = (
        pl.when(per_percent == 1).then(value).otherwise((value * per_percent).round_sig_figs(12))
    )
    if any(line != (1, 0) for line in lines):
        factor, offset = (by_slot([line[i] for line in lines], pl.Float64()) for i in (0, 1))
        moved = value * factor + offset
        moved = pl.when(offset == 0).then(moved).otherwise(moved.round(9)).round_sig_figs(12)
        value = pl.when((factor == 1) & (offset == 0)).then(value).otherwise(moved)
    return pl.when("percent").then(signed).otherwise(value)


def by_slot(values: Sequence[object], dtype: pl.DataType | None = None) -> pl.Expr:
    """For each cell, the entry that belongs to its slot."""
    return pl.lit(pl.Series(values, dtype=dtype)).gather(pl.col("slot"))


def count_by_slot(cells: pl.DataFrame) -> dict[int, int]:
    return dict(cells["slot"].value_counts().rows())


def out_of_limits(slots: Sequence[Slot]) -> pl.Expr:
    """The reason against a `value` that no steel can have, else null."""
    low, high = (by_slot([slot.limits[end] for slot in slots], pl.Float64()) for end in (0, 1))
    reasons = by_slot([_limits_in_words(slot) for slot in slots])
    return pl.when(~pl.col("value").is_between(low, high)).then(reasons)


def _limits_in_words(slot: Slot) -> str:
    quantity, (low, high) = slot.quantity, slot.limits
    words = f"{quantity.name} must lie between {low:g} and {high:g} {quantity.unit or ''}".rstrip()
    converted = slot.unit and quantity.unit and spelled(slot.unit) != quantity.unit
    return f"{words}, and the column is in {slot.unit}" if converted else words


def _side(dimensions: pl.Series, *, in_mm: bool) -> pl.Series:
    """140x140, Ø140 and 140 mm are 140. An oblong section has no one dimension."""
    side, other, mm = dimensions.str.extract_groups(_SECTION).struct.unnest()
    square = side.is_not_null() & (other == side).fill_null(True) & (mm.is_null() | in_mm)
    return side.zip_with(square, dimensions)


def _stack(columns: list[tuple[pl.Series, pl.Series, int, bool]]) -> pl.DataFrame:
    rows, cells, slots, commas = zip(*columns, strict=True)
    lengths = [len(column) for column in cells]
    return pl.DataFrame(
        {
            "slot": np.repeat(np.array(slots, np.int32), lengths),
            "comma": np.repeat(commas, lengths),
            "row": pl.concat(rows, rechunk=True),
            "raw": pl.concat(cells, rechunk=True),
        }
    )


def _from_typed(cells: pl.DataFrame) -> pl.DataFrame:
    value, blank = pl.col("raw").fill_nan(None), pl.lit(None, pl.String)
    return cells.select(
        "row", "slot", value=value, raw=blank, qualifier=blank, percent=False, unreadable=False
    )


def _text_cells(rows: pl.DataFrame, column: pl.Series, index: int, slot: Slot) -> pl.DataFrame:
    raw, name = pl.col("raw"), slot.quantity.name if slot.is_detail else None
    cells = rows.with_columns(raw=texts(column))
    cells = cells.with_columns(pl.when(~raw.is_in(list(slot.missing))).then(raw))
    if slot.is_detail:
        cells = cells.with_columns(pl.when(~raw.str.to_uppercase().is_in(NO_VALUE)).then(raw))
    text, problem = raw, pl.lit(None, pl.String)
    if name == "time":
        text = pl.when(raw.is_not_null()).then("time").dt.to_string("%Y-%m-%d %H:%M:%S%.f")
        problem = pl.when(raw.is_not_null() & text.is_null()).then(pl.lit("not a date or time"))
    elif name == "void":
        word = raw.str.to_lowercase().str.replace(r"\.0$", "")
        # What cannot be read counts as void: a sample too few does less harm than a false one.
        text = pl.when(~word.is_in(_NO)).then(pl.lit("true"))
        problem = pl.when(~word.is_in(_YES + _NO)).then(pl.lit("not yes or no; taken as void"))
    return cells.select(
        "row",
        slot=pl.lit(index, pl.Int32),
        text_value=text,
        percent=False,
        raw=pl.when(problem.is_not_null()).then(raw),
        problem=problem,
    )
