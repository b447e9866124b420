"""A mark of everything that answers rest on, so that a server can tell when its own are stale."""

from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import Connection, exists, select

from platctl.store.connection import SNAPSHOT
from platctl.store.tables.adoptions import adoption
from platctl.store.tables.decisions import spec_version
from platctl.store.tables.models import model_event
from platctl.store.tables.plant import load
from platctl.store.tables.plant_trials import plant_trial_verdict
from platctl.store.tables.reviews import exclusion

# With its time, since a restored store gives the same numbers out again.
Newest = tuple[int, datetime] | None


@dataclass(frozen=True)
class StoreState:
    """The number and time of the newest load, event of a model, version of the specifications,
    exclusion, verdict of a plant trial and adoption. Each is None where there is none yet."""

    load: Newest
    model_event: Newest
    specs: Newest
    exclusion: Newest
    simulated: bool
    trial_verdict: Newest = None
    adoption: Newest = None

    def predicts_as(self, other: "StoreState") -> bool:
        """Whether a search would find the same. An adoption changes none."""
        return replace(self, adoption=None) == replace(other, adoption=None)

    @property
    def has_loads(self) -> bool:
        return self.load is not None

    @property
    def has_models(self) -> bool:
        return self.model_event is not None


_NEWEST = select(
    *(
        select(column).order_by(table.c.id.desc()).limit(1).scalar_subquery()
        for table in (load, model_event, spec_version, exclusion, plant_trial_verdict, adoption)
        for column in (table.c.id, table.c.created_at)
    ),
    exists().where(load.c.simulated),
)


def read_state(connection: Connection) -> StoreState:
    known: dict[str, StoreState] = connection.info.get(SNAPSHOT, {})
    if "state" not in known:
        *marks, simulated = connection.execute(_NEWEST).one()
        pairs = zip(marks[::2], marks[1::2], strict=True)
        loaded, event, specs, excluded, *practice = (
            None if key is None else (key, at) for key, at in pairs
        )
        known["state"] = StoreState(loaded, event, specs, excluded, bool(simulated), *practice)
    return known["state"]
