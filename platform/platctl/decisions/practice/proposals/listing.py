"""The stored proposals, with the state of those that were adopted."""

from datetime import date

import polars as pl

from platctl.decisions.practice.proposals.in_practice import in_practice
from platctl.store.analyses.proposals import proposed_values
from platctl.store.connection import Connection

_ADOPTED = pl.Schema(
    {"run_id": int, "rank": int, "adoption_id": int, "since": date, "until": date}
    | {"adopted_by": str}
)
_KEYS = "run_id", "rank"


def listed_proposals(connection: Connection, searches: int) -> pl.DataFrame:
    records = [
        (own.run_id, own.rank, own.id, own.since, each.last_day, own.author)
        for each in in_practice(connection)
        for own in [each.adoption]
    ]
    adopted = pl.DataFrame(records, _ADOPTED, orient="row").unique(_KEYS, keep="last")
    values = proposed_values(connection, searches, adopted["run_id"].to_list())
    moves = [
        f"{name} {old:g} to {new:g}" if old != new else None
        for name, old, new in values["parameter", "start_value", "value"].rows()
    ]
    joined = pl.col("change").drop_nulls().str.join(", ").replace("", "nothing")
    rows = values.with_columns(change=pl.Series(moves, dtype=pl.String))
    rows = rows.group_by(_KEYS, maintain_order=True).agg(
        pl.first("created_at", "model_id", "grade", "heat"),
        joined,
        pl.first("saving", "present_chance", "chance"),
    )
    return rows.join(adopted, _KEYS, "left", maintain_order="left")
