"""Which plant trials there are, and what they have found."""

from collections.abc import Collection
from datetime import datetime

import polars as pl

from platctl.plant.verdict_of_trial import Verdict
from platctl.store.analyses.plant_trials import (
    newest_effects,
    read_assignments,
    read_trials,
)
from platctl.store.connection import Connection

_LISTED = pl.Schema(
    {"name": str, "grade": str, "parameters": str, "heats": int, "assigned": int, "analysed": int}
    | {"confirmed": str, "refuted": str, "proposal_run_id": int, "model_id": int, "run_id": int}
    | {"created_at": datetime, "author": str}
)


def listed_trials(connection: Connection) -> pl.DataFrame:
    """Newest first."""
    effects, assigned = newest_effects(connection), read_assignments(connection).filter("standing")
    rows = []
    for plan in read_trials(connection).reverse().to_dicts():
        own = effects.filter(plan_run_id=plan["run_id"])
        plan["parameters"] = ", ".join(own["parameter"].unique(maintain_order=True))
        plan["assigned"] = len(assigned.filter(plan_run_id=plan["run_id"]))
        plan["analysed"] = own["heats"].max()
        for verdict in Verdict.CONFIRMED.value, Verdict.REFUTED.value:
            pairs = own.filter(verdict=verdict)["parameter", "property"].rows()
            plan[verdict] = ", ".join(map(" on ".join, pairs)) or None
        rows.append([plan[name] for name in _LISTED])
    return pl.DataFrame(rows, _LISTED, orient="row")


def related_trials(
    connection: Connection, proposal: int | None = None, parameters: Collection[str] = ()
) -> pl.DataFrame:
    """The trials that test a proposal of this search, or vary any of these parameters.

    There is a row for each `trial`, `parameter` and `property`, newest trial first, with `grade`,
    `proposal_run_id`, `proposal_rank`, `planned_heats`, `assigned`, `low_level` and `high_level`.
    Its newest analysis gives `heats`, `effect`, `low`, `high`, `model_effect` and `verdict`, which
    are blank before the first. Those are for the trial's own model; see `model_verdicts`.
    """
    is_related = pl.col("parameter").is_in(list(parameters))
    if proposal is not None:
        is_related |= pl.col("proposal_run_id").eq_missing(proposal)
    assigned = read_assignments(connection).group_by("plan_run_id")
    counts = assigned.agg(assigned=pl.col("standing").sum().cast(pl.Int64))
    rows = newest_effects(connection).filter(is_related).join(counts, "plan_run_id", "left")
    rows = rows.with_columns(pl.col("assigned").fill_null(0))
    return rows.sort(-pl.col("plan_run_id"), "parameter", "property")
