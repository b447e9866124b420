"""How results show in a notebook: as a table, with their notes above it."""

from collections.abc import Iterable
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl


def as_html(table: "pl.DataFrame | None", lines: Iterable[object] = ()) -> str:
    """What a result's `_repr_html_` returns. Polars escapes the table's own text."""
    text = "".join(f"<p>{escape(str(line))}</p>" for line in lines)
    return text if table is None else text + table._repr_html_()
