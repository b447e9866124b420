"""What all profiles of one model share, read from the store once."""

from dataclasses import dataclass

import polars as pl

from platctl.analysis.evaluation.accuracy_verdicts import Judgement, judge_trust
from platctl.analysis.forecast.nearby import for_curves
from platctl.analysis.forecast.predictions import Forecaster
from platctl.decisions.adviser import Adviser
from platctl.decisions.influence.rankings import influence_run, stored_ranking
from platctl.decisions.influence.sweep_starts import Starts
from platctl.decisions.practice.trials.findings import model_verdicts
from platctl.decisions.prediction.what_if import input_quantities
from platctl.plant.quantities import Quantity
from platctl.plant.verdict_of_trial import Verdict
from platctl.registry.records import ModelRecord
from platctl.store.connection import Connection
from platctl.store.memory import Memory
from platctl.store.state import read_state

_ESTABLISHED = pl.col("verdict").is_in(["supported", "inseparable", Verdict.CONFIRMED.value])


@dataclass(frozen=True, eq=False)
class Groundwork:
    starts: Starts
    quick: Forecaster
    quantities: list[Quantity]  # of the inputs, with their physical limits
    judgements: list[Judgement]  # of the properties
    swings: pl.DataFrame  # where a trial decided, with its `verdict` and its `finding`

    @classmethod
    def of(cls, connection: Connection, record: ModelRecord) -> "Groundwork":
        key = record.identity, read_state(connection)
        return _KEPT.get(connection, key, lambda: cls._read(connection, record))

    @classmethod
    def _read(cls, connection: Connection, record: ModelRecord) -> "Groundwork":
        adviser = Adviser.load(connection, record, ())
        model, starts = adviser.model, Starts.of(connection, adviser)
        swings = stored_ranking(connection, model, "swing")
        if swings.is_empty():
            swings = influence_run(connection, model, "swing", {}).frames["influence"]
        samples = model.screened(connection).samples
        return cls(
            starts,
            for_curves(adviser.forecaster),
            input_quantities(connection, model),
            judge_trust(model.metrics(connection), starts.table, samples),
            _with_trials(swings, model_verdicts(connection, record.id)),
        )

    def grades(self) -> list[str]:
        """Those of the training samples, the commonest first."""
        counts = self.starts.samples["grade"].drop_nulls().value_counts()
        return counts.sort("count", "grade", descending=[True, False])["grade"].to_list()

    def by_influence(self, property: str | None) -> list[str]:
        """The inputs by their established swings, each as a share of its property's largest."""
        swings = self.swings if property is None else self.swings.filter(property=property)
        share = (pl.col("value") / pl.col("value").max().over("property")).fill_nan(0)
        totals = swings.with_columns(share=share).group_by("parameter")
        ranked = totals.agg(sure=pl.col("share").filter(_ESTABLISHED).sum(), any=pl.sum("share"))
        ranked = ranked.sort("sure", "any", "parameter", descending=[True, True, False])
        return ranked["parameter"].to_list()


def _with_trials(swings: pl.DataFrame, verdicts: pl.DataFrame) -> pl.DataFrame:
    decided = verdicts.filter(pl.col("verdict") != Verdict.INCONCLUSIVE.value)
    swings = swings.with_columns(finding=pl.lit(None, pl.String))
    keys = "parameter", "property"
    return swings.update(decided[*keys, "verdict", "finding"], keys)


_KEPT = Memory[Groundwork](4)
