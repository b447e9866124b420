"""What a trial found, in a sentence. A ranking shows these too, and must not wait for SciPy."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from platctl.plant.text import difference_unit, interval_decimals, number
from platctl.plant.verdict_of_trial import Verdict
from platctl.store.analyses.plant_trials import verdicts_in_force
from platctl.store.connection import Connection


def amount(value: float, unit: str | None, *, signed: bool = False) -> str:
    return f"{'+' * (signed and value > 0)}{number(value)} {difference_unit(unit) or ''}".strip()


def finding(row: Mapping[str, Any]) -> str:
    """Of a row with a parameter's levels, its effect and the model's."""
    unit = row["unit"]
    places = interval_decimals(row["low"], row["high"])
    low, high = (f"{row[end]:.{places}f}".replace("-", "−") for end in ("low", "high"))
    return (
        f"{row['parameter']} from {row['low_level']:g} to {row['high_level']:g} moved"
        f" {row['property']} by {amount(row['effect'], unit, signed=True)} ({low} to {high}),"
        " where the model expects"
        f" {amount(row['model_effect'], unit, signed=True)}"
        + f", both with {row['moved_along']} moving along"
        * bool(row["moved_along"])
    )


def doubt(row: Mapping[str, Any]) -> str:
    """Of a row whose effect may be `carried_by` other inputs."""
    return f"{row['carried_by']} moved with {row['parameter']}, and may carry the effect"


def model_verdicts(connection: Connection, model_id: int) -> pl.DataFrame:
    """Those in force for this model's influences, each with its `finding` in a sentence."""
    rows = verdicts_in_force(connection, model_id)
    return rows.with_columns(finding=pl.Series(map(_told, rows.to_dicts()), dtype=pl.String))


def refutations(connection: Connection, model_id: int) -> list[tuple[str, str]]:
    """The parameter and the finding of each of this model's influences that a trial refuted."""
    refuted = model_verdicts(connection, model_id).filter(verdict=Verdict.REFUTED.value)
    return refuted["parameter", "finding"].rows()


def _told(row: dict[str, object]) -> str:
    influence = f"the influence of {row['parameter']} on {row['property']}"
    if row["verdict"] == Verdict.INCONCLUSIVE:
        reason = f": {doubt(row)}" if row["carried_by"] else ""
        return f"Trial {row['trial']} did not settle {influence}{reason}."
    return f"Trial {row['trial']} {row['verdict']} {influence}: {finding(row)}."
