"""How a case's grade and date set it apart from the typical heat."""

from dataclasses import replace

import numpy as np

from platctl.analysis.explanation.contributions import Circumstance
from platctl.decisions.explanation.worst_case import Case
from platctl.errors import listing
from platctl.numerics.factors import normal_factor
from platctl.plant.text import number
from platctl.registry.offsets import DOUBT_PER_VARIANCE, Standing


def circumstances(case: Case) -> tuple[Standing, list[Circumstance], list[str]]:
    """The typical heat's standing, what the case has beyond it, and notes on that.

    The typical heat has the grade of the heats that it is made from, and the level 0.
    """
    forecaster, grade = case.adviser.forecaster, case.keys["grade"][0]
    model, usual_grade = forecaster.model, forecaster.past.peers(grade).grade
    standing = forecaster.standing(forecaster.typical(grade).x[None], [usual_grade])
    offset, found, notes = case.standing.shift[0], [], []
    if model.level:
        (level, undated), (doubt, _) = model.level.at(np.array([case.time, np.nan]))
        standing, offset = replace(standing, shift=standing.shift - undated), offset - level
        reach = normal_factor(0.9) * np.sqrt(doubt / DOUBT_PER_VARIANCE)
        found.append(Circumstance("level", level, reach))
        if np.isnan(case.time) and model.level.moves[case.properties].any():
            notes.append("It has no time, so its level is that expected for coming heats.")
    if model.grades and len(model.grades.names) > 1:
        beyond = 0 * offset if usual_grade else offset - standing.shift[0]
        found.insert(0, Circumstance("grade", beyond))
        if usual_grade:
            sizes = (
                f"{v.name} {'+' * (size > 0)}{number(size)} {v.unit or ''}".strip()
                for v, size in ((model.properties[at], float(offset[at])) for at in case.properties)
            )
            notes.append(
                f"The offset of {grade} ({listing(sizes)}) is in the typical value too, so it adds"
                " nothing to the gap."
            )
        elif not grade:
            notes.append("It states no grade, so the grade's offset is guessed from its inputs.")
    return standing, found, notes
