"""The stored proposals, and the record of which were adopted."""

from dataclasses import dataclass
from datetime import date, datetime

import polars as pl
from sqlalchemy import Connection, func, select

from platctl.store.frames import add_row, read_frame
from platctl.store.tables.adoptions import adoption
from platctl.store.tables.analyses import analysis_run
from platctl.store.tables.decisions import predicted_row, proposal, proposed_value


@dataclass(frozen=True)
class Adoption:
    """Who made which proposal the practice, and from when. `until` is its last day, if it was
    ended, and `tonnage` is a year's. A search that is adopted anew begins another `period`."""

    id: int
    created_at: datetime
    run_id: int
    period: int
    rank: int
    since: date
    until: date | None
    tonnage: float | None
    author: str
    reason: str | None

    @property
    def is_withdrawn(self) -> bool:
        return self.until is not None and self.until < self.since


def add_adoption(connection: Connection, run_id: int, **facts: object) -> Adoption:
    key = add_row(connection, adoption, proposal_run_id=run_id, **facts)
    return Adoption(*connection.execute(select(adoption).filter_by(id=key)).one())


def read_adoptions(connection: Connection) -> list[Adoption]:
    """The newest record of each period, in the order of their first days."""
    newest = select(func.max(adoption.c.id)).group_by(*adoption.c["proposal_run_id", "period"])
    query = select(adoption).where(adoption.c.id.in_(newest))
    rows = connection.execute(query.order_by(adoption.c.since, adoption.c.id))
    return [Adoption(*row) for row in rows]


def proposed_values(connection: Connection, searches: int, run_ids: list[int]) -> pl.DataFrame:
    """A row for each proposal and parameter, of so many of the newest searches and of these."""
    run, own, row, value = analysis_run.c, proposal.c, predicted_row.c, proposed_value.c
    newest = select(own.analysis_run_id).distinct().order_by(own.analysis_run_id.desc())
    wanted = {*connection.scalars(newest.limit(searches)), *run_ids}
    query = select(
        *(run.id.label("run_id"), own.position.label("rank"), run.created_at, run.model_id),
        *(row.grade, row.heat, own.saving, row.chance, own.present_chance),
        *value["parameter", "start_value", "value"],
    ).where(
        run.id.in_(wanted),
        *(each.analysis_run_id == run.id for each in (own, row, value)),
        *(each.position == own.position for each in (row, value)),
    )
    return read_frame(connection, query.order_by(run.id.desc(), own.position, value.parameter))
