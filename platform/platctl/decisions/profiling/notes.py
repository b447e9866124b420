"""What to tell the user beside a profile."""

import polars as pl

from platctl.analysis.evaluation.accuracy_verdicts import Trust
from platctl.decisions.adviser import Adviser
from platctl.decisions.cautions import cautions
from platctl.decisions.prediction.answer import on_standing, unbounded_notes
from platctl.decisions.prediction.scored_rows import Scored
from platctl.decisions.profiling.groundwork import Groundwork
from platctl.decisions.profiling.setting import ProfileSetting
from platctl.decisions.profiling.steel import Steel
from platctl.errors import listing


def cautions_for(
    groundwork: Groundwork, adviser: Adviser, steel: Steel, setting: ProfileSetting
) -> list[str]:
    standing = steel.standing.take([0])
    part = Scored(adviser, steel.keys, pl.DataFrame(), setting.found, {}, standing, setting.applied)
    notes = [
        " ".join([f"Do not act on the curves of {judged.output.name}.", *judged.reasons])
        for judged in groundwork.judgements
        if judged.trust == Trust.NONE
    ]
    notes += [
        " ".join([f"Use the curves of {judged.output.name} with care.", *judged.reasons])
        for judged in groundwork.judgements
        if judged.trust == Trust.CARE
    ]
    notes += [
        f'{name} is set to what sensors write for "not measured", so it counts as unknown.'
        for name in setting.unknown
        if name in setting.changes
    ]
    notes += adviser.on_refuted(setting.changes)
    notes += cautions(adviser, setting.applied, setting.found)
    notes += unbounded_notes(part, 0.9) + on_standing(part)
    return notes + adviser.model.notes * adviser.model.record.is_of_older_method


def remarks_on(adviser: Adviser, steel: Steel, setting: ProfileSetting) -> list[str]:
    word, notes = adviser.forecaster.words.steel, list(steel.notes)
    if setting.unknown:
        notes.append(
            f"Not known for this {word}: {listing(setting.unknown, 8)}. Such inputs are drawn from"
            f" comparable training {word}s, and the intervals and chances allow for that. A curve"
            " along one of them is for steel where it is known, so it can pass beside the dot."
        )
    if setting.averaged:
        notes.append(
            f"The heat's samples differ in {listing(setting.averaged)}. Until that is set, the"
            " prediction is for the mean, the interval spans them all, and the chance is the"
            " riskiest's."
        )
    if steel.standing.has_own[0]:
        notes.append(
            f"The {word}'s own lab results count, so the figures are for a further test of it. They"
            f" count less as the setting makes it another {word}."
        )
    elif adviser.trained_on(pl.Series([steel.key("heat")], dtype=pl.String))[0]:
        notes.append("The model learned from this heat, so it has seen its results.")
    return notes
