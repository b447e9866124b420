"""The capability of every grade, worst first.

`capability_of` takes a history that is filtered already, and stores nothing. Its answer's
`steels[at]` has the values and the limit of row `at`, and
`report.charts.quality.capability.capability_chart(found, at)` draws them.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from platctl.decisions.quality.capability.histogram import Histogram, histogram_of
from platctl.decisions.quality.capability.judging import GOOD_PPK, LEAST_PPK, Row, judged
from platctl.decisions.quality.capability.order import HeatOrder
from platctl.decisions.quality.capability.steels import Steel, steels_of
from platctl.decisions.quality.capability.wording import scope_of, summary_of, table_notes
from platctl.decisions.quality.history.measures import limited_composition, measure_named
from platctl.decisions.quality.history.plant_history import Measure, PlantHistory
from platctl.errors import Code, PlatctlError
from platctl.notebook import as_html
from platctl.plant.specs import Limit, required_limits
from platctl.progress import Progress, silent
from platctl.store.analyses.runs import Receipt, Run

_COLUMNS = pl.Schema(
    {"grade": str, "property": str, "samples": int, "heats": int}
    | dict.fromkeys(("mean", "sd", "cpk", "ppk", "ppk_low", "ppk_high"), float)
    | {"failed": int, "expected_failures": float}
    | dict.fromkeys(("verdict", "condition", "band", "kind", "unit"), str)
    | dict.fromkeys(("minimum", "maximum", "failed_share", "expected_share"), float)
    | {"misfit": str, "characteristic": float, "characteristic_side": str}
    | dict.fromkeys(("lowest", "p05", "median", "p95", "highest", "effective_samples"), float)
    | {"note": str}
)


@dataclass(frozen=True, eq=False)
class Capability:
    """How far each grade keeps from its limits.

    Attributes:
        rows: One for each grade, condition, property and band: the lowest Ppk first, then those
            with limits and no index, and last those without limits. `failed` and
            `expected_failures` are counts among the `samples`.
        summary: The table in a sentence or two.
        scope: The days and dimensions that it rests on.
        notes: What holds for the whole table. A row has its own `note`.
        thresholds: The Ppk below which a row is not capable, and that from which it is capable.
    """

    rows: pl.DataFrame
    summary: str
    scope: str
    notes: list[str]
    simulated: bool
    steels: Sequence[Steel] = field(repr=False)
    receipt: Receipt = field(default_factory=Receipt)
    thresholds: tuple[float, float] = LEAST_PPK, GOOD_PPK

    def histogram(self, at: int) -> Histogram:
        """Of the row at this position."""
        return histogram_of(self.steels[at], self.rows.row(at, named=True))

    def failed_heats(self, at: int) -> list[str]:
        """The names of those with a failure in the row at this position, the newest first."""
        steel = self.steels[at]
        heats = np.unique(steel.heats[steel.failed])[::-1]
        return steel.heat_names.gather(heats).drop_nulls().to_list()

    def as_run(self, settings: dict[str, Any]) -> Run:
        rows = self.rows.with_row_index("position", 1)
        return Run(None, "capability", settings, {"capability_result": rows})

    def _repr_html_(self) -> str:
        return as_html(
            self.rows, ["Simulated data."] * self.simulated + [self.summary, *self.notes]
        )


def capability_of(
    history: PlantHistory,
    properties: Iterable[str] = (),
    require: Iterable[str] = (),
    progress: Progress = silent,
    may_be_empty: bool = False,
) -> Capability:
    """Without `properties`: every property, and each element or formula where it is limited."""
    typed = required_limits(require, lambda name: measure_named(history, name, "require").name)
    required = {measure_named(history, name, "require"): each for name, each in typed.items()}
    named = [measure_named(history, name, "properties") for name in properties]
    wanted = dict.fromkeys([*(named or history.properties), *required])
    measures = list(wanted | dict.fromkeys(() if named else limited_composition(history)))
    order = HeatOrder(history)
    steels = [
        steel
        for measure in measures
        for steel in steels_of(history, measure, required.get(measure, Limit()), order)
        if measure in wanted or steel.is_limited or steel.band
    ]
    if not steels and not may_be_empty:
        raise _nothing_to_judge(named)
    rows = []
    for done, steel in enumerate(steels):
        progress("Judging each grade", done, len(steels))
        rows.append(judged(history, steel))
    sizes = dict(history.samples["grade"].value_counts().iter_rows())
    worst_first = sorted(range(len(rows)), key=lambda at: _rank(rows[at], sizes))
    frame = pl.DataFrame([rows[at] for at in worst_first], _COLUMNS)
    steels = [steels[at] for at in worst_first]
    notes = table_notes(history, measures, steels, required)
    summary, scope = summary_of(frame, steels), scope_of(history)
    return Capability(frame, summary, scope, notes, history.simulated, steels)


def _rank(row: Row, sizes: dict[str | None, int]) -> tuple[object, ...]:
    """Rows that tie keep the order of the properties, under the largest grade first."""
    lacks = row["verdict"] == "no_limits", row["failed"] is None, "ppk" not in row
    figures = row.get("ppk", 0), -(row["failed"] or 0)
    return *lacks, *figures, -sizes[row["grade"]], row["grade"] or "", row["condition"] or ""


def _nothing_to_judge(named: Sequence[Measure]) -> PlatctlError:
    what = " or ".join(each.name for each in named) or "any property or limited element"
    return PlatctlError(
        f"None of these samples has a sound value of {what}.",
        "Widen the filters, or load lab results with `platctl.ingest_file()`.",
        code=Code.NOT_ENOUGH_DATA,
    )
