"""The answer to what changed. It stands apart, so that explaining a heat never loads SciPy."""

from dataclasses import dataclass

import polars as pl

from platctl.decisions.quality.shift.words import PropertyShift, lead_note
from platctl.notebook import as_html
from platctl.registry.records import ModelRecord
from platctl.store.analyses.runs import Receipt


@dataclass(frozen=True)
class PeriodExplanation:
    """What moved the mean of a period's heats from that of the heats before it.

    Attributes:
        rows: The columns of a heat's explanation, and those of the `period_explanations` view. A
            property's contributions add up to its `shift`, which is `measured` less `typical`.
            `value` and `sd` are a parameter's in the period, and `typical_value` and `typical_sd`
            those before it, at the period's mix of grades.
        explained: The same for each property, with its sentences. The one that moved most leads.
        shifts: A row for each property that was looked at, explained or not. It `has_moved` if
            its shift, or any part of that, is more than chance.
        leads: Where the unexplained part is more than chance, the parameters outside the models
            that moved. `lead_note` says so in a sentence.
        models: Those that were used, the one for the most tests first.
        warnings: Those of the `notes` that put the whole answer in doubt.
    """

    rows: pl.DataFrame
    explained: list[PropertyShift]
    shifts: pl.DataFrame
    leads: pl.DataFrame
    models: list[ModelRecord]
    simulated: bool
    notes: list[str]
    warnings: list[str]
    receipt: Receipt

    @property
    def lead_note(self) -> str | None:
        return lead_note(self.leads) if len(self.leads) else None

    def _repr_html_(self) -> str:
        told = [text for each in self.explained for text in (*each.sentences, each.periods)]
        label = ["Simulated data."] * self.simulated
        return as_html(self.rows, filter(None, [*label, *told, self.lead_note, *self.notes]))
