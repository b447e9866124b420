"""The trials that have refuted what a proposal rests on, since it was found."""

from typing import Any

import polars as pl

from platctl.decisions.practice.proposals.stored_proposal import StoredProposal
from platctl.plant.text import difference_unit, interval_decimals
from platctl.plant.verdict_of_trial import Verdict
from platctl.store.analyses.plant_trials import verdicts_in_force
from platctl.store.connection import Connection


def refutations(connection: Connection, proposal: StoredProposal) -> list[str]:
    """A sentence for each. A search that came after a trial has allowed for it."""
    refuted = verdicts_in_force(connection, proposal.model.id).filter(
        pl.col("parameter").is_in(proposal.moves["parameter"].to_list()),
        pl.col("property").is_in(proposal.concerned),
        pl.col("effect_run_id") > proposal.run_id,
        verdict=Verdict.REFUTED.value,
    )
    return [
        f"Trial {row['trial']} has refuted an effect that this proposal rests on:"
        f" {trial_result(row)}, where {_signed(row, 'model_effect')} was expected."
        for row in refuted.to_dicts()
    ]


def trial_result(row: dict[str, Any]) -> str:
    """Of a trial's effect, in words that need no model."""
    steel = f" of {row['grade']}" * bool(row["grade"])
    unit = f" {difference_unit(row['unit'])}" * (row["unit"] not in (None, "", row["property"]))
    return (
        f"in {row['heats']} heats{steel}, raising {row['parameter']} from {row['low_level']:g} to"
        f" {row['high_level']:g} moved {row['property']} by {_signed(row, 'effect')}{unit}"
        f" (95% interval {_signed(row, 'low')} to {_signed(row, 'high')})"
    )


def _signed(row: dict[str, Any], name: str) -> str:
    return f"{row[name]:+.{interval_decimals(row['low'], row['high'])}f}".replace("-", "−")
