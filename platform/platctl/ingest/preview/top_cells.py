"""A look at the top of a table, at all its columns at once."""

from collections.abc import Mapping, Sequence

import polars as pl

from platctl.ingest.sheet import NO_VALUE, Sheet, texts

_ROWS, _EXAMPLES, _EXAMPLE_LENGTH, _MARKERS = 2000, 4, 60, 3


def top_cells(sheet: Sheet) -> pl.DataFrame:
    """The `header` and the `cell` of each that is filled."""
    chunk = sheet.chunks[0]().head(_ROWS).drop("row", "problem").cast(pl.String)
    cells = chunk.unpivot(variable_name="header", value_name="cell")
    headers = pl.Series(sheet.headers).gather(cells["header"].cast(pl.Int64))
    return cells.with_columns(header=headers, cell=texts(cells["cell"])).drop_nulls()


def examples_in(cells: pl.DataFrame) -> dict[str, list[str]]:
    first = pl.col("cell").unique(maintain_order=True).head(_EXAMPLES).str.head(_EXAMPLE_LENGTH)
    return dict(cells.group_by("header").agg(first).iter_rows())


def markers_in(cells: pl.DataFrame, told: Mapping[str, Sequence[str]]) -> dict[str, int]:
    """Words that are nearly all that a column holds beside its numbers, with the number of such
    columns. `told` has the columns to look at, each with the markers that are known."""
    cell = pl.col("cell")
    is_number = cell.str.replace(",", ".").cast(pl.Float64, strict=False).is_not_null()
    mixed = cells.filter(is_number.any().over("header"), ~cell.str.contains(r"[\d=;]"))
    words = mixed.filter(~cell.str.to_uppercase().is_in(NO_VALUE)).group_by("header", "cell").len()
    untold = [header in told and word not in told[header] for header, word, _ in words.iter_rows()]
    words = words.filter(pl.Series(untold, dtype=pl.Boolean))
    usual = words.filter(pl.col("len") > 0.9 * pl.col("len").sum().over("header"))
    counts = usual.group_by("cell").len().sort("len", "cell", descending=[True, False])
    # A sign in a single column, such as + beside 0, is more likely a code.
    likely = counts.filter((pl.col("len") > 1) | cell.str.contains(r"\p{L}"))
    return dict(likely.head(_MARKERS).iter_rows())
