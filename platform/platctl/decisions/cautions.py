"""What to tell the user beside a forecast: the limits that it is for, and what it leaves out."""

from collections.abc import Iterable

import numpy as np

from platctl.analysis.evaluation.hidden_results import chance_cautions
from platctl.analysis.forecast.comparable_heats import FEWEST_HEATS
from platctl.analysis.forecast.pass_chance import HEATS_FOR_A_CHANCE
from platctl.analysis.forecast.predictions import Forecast
from platctl.decisions.adviser import Adviser
from platctl.decisions.specs.applied import AppliedLimits, band_text
from platctl.errors import listing
from platctl.plant.specs import limits_text

_GRADES_SHOWN = 6


def cautions(adviser: Adviser, limits: AppliedLimits, found: Forecast) -> list[str]:
    """What the figures of these rows leave out."""
    notes, grades = [*adviser.withdrawals, *limits.doubts()], limits.steels.grades
    own, words = adviser.model.record.grade, adviser.forecaster.words
    for name in sorted(adviser.constants.keys() & frozenset().union(*found.departures)):
        usual = adviser.constants[name]
        shown = usual if isinstance(usual, str) else f"{usual:g}"
        notes.append(
            f"Every training {words.steel} had {name} {shown}, so the model cannot tell what"
            " another value does."
        )
    if own and (others := sum(grade not in (None, own) for grade in grades)):
        notes.append(f"{others} rows are not of grade {own}, the only one the model knows.")
    elif new := sorted({str(g) for g in np.array(grades, object)[adviser.unseen(grades)]}):
        notes.append(
            f"The model learned from no {words.heat} of {listing(new)}, so it cannot tell how that"
            " grade differs beyond its inputs."
            + " Its intervals are wider for that."
            * bool(adviser.forecaster.model.grades)
        )
    named = sorted({grade for grade in grades if grade})
    tested = adviser.model.record.tested_in
    specified = {name for g in named for name in adviser.specs.of(g).properties_in(tested)}
    if unknown := sorted(specified - set(adviser.properties)):
        notes.append(f"The chance leaves out {listing(unknown)}, which the model lacks.")
    if adviser.specs.grades and (
        bare := [
            g
            for g in named
            if not (adviser.specs.of(g).composition or adviser.specs.of(g).properties_in(tested))
        ]
    ):
        notes.append(f"There is no specification for {listing(bare)}.")
    limited = found.limited()
    scarce = limited & (adviser.forecaster.scatter.heats < HEATS_FOR_A_CHANCE)
    if scarce.any():
        notes.append(
            f"There is no chance for {listing(np.array(adviser.properties)[scarce])}: that needs"
            f" {HEATS_FOR_A_CHANCE} training {words.heat}s with a result."
        )
    if weak := [name for name in np.array(adviser.properties)[limited] if name in adviser.blind]:
        notes.append(
            f"The model is no better than the mean for {listing(weak)}, so that chance says"
            " little about these inputs."
        )
    if limited.any():
        edges = adviser.forecaster.past.table.edges
        notes += chance_cautions(
            [e for e in edges if e.grade in (None, *grades) or not all(grades)]
        )
    drawn = {grade for grade, x in zip(grades, found.x, strict=True) if np.isnan(x).any()}
    if rare := [g for g in named if g in drawn and not adviser.forecaster.past.peers(g).grade]:
        notes.append(
            f"Fewer than {FEWEST_HEATS} training {words.heat}s are of"
            f" {listing(rare)}, so unknown inputs are drawn from all grades."
        )
    return notes


def limit_lines(adviser: Adviser, limits: AppliedLimits) -> list[str]:
    """One for each grade and band."""
    condition, found = adviser.model.record.condition, dict[str, None]()
    for row in sorted(limits.kinds[0].tolist()):
        if own := limits.on_properties(row):
            grade = limits.steels.grades[row]
            band = band_text(
                each[row] for each in limits.properties.values() if adviser.specs.banded_by
            )
            steel = ", ".join(filter(None, (grade, condition))) * (grade in adviser.specs.grades)
            place = f" for {steel}" * bool(steel) + f" ({band})" * bool(band)
            found[f"Limits{place}: {limits_text(own)}."] = None
    lines = list(found)
    if len(lines) > _GRADES_SHOWN:
        return [*lines[:_GRADES_SHOWN], "`platctl.list_specs()` lists the other limits."]
    return lines


def how_to_set_limits(grades: Iterable[str | None]) -> str:
    """Stored limits belong to a grade, so steel without one gets them from the request alone."""
    stored = ", or load the grades' limits with `platctl.load_specs()`" * any(grades)
    return f'give a limit with `require=`, like "Rm>=1100"{stored}'
