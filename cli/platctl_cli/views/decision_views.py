"""How predictions and chances read in the terminal."""

from typing import TYPE_CHECKING

import platctl
from platctl import listing
from platctl_cli import output

if TYPE_CHECKING:
    import polars as pl


_NAMES = ("rank", "row", "heat", "billet", "sample")
_FLAGS = ("extrapolation", "trained_on", "own_results")
_EXPLAINED = (*_FLAGS, "extrapolated", "filled", "off_spec", "present_chance", "trial_first")
_CHANCES = ("chance", "present_chance")


def print_forecasts(rows: "pl.DataFrame", title: str) -> None:
    """The chance and its flags come first, and then each property in one column."""
    percent = platctl.percent
    rows = output.without_unset_flags(output.without_blank_columns(rows), *_FLAGS)
    columns = rows.to_dict(as_series=False)
    for name in list(columns):
        if name in columns and f"{name}_low" in columns:
            parts = zip(
                columns[name], columns.pop(f"{name}_low"), columns.pop(f"{name}_high"), strict=True
            )
            columns[name] = [output.interval(*part) for part in parts]
            if chances := columns.pop(f"{name}_chance", None):
                cells = zip(columns[name], chances, strict=True)
                columns[name] = [f"{text} {percent(chance):>4}" for text, chance in cells]
    for name in {"filled", "extrapolated"} & columns.keys():
        columns[name] = [text and listing(text.split(", "), 3) for text in columns[name]]
    for name in columns.keys() & _CHANCES:
        columns[name] = [f"{percent(chance):>{len(name)}}" for chance in columns[name]]
    first = [name for name in (*_NAMES, *_CHANCES, *_FLAGS, "off_spec") if name in columns]
    names = list(dict.fromkeys([*first, *columns]))
    cells_by_row = zip(*(columns[name] for name in names), strict=True)
    output.rows(names, cells_by_row, title=title, together=len(first))
    output.legend(*(name for name in names if name in _EXPLAINED))


def print_receipt(receipt: "platctl.Receipt") -> None:
    if receipt.failure:
        output.warn(f"This answer was not stored. {receipt.failure}")
    elif receipt.run_ids:
        output.fact("Stored as run", listing(receipt.run_ids))
        output.note(f"Stored as run {listing(receipt.run_ids)}.", "dim")
