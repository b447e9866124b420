"""What a load did."""

from dataclasses import dataclass, field

import polars as pl


@dataclass(frozen=True)
class Counts:
    """read = new + corrected + unchanged + rejected + skipped, in cells of parameters and
    properties. Details are grade, dimension, condition, void, time and a sample's billet."""

    rows_read: int = 0
    lines_skipped: int = 0
    values_read: int = 0
    values_new: int = 0
    values_corrected: int = 0
    values_unchanged: int = 0
    values_rejected: int = 0
    values_skipped: int = 0
    values_removed: int = 0
    details_changed: int = 0
    retests: int = 0
    rows_vanished: int = 0


@dataclass(frozen=True)
class LoadReport:
    """`id` is None after a dry run, and where there was nothing to record.

    `corrections` sets old values beside new; `columns` has the role of a flat table's columns.
    `lost` has the heats, billets or samples that the source was found to lack, with their fates.
    """

    id: int | None
    source: str
    simulated: bool
    counts: Counts
    notes: list[str]
    rejections: pl.DataFrame
    corrections: pl.DataFrame
    columns: pl.DataFrame | None = None
    dry_run: bool = False
    lost: pl.DataFrame = field(default_factory=pl.DataFrame)
