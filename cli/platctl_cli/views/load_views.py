"""Printing what a load did."""

from typing import TYPE_CHECKING

import platctl
from platctl_cli import output
from platctl_cli.output import Format
from platctl_cli.wording import in_own_words

if TYPE_CHECKING:
    import polars as pl


_LOST_SHOWN = 50


def summary(report: "platctl.LoadReport", form: Format = Format.TABLE) -> None:
    counts = report.counts
    source = report.source + (" (simulated)" if report.simulated else "")
    if report.dry_run:
        title = f"Dry run of {source}, nothing stored"
    else:
        title = f"Load {report.id}, {source}" if report.id else f"Nothing new in {source}"
    rows = "1 row" if counts.rows_read == 1 else f"{counts.rows_read:,} rows"
    output.say(f"{title}: {rows}", "bold", form=form)
    lines = [
        f"{counts.values_read:,} values read = {counts.values_new:,} new"
        f" + {counts.values_corrected:,} corrected + {counts.values_unchanged:,} unchanged"
        f" + {counts.values_rejected:,} rejected + {counts.values_skipped:,} skipped"
    ]
    for count, text in (
        (counts.values_removed, "Values that the source no longer gives, moved to the history"),
        (counts.details_changed, "Changes of grade, dimension, condition, void, time or billet"),
        (counts.retests, "Retests, which repeat a sample's key"),
        (counts.rows_vanished, "Rows that have vanished at the source, and are kept"),
        (counts.lines_skipped, "Lines skipped as blank or no data"),
    ):
        lines += [f"{text}: {count:,}"] if count else []
    for line in (*lines, *report.notes):
        output.relay(f"  {line}", form=form)


def rejections(report: "platctl.LoadReport", most: int, form: Format = Format.TABLE) -> None:
    for place, row, column, cell, reason in report.rejections.head(most).rows():
        what = f"{column} is {cell}; " if column else ""
        output.say(
            f"  Rejected: {place} row {row}: {what}{in_own_words(reason)}.", "yellow", form=form
        )
    if (rest := report.rejections.height - most) > 0:
        where = f"; `platctl loads show {report.id}` lists them all" if report.id else ""
        output.say(f"  And {rest:,} more{where}.", "yellow", form=form)


def lost_rows(lost: "pl.DataFrame") -> None:
    if lost.height:
        shown = lost.head(_LOST_SHOWN)
        title = f"Rows that the source lost ({shown.height} shown; the view lost_rows has them all)"
        output.table(shown, title=title)


def corrections(changes: "pl.DataFrame") -> None:
    def shown(row: dict[str, object], prefix: str) -> str:
        parts = (row[prefix + name] for name in ("qualifier", "value", "text_value"))
        return "".join(f"{p:.12g}" if isinstance(p, float) else str(p or "") for p in parts)

    names = ["heat", "billet", "sample", "parameter"]
    rows = [
        [*(row[name] for name in names), shown(row, ""), shown(row, "new_") or "(removed)"]
        for row in changes.iter_rows(named=True)
    ]
    if rows:
        title = f"Replaced values ({len(rows)} shown; the view value_history keeps them all)"
        output.rows([*names, "was", "now"], rows, title=title)
