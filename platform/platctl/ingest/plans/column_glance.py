"""A rough look at a column before it is parsed, to tell what its header means."""

import polars as pl

from platctl.ingest.plans.plan import Slot
from platctl.ingest.sheet import Sheet, texts
from platctl.plant.results import result_name


def first_cells(sheet: Sheet, header: str) -> pl.Series:
    if not sheet.chunks:
        return pl.Series(dtype=pl.String)
    return texts(next(sheet.column(header)))


def typical_value(cells: pl.Series) -> float | None:
    """The median of the cells that are plain numbers, with either decimal mark."""
    values = cells.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    return values.drop_nans().quantile(0.5)


def holds_result(sheet: Sheet, slot: Slot) -> bool:
    """Whether a parameter is something that the lab measured on the specimen."""
    named = result_name(slot.quantity.name, slot.quantity.unit)
    return bool(named and named.fits(typical_value(first_cells(sheet, slot.column))))
