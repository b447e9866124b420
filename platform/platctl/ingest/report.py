"""What a load did."""

from dataclasses import asdict, dataclass, field

import polars as pl

from platctl.notebook import as_html
from platctl.store.connection import Store
from platctl.store.loads import history, source_lists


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

    @property
    def warnings(self) -> list[str]:
        if self.columns is None or "property" in self.columns["role"]:
            return []
        return [
            "No column is a property, so these rows cannot train a model. Load the table again"
            " with `properties='NAME=COL'`, as in `properties='Rm=tensile'`."
        ]

    def _repr_html_(self) -> str:
        details = (self.columns, self.corrections, self.rejections, self.lost)
        tables = (as_html(table) for table in details if table is not None and table.height)
        return LoadReports([self])._repr_html_() + "".join(tables)


class LoadReports(list[LoadReport]):
    """The loads of a mapping's sources."""

    def frame(self) -> pl.DataFrame:
        """A row for each load, with its counts."""
        return pl.DataFrame(
            [
                {"id": r.id, "source": r.source, "simulated": r.simulated} | asdict(r.counts)
                for r in self
            ]
        )

    def _repr_html_(self) -> str:
        lines = ["A dry run: nothing was stored."] * any(report.dry_run for report in self)
        lines += [f"{r.source}: {line}" for r in self for line in (*r.warnings, *r.notes)]
        return as_html(self.frame(), lines)


def stored_report(store: Store, load_id: int, corrections: int | None) -> LoadReport:
    with store.reading() as connection:
        history.numbered(history.past_loads(connection), load_id)
        row = history.loads_overview(connection).filter(id=load_id).row(0, named=True)
        undone = [f"It was undone by load {row['undone_by']}."] if row["undone_by"] else []
        return LoadReport(
            load_id,
            row["source"],
            row["simulated"],
            Counts(**{name: row[name] for name in asdict(Counts())}),
            [*history.notes_of(connection, load_id), *undone],
            history.rejections_of(connection, load_id),
            history.corrections_of(connection, load_id, corrections),
            lost=source_lists.lost_rows(connection, load_id),
        )
