"""What plant trials say of a model's influences, whichever model they were planned with.

A trial measures the plant. So each model is asked what the trial's move would do, and its answer is
held against the trial's interval.
"""

from collections.abc import Mapping, Sequence
from functools import cache

import polars as pl

from platctl.errors import Code, PlatctlError
from platctl.plant.verdict_of_trial import Verdict, verdict_of
from platctl.registry.predictor import Predictor
from platctl.registry.records import ModelRecord, model_records
from platctl.registry.stored_model import StoredModel
from platctl.registry.trial_steel import TrialSteel
from platctl.store.analyses.plant_trials import add_verdicts, newest_effects, verdicts_in_force
from platctl.store.analyses.stored_runs import rows_of
from platctl.store.connection import Connection

_INFLUENCE = "parameter", "property"


def judge_models(connection: Connection, only: int | None = None) -> None:
    """Bring the verdicts up to date, after a trial's analysis or for one new model."""
    effects = newest_effects(connection).drop_nulls("effect_run_id")
    if effects.is_empty():
        return
    records = {record.id: record for record in model_records(connection)}
    steel = cache(lambda plan, run: TrialSteel.read(connection, plan, run))
    moves = cache(lambda run: rows_of(connection, run, "plant_trial_move")[0])

    @cache  # a refreshed model has the effects of the one that was trained
    def opened(trained_id: int) -> Predictor | None:
        try:
            return StoredModel.load(connection, records[trained_id]).predictor
        except PlatctlError as error:
            if error.code != Code.DAMAGED_RECORD:
                raise
            return None

    @cache
    def expected(trained_id: int, plan: int, run: int, parameter: str) -> dict[str, float]:
        changes = dict(moves(run).filter(parameter=parameter)["moved", "change"].rows())
        predictor = opened(trained_id)
        return steel(plan, run).effects(predictor, parameter, changes) if predictor else {}

    for record in records.values() if only is None else [records[only]]:
        judged = []
        for row in effects.iter_rows(named=True):
            if not _is_for(record, records[row["model_id"]], row["grade"]):
                continue
            asked = record.trained_id, row["plan_run_id"], row["effect_run_id"], row["parameter"]
            if (effect := expected(*asked).get(row["property"])) is not None:
                is_fair = row["followed"] and not row["carried_by"]
                verdict = verdict_of(row["low"], row["high"], effect, is_fair)
                judged.append(row | {"model_effect": effect, "verdict": verdict.value})
        if judged:
            known = verdicts_in_force(connection, record.id)
            new = _in_force(judged).join(known, [*_INFLUENCE, "effect_run_id"], "anti")
            add_verdicts(connection, record.id, new)


def _is_for(model: ModelRecord, planned: ModelRecord, grade: str | None) -> bool:
    """Whether the model is for the trial's steel."""
    pairs = (model.dimension, planned.dimension), (model.grade, grade)
    return model.condition == planned.condition and all(None in p or p[0] == p[1] for p in pairs)


def _in_force(judged: Sequence[Mapping[str, object]]) -> pl.DataFrame:
    """On each grade, the newest trial that decided. A refutation on any grade then stands."""
    verdict = pl.col("verdict")
    return (
        pl.DataFrame(judged, infer_schema_length=None)
        .sort(verdict != Verdict.INCONCLUSIVE.value, "plan_run_id")
        .unique([*_INFLUENCE, "grade"], keep="last")
        .sort(verdict.cast(pl.Enum(Verdict)), "plan_run_id")
        .unique(_INFLUENCE, keep="last", maintain_order=True)
    )
