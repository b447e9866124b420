"""What is said of a whole capability table."""

from collections.abc import Mapping, Sequence

import polars as pl

from platctl.decisions.quality.capability.judging import LEAST_HEATS, Row
from platctl.decisions.quality.capability.pooling import pooling_notes
from platctl.decisions.quality.capability.steels import Steel
from platctl.decisions.quality.history.notes import notes_on
from platctl.decisions.quality.history.plant_history import Measure, PlantHistory
from platctl.errors import listing
from platctl.plant.specs import Limit
from platctl.plant.text import counted, number

_VERDICTS = "not_capable", "marginal", "unsure", "capable", "not_judged"
_ORDERS = {
    "number": "Heats without times are taken in the order of their numbers, for Cpk and to find"
    " campaigns.",
    "none": "Without times or running heat numbers there is no order. So Cpk is blank, and"
    " campaigns cannot be seen: if there are any, the figures are less sure than they look.",
}


def summary_of(rows: pl.DataFrame, steels: Sequence[Steel]) -> str:
    """`rows` and `steels` are worst first."""
    counts = {name: int((rows["verdict"] == name).sum()) for name in _VERDICTS}
    if not (limited := sum(counts.values())):
        return "No limits apply, so there is no Ppk. This is how the results are spread."
    verdicts = (f"{count:,} {name.replace('_', ' ')}" for name, count in counts.items() if count)
    said = [f"{counted(limited, 'row')} with limits: {', '.join(verdicts)}."]
    if (worst := rows.row(0, named=True))["ppk"] is not None:
        failed_of = f"{worst['failed']:,}" if worst["failed"] else "none"
        has = "has the lowest Ppk," if limited > 1 else "has a Ppk of"
        said.append(
            f"{steels[0].name} {has} {_with_interval(worst)}, and {failed_of} of its"
            f" {counted(worst['samples'], steels[0].noun)} failed."
        )
    if failed := int(rows.filter(verdict="not_judged")["failed"].sum()):
        said.append(f"The rows that are not judged hold {counted(failed, 'failure')}.")
    return " ".join(said)


def scope_of(history: PlantHistory) -> str:
    days = history.samples["time"].dt.date().drop_nulls().sort()
    sizes = history.samples["dimension"].drop_nulls().unique().sort()
    said = [f"Steel from {days[0]} to {days[-1]}."] if len(days) else []
    if len(sizes):
        said.append(f"Dimension {listing((f'{size:g}' for size in sizes), 4)} mm.")
    return " ".join(said)


def table_notes(
    history: PlantHistory,
    measures: Sequence[Measure],
    steels: Sequence[Steel],
    required: Mapping[Measure, Limit],
) -> list[str]:
    notes = notes_on(history, measures, required) + pooling_notes(history, measures)
    orders = {steel.order for steel in steels if steel.heats.max() + 1 >= LEAST_HEATS}
    notes += [text for order, text in _ORDERS.items() if order in orders]
    if not any(steel.is_limited or steel.band for steel in steels):
        notes.append(
            "Give a limit with `require=`, or store each grade's with `platctl.load_specs()`."
        )
    return notes


def figures_of(row: Row, noun: str) -> str:
    """A row in one short line."""
    among = counted(row["samples"], noun)
    if row["failed"] is None:
        spread = f": mean {number(row['mean'], 4)}, sd {number(row['sd'])}"
        return among + spread * (row["sd"] is not None)
    index = "No index" if row["ppk"] is None else f"Ppk {_with_interval(row)}"
    return f"{index}; {row['failed']:,} of {among} failed"


def _with_interval(row: Row) -> str:
    return "{ppk:.2f} ({ppk_low:.2f} to {ppk_high:.2f})".format_map(row)
