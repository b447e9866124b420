"""Whether a row's numbers are a statistic of other rows, such as their mean."""

from functools import cache

import polars as pl

from platctl.ingest.sheet import TYPED, Sheet

_COLUMNS_COMPARED = 12
_LABELS_TRIED = 24
_ROWS_PER_LABEL = 3
_CELLS = pl.exclude("row")
_STATISTICS = {
    "sum": _CELLS.sum(),
    "mean": _CELLS.mean(),
    "median": _CELLS.median(),
    "min": _CELLS.min(),
    "max": _CELLS.max(),
    "range": _CELLS.max() - _CELLS.min(),
    "count": _CELLS.count(),
    "deviation": _CELLS.std(),
    "deviation of all": _CELLS.std(ddof=0),
}

# By statistic and column, its value.
_Figures = dict[str, dict[str, float | None]]


def labels_of_statistics(sheet: Sheet, odd: pl.DataFrame, keys: list[str]) -> list[str]:
    """The labels whose rows mostly hold a statistic of the group above them, or of the table.

    `odd` has each doubtful `row`, its `label`, and whether that is `known`, `sure` or `bare`.
    """
    tried = odd.filter(~pl.col("sure")).group_by("label").head(_ROWS_PER_LABEL).sort("row")
    labels = tried["label"].unique(maintain_order=True).tail(_LABELS_TRIED)
    if (tried := tried.filter(pl.col("label").is_in(labels.implode()))).is_empty():
        return []
    is_tried = pl.col("row").is_in(tried["row"].implode())
    written = pl.concat(piece().filter(is_tried) for piece in sheet.chunks).drop("problem", *keys)
    numeric = [c.name for c in written.select(_number(_CELLS)) if c.count()][:_COLUMNS_COMPARED]
    if not numeric:
        return []
    table = pl.concat(p("row", *numeric).select("row", _number(_CELLS)) for p in sheet.chunks)
    is_odd = pl.col("row").is_in(odd["row"].implode())
    table = table.with_columns(group=(~is_odd & is_odd.shift(fill_value=False)).cum_sum())
    body = table.filter(~is_odd)

    @cache
    def figures(group: int | None) -> _Figures:
        rows = (body if group is None else body.filter(group=group)).drop("group")
        return {name: rows.select(e).row(0, named=True) for name, e in _STATISTICS.items()}

    verdicts = []
    tried = tried.with_columns(once=pl.col("label").is_unique())
    rows = tried["known", "bare", "once"], written[numeric], table.filter(is_tried)
    for (known, bare, once), cells, (_, *values, group) in zip(
        *(r.rows() for r in rows), strict=True
    ):
        stated = {
            c: (v, t) for c, v, t in zip(numeric, values, cells, strict=True) if v is not None
        }
        # A single retest may well lie in the middle of the few rows above it.
        groups = {None: 2} if bare else {None: 2, group: 3 if once else 2}
        verdicts.append(
            any(_holds(stated, figures(g), 0 if known else n, bare=bare) for g, n in groups.items())
        )
    votes = tried.with_columns(holds=pl.Series(verdicts)).group_by("label").agg(pl.mean("holds"))
    return votes.filter(pl.col("holds") > 0.5)["label"].to_list()


def _holds(
    stated: dict[str, tuple[float, str]], figures: _Figures, fewest: int, *, bare: bool
) -> bool:
    """`fewest` columns that vary must agree. A row without a label is a sum or a mean, if any."""
    stated = {column: cell for column, cell in stated.items() if figures["count"][column]}
    varying = sum(bool(figures["range"][column]) for column in stated)
    several = sum((figures["count"][column] or 0) > 1 for column in stated)
    if not any(value for value, _ in stated.values()):
        return False
    names = ["sum"] if several > 1 else []
    if varying >= fewest and not bare:
        names = list(figures)
    elif varying > 2:
        names.append("mean")
    return any(
        all(_rounds_to(figures[name][column], *cell) for column, cell in stated.items())
        for name in names
    )


def _rounds_to(exact: float | None, value: float, written: str) -> bool:
    decimals = len(written.strip(" %").replace(",", ".").partition(".")[2])
    return exact is not None and abs(exact - value) <= max(0.51 * 10**-decimals, 1e-4 * abs(value))


def _number(cells: pl.Expr) -> pl.Expr:
    return cells.str.strip_chars(f" %{TYPED}").str.replace(",", ".").cast(pl.Float64, strict=False)
