"""Choosing a profile's model and steel."""

import numpy as np

from platctl.decisions.profiling.groundwork import Groundwork
from platctl.decisions.profiling.profile import Profile
from platctl.decisions.profiling.steel import Stored, find_stored, stored_steel, typical_steel
from platctl.errors import conflict
from platctl.numerics.threads import one_blas_thread
from platctl.registry.default_model import Chooser, ModelChoice, Scope
from platctl.store.connection import Connection


def opened_profile(
    connection: Connection,
    model: ModelChoice,
    grade: str | None,
    heat: str | None,
    billet: str | None,
    sample_id: int | None,
) -> Profile:
    if sum(start is not None for start in (grade, heat, sample_id)) > 1:
        remedy = "Give one of `grade=`, `heat=` and `sample_id=`."
        raise conflict("A profile has one start.", remedy, "grade" if grade else "heat")
    if billet is not None and heat is None:
        raise conflict("A billet is named within its heat.", "Add `heat=`.", "heat")
    chooser = Chooser(connection, model, Scope())
    with one_blas_thread():
        if heat is None and sample_id is None:
            record = chooser.choose(Scope(grade=grade)) if grade else chooser.in_use()
            work = Groundwork.of(connection, record)
            grade = work.starts.known_grade(grade) if grade else next(iter(work.grades()), None)
            return Profile(work, work.starts.adviser, typical_steel(work.starts, grade))
        found = find_stored(connection, chooser, heat, sample_id)
        if billet is not None:
            found = [stored for stored in found if stored.has(billet)] or found
        profiles = [_of_stored(connection, stored, billet) for stored in found]
        return min(profiles, key=_chance) if profiles[1:] else profiles[0]


def _of_stored(connection: Connection, stored: Stored, billet: str | None) -> Profile:
    work = Groundwork.of(connection, stored.record)
    adviser = work.starts.adviser
    return Profile(work, adviser, stored_steel(connection, adviser, stored, billet))


def _chance(profile: Profile) -> float:
    return float(np.nan_to_num(profile.at().found.chance[0], nan=1.0))
