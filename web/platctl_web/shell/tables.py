"""A table that sorts, filters, pages and downloads. The page's address holds all of that."""

import csv
import io
import math
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl
from markupsafe import Markup

import platctl
from platctl_web.shell import figures, forms, wording

Row = Mapping[str, Any]
_COMPARISON = re.compile(r"(.+?)\s*(<=|>=|<|>|=)\s*([-−+]?\d*[.,]?\d+)\s*%?")
_COMPARE: dict[str, Callable[[pl.Expr, float], pl.Expr]] = {
    **{"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt},
    "=": operator.eq,
}


@dataclass(frozen=True)
class Column:
    """`name` is the frame's column, by which it sorts and filters.

    `show` gives a cell's text or Markup from its row, and `link` its address. `hint` says what the
    header means. A `percent` column holds fractions. One that `wraps` holds sentences.
    """

    name: str
    label: str = ""
    unit: str | None = None
    show: Callable[[Row], str] | None = None
    link: Callable[[Row], str | None] | None = None
    hint: str = ""
    percent: bool = False
    wraps: bool = False

    @property
    def header(self) -> str:
        return self.label or wording.label(self.name)

    def text(self, row: Row) -> str:
        if self.show:
            return self.show(row)
        return (figures.share if self.percent else figures.cell)(row[self.name])


@dataclass(frozen=True)
class Table:
    """`key` names it in the address and in its download, which has all of the frame's columns.

    Without `columns`, each of the frame's is shown under its own name. `own_words` and
    `from_query` are those of its `platctl.Worksheet`.
    """

    key: str
    title: str
    frame: pl.DataFrame
    columns: Sequence[Column] = ()
    empty: str = "There is nothing to list."
    page_size: int = 25
    own_words: bool = True
    from_query: bool = False

    @property
    def shown(self) -> Sequence[Column]:
        return self.columns or [Column(name, name) for name in self.frame.columns]

    def view(self, query: Mapping[str, str]) -> "View":
        wanted, frame = query.get(f"{self.key}.filter", "").strip(), self.frame
        if terms := [*filter(None, map(str.strip, wanted.split(";")))]:
            frame = frame.filter(map(self._matching, terms))
        order = query.get(f"{self.key}.sort", "")
        descending = query.get(f"{self.key}.order") == "down"
        if order in frame.schema:
            key = frame[order].list.join(", ") if frame.schema[order] == pl.List else frame[order]
            frame = frame.sort(key, descending=descending, nulls_last=True, maintain_order=True)
        typed = query.get(f"{self.key}.page", "")[:9]
        pages = max(math.ceil(len(frame) / self.page_size), 1)
        page = min(max(int(typed) if typed.isdecimal() else 1, 1), pages)
        return View(self, frame, wanted, order, descending, page, pages)

    @cached_property
    def _worded(self) -> list[pl.Series]:
        """The texts that read otherwise than they are stored, as "High risk" does for "alarm"."""
        columns = [c for c in self.shown if c.show and self.frame.schema[c.name] == pl.String]
        rows = self.frame.to_dicts() if columns else []
        texts = ([_plain(column.text(row)).lower() for row in rows] for column in columns)
        return [pl.Series(each, dtype=pl.String) for each in texts]

    def _matching(self, term: str) -> pl.Expr:
        """A comparison such as "Rm > 1100", or else a text that any cell may hold."""
        if found := _COMPARISON.fullmatch(term):
            for column in self.shown:
                names = column.name.casefold(), column.header.casefold()
                if found[1].casefold() in names and self.frame.schema[column.name].is_numeric():
                    value = forms.number(found[3], f"{self.key}.filter")
                    bound = value / 100 if column.percent else value
                    values = _at(self.frame, column).cast(pl.Float64).fill_nan(None)
                    return _COMPARE[found[2]](values, bound)
        texts = [_as_text(self.frame, column).str.to_lowercase() for column in self.shown]
        texts += map(pl.lit, self._worded)
        return pl.any_horizontal(text.str.contains(term.lower(), literal=True) for text in texts)


@dataclass(frozen=True)
class View:
    """A table as the address asks for it."""

    table: Table
    frame: pl.DataFrame
    filter: str
    order: str
    descending: bool
    page: int
    pages: int

    @property
    def first(self) -> int:
        return (self.page - 1) * self.table.page_size

    @property
    def rows(self) -> list[dict[str, Any]]:
        return self.frame.slice(self.first, self.table.page_size).to_dicts()

    def is_numeric(self, column: Column) -> bool:
        return self.frame.schema[column.name].is_numeric()

    @property
    def _names(self) -> list[str]:
        shown = (column.name for column in self.table.shown)
        return list(dict.fromkeys([*shown, *self.frame.columns]))

    def worksheet(self) -> platctl.Worksheet:
        """The rows and columns of `csv`. The page's headings become the columns' meanings."""
        table = self.table
        described = [] if table.from_query else table.columns
        return platctl.Worksheet(
            table.title,
            pl.DataFrame([self.frame.get_column(name) for name in self._names]),
            units={column.name: column.unit for column in described},
            shares=[column.name for column in described if column.percent],
            meanings={
                column.name: ": ".join(filter(None, (column.header, column.hint)))
                for column in described
                if column.hint or column.header not in (column.name, wording.label(column.name))
            },
            own_words=table.own_words,
            from_query=table.from_query,
        )

    def csv(self) -> bytes:
        """Every row that passes the filter, at full precision. The mark lets Excel see UTF-8.

        The page's columns come first, with their units. They keep the frame's names, since a
        heading such as "90% interval" may stand for two of them.
        """
        units = {
            column.name: None if column.percent else wording.unit_of(column.name, column.unit)
            for column in self.table.shown
        }
        names = self._names
        text = io.StringIO()
        writer = csv.writer(text)
        writer.writerow(
            platctl.csv_cell(f"{name} ({units[name]})" if units.get(name) else name)
            for name in names
        )
        writer.writerows(
            map(platctl.csv_cell, row)
            for row in zip(*map(self.frame.get_column, names), strict=True)
        )
        return text.getvalue().encode("utf-8-sig")


def _plain(text: str) -> str:
    return text.striptags() if isinstance(text, Markup) else text


def _at(frame: pl.DataFrame, column: Column) -> pl.Expr:
    """By its position, since polars would take a name such as ^a.*$ for a pattern."""
    return pl.nth(frame.columns.index(column.name))


def _as_text(frame: pl.DataFrame, column: Column) -> pl.Expr:
    kind, values = frame.schema[column.name], _at(frame, column)
    if kind == pl.Boolean:
        return values.replace_strict({True: "yes", False: "no"}, default=None)
    return values.list.join(", ") if kind == pl.List else values.cast(pl.String)
