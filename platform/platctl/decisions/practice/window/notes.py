"""What to tell the user beside a window: whom it is for, how often it is hit, what is unproven."""

import numpy as np
import polars as pl

from platctl.analysis.forecast.predictions import Forecast
from platctl.analysis.optimization.region import OFF_LIMIT
from platctl.analysis.practice.window.landing import inside
from platctl.decisions.cautions import cautions
from platctl.decisions.optimization.freedom import Held
from platctl.decisions.optimization.notes import held_reason
from platctl.decisions.optimization.varied import ranges_text
from platctl.decisions.practice.refutations import refutation_notes
from platctl.decisions.practice.window.steel import WindowFigures, WindowSteel
from platctl.errors import listing
from platctl.numerics.arrays import Floats
from platctl.numerics.correlation import correlations
from platctl.plant.names import is_carbon_equivalent
from platctl.plant.specs import Limit, percent
from platctl.plant.text import counted

OFTEN = 0.8  # the share of the heats that should land in a window
_BREACHES = 1.5 * OFF_LIMIT  # a little more than an aim may have, since it is rounded
_USUAL = (0.05, 0.95)
_TIED, _TIED_ERRORS = 0.5, 4  # a correlation, and by how many standard errors it must show


def steel_notes(steel: WindowSteel) -> list[str]:
    """They also explain a refusal."""
    start, freedom, practice = steel.ground.start, steel.freedom, steel.aims.practice
    words, notes = steel.aims.forecaster.words, [*start.notes]
    if start.is_steel or len(practice.x) < practice.among:
        ends = np.quantile(practice.x[:, practice.varied], _USUAL, axis=0, method="nearest").T
        usual = (f"{n} {ranges_text([Limit(*e)])}" for n, e in zip(steel.names, ends, strict=True))
        which = f"made like {start.label}" if start.values.width else "of the commonest recipe"
        notes.append(
            f"This is for steel {which}: {len(practice.x)} of {practice.among} training"
            f" {words.heat}s, mostly at {'; '.join(usual)}."
            + " For another recipe, name a `heat=` or a `row=` of it."
            * (not start.is_steel)
        )
    for at, (name, why) in enumerate(zip(steel.names, freedom.held, strict=True)):
        if why == Held.REFUTED:
            notes.append(f"{name} keeps to its usual range, since a trial refuted its effect.")
        elif why and not freedom.counted[at]:
            reason = held_reason(freedom, at, why)
            notes.append(f"{name} keeps to its usual range, and no gain rests on it: {reason}")
    return notes + refutation_notes(start.adviser, steel.refutations)


def warnings_of(
    steel: WindowSteel, rows: pl.DataFrame, figures: WindowFigures, aim: Floats
) -> list[str]:
    """What the control room must know too."""
    practice, heat = steel.aims.practice, steel.aims.forecaster.words.heat
    each = steel.aims.forecaster.words.steel
    found, today = [*steel.ground.start.adviser.withdrawals], steel.breaches(steel.aims.start)
    found += refutation_notes(steel.ground.start.adviser, steel.refutations)
    if (lands := rows["lands_in_window"][0]) is not None and lands < OFTEN:
        worst = rows.sort("lands_inside").row(0, named=True)
        found.append(
            f"The plant's scatter is too wide to hit this window often: {percent(lands)} of"
            f" {each}s would land in it. {worst['parameter']} misses most, with a scatter of"
            f" {worst['scatter']:.2g} in a range {worst['high'] - worst['low']:.3g} wide."
        )
    if broken := [
        f"{share:.0%} would break {rule} (today {today[rule]:.0%})"
        for rule, share in steel.breaches(aim).items()
        if share > _BREACHES
    ]:
        found.append(f"Of the {each}s that are made to the aim, {' and '.join(broken)}.")
    for row in figures.record.filter(pl.col("high") < figures.chance, place="inside").to_dicts():
        which = " that the model never saw" * (row["among"] == "unseen")
        found.append(
            f"The past {heat}s inside{which} passed {percent(row['passed'])} of their tests, which"
            " is clearly less than the stated chance. Find out why before you rely on it."
        )
    made = steel.aims.forecaster.past.table.x[practice.rows][:, practice.varied]
    usual = np.quantile(made, _USUAL, axis=0, method="nearest")
    if far := [name for name, ok in zip(steel.names, inside(usual, aim), strict=True) if not ok]:
        found.append(
            f"The aim of {listing(far)} lies outside the middle 90% of this steel's {each}s, so it"
            " needs a trial first."
        )
    return found


def window_notes(
    steel: WindowSteel, box: Floats, forecast: Forecast, *, is_wider: bool
) -> list[str]:
    start, words, practice = steel.ground.start, steel.aims.forecaster.words, steel.aims.practice
    notes = steel_notes(steel) + cautions(start.adviser, start.limits.take([0]), forecast)
    if is_wider:
        notes.append(f"This window draws on the {words.heat}s of other grades than {start.grade}.")
    if unknown := [name for name, no in zip(steel.names, practice.unknown, strict=True) if no]:
        notes.append(
            f"The records show no {words.steel}s that were made to one aim of {listing(unknown)},"
            " so it is not known how often the window would be hit. State the real `scatter=`."
        )
    if tied := _tied(steel):
        notes.append(
            f"In the records, {listing(tied)} went up and down with what is varied. The chances"
            " take that to scatter on its own. If it goes on moving along, add it to `vary=`."
        )
    if both := steel.past.groups["all"].straddling(box):
        notes.append(
            f"The count outside holds {counted(both, words.heat)} whose tested steel lay partly"
            " inside."
        )
    if steel.past.unrecorded:
        notes.append(
            f"The counts leave out {counted(steel.past.unrecorded, words.heat)} without a record of"
            " every varied parameter."
        )
    if steel.aims.forecaster.past.table.cuts:
        notes.append("The records seem to lack the failed tests, so the past pass rates flatter.")
    notes.append(
        "These figures show what went together in the records, which need not be cause and effect."
        f" Only a trial on {words.steel}s chosen at random can tell."
    )
    return notes


def _tied(steel: WindowSteel) -> list[str]:
    """The inputs that matter and go with a varied one, though no scenario moves them along."""
    aims, x = steel.aims, steel.aims.practice.x
    least = max(_TIED, _TIED_ERRORS / np.sqrt(len(x)))
    tied = (abs(correlations(x[:, aims.varied], x)) >= least).any(axis=0)
    tied &= steel.freedom.evidence.matters(steel.freedom.concerned)
    follows = np.ptp(aims.centres_at([0], steel.own.support.box), axis=0) > 0
    return [
        variable.name
        for variable, is_tied in zip(aims.forecaster.model.inputs, tied & ~follows, strict=True)
        if is_tied and not (variable.name in steel.names or is_carbon_equivalent(variable.name))
    ]
