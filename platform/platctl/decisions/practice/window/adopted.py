"""The adopted proposals beside a window, so that the control room never gets two aims."""

from datetime import date

import numpy as np

from platctl.decisions.optimization.bands import own_band
from platctl.decisions.optimization.start import Start
from platctl.decisions.practice.proposals.in_practice import InPractice, in_practice
from platctl.decisions.practice.window.steel import WindowSteel
from platctl.errors import listing
from platctl.numerics.arrays import Floats
from platctl.store.connection import Connection


def adopted_for(connection: Connection, start: Start) -> list[InPractice]:
    """Those that hold for this steel today, or will."""
    model = start.adviser.model.record
    steel = start.grade, model.dimension, model.condition, own_band(start)
    adopted = (each for each in in_practice(connection) if each.is_in_force(date.today(), date.max))
    return [each for each in adopted if each.proposal.is_for(steel)]


def with_adopted_aims(
    steel: WindowSteel, adopted: list[InPractice], box: Floats, aim: Floats
) -> tuple[Floats, list[str], list[str]]:
    """An adopted aim that lies in the window is the window's own. Then come the warnings, for
    proposals with an aim outside it, and the notes for the others."""
    aim, warnings, notes = aim.copy(), list[str](), list[str]()
    usual = dict(
        zip(
            (each.name for each in steel.aims.forecaster.model.inputs),
            np.median(steel.aims.practice.x, axis=0),
            strict=True,
        )
    )
    for each in adopted:
        taken, outside, unlearned = [], [], []
        for name, old, new in each.proposal.moves["parameter", "start_value", "value"].rows():
            at = steel.names.index(name) if name in steel.names else None
            if at is not None and box[0, at] <= new <= box[1, at]:
                aim[at] = new
                taken.append(name)
            elif at is not None:
                outside.append(f"{name} {new:g}")
            elif abs(usual.get(name, new) - old) < abs(usual.get(name, new) - new):
                unlearned.append(name)
        sentences = (
            taken and f"The aim of {listing(taken)} is taken from it.",
            outside and f"Its {listing(outside)} lies outside this window, so settle which holds.",
            unlearned and f"The chances take {listing(unlearned)} as it was before.",
        )
        if told := [text for text in sentences if isinstance(text, str)]:
            opening = f"{each.proposal.name.capitalize()} is adopted from {each.adoption.since}."
            (warnings if outside else notes).append(" ".join([opening, *told]))
    return aim, warnings, notes
