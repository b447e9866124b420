"""The bands that a melt may still be rolled to, each with its own limits and its own past heats."""

from copy import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from platctl.analysis.forecast.comparable_heats import FEWEST_HEATS, Past, Peers
from platctl.analysis.forecast.predictions import Forecaster
from platctl.datasets.matrix import Matrix, numbers
from platctl.datasets.steels import band_values, without_codes
from platctl.decisions.adviser import Adviser
from platctl.decisions.specs.applied import AppliedLimits, band_text
from platctl.numerics.arrays import Integers, Mask
from platctl.plant.bands import DIMENSION, Spread
from platctl.store.connection import Connection
from platctl.store.memory import Memory

_SCREENED = Memory[Matrix](1)


@dataclass(frozen=True, eq=False)
class OpenBand:
    limits: AppliedLimits
    forecaster: Forecaster  # draws what is not known from this band's heats
    text: str = ""  # where it is one of those that the melt may be in


def open_bands(connection: Connection, adviser: Adviser, limits: AppliedLimits) -> list[OpenBand]:
    """Those with enough training heats. Just the melt's own `limits` where its band is known, or
    where the heats cannot stand for the bands."""
    own, whole = replace(limits, required={}), [OpenBand(limits, adviser.forecaster)]
    placings = [each[0].placing for each in own.properties.values() if each[0].doubt]
    if not (unknown := {name for each in placings for name in (*each.blank, *each.spread)}):
        return whole
    peers = adviser.forecaster.past.peers(limits.steels.grades[0])
    theirs, possible = _as_made(connection, adviser, own, peers, unknown)
    kinds = np.unique(theirs.bounds, axis=0, return_inverse=True)[1].ravel()
    each = (np.flatnonzero(possible & (kinds == kind)) for kind in np.unique(kinds))
    groups = [rows for rows in each if len(rows) >= FEWEST_HEATS]
    if not groups:
        return whole
    # Billets of several sizes are ordered already, so none of their bands may be left out.
    spread = any(isinstance(own.steels.at(name, [0]), Spread) for name in unknown)
    if spread and theirs.take([rows[0] for rows in groups]).on_properties() != own.on_properties():
        return whole
    return [
        OpenBand(
            replace(theirs.take(rows[:1]), required=limits.required),
            _drawing_from(adviser.forecaster, peers, rows),
            _text(theirs.take(rows)),
        )
        for rows in groups
    ]


def _text(limits: AppliedLimits) -> str:
    firsts = limits.kinds[0].tolist()
    texts = {band_text(own[row] for own in limits.properties.values()) for row in firsts}
    return " or ".join(sorted(texts))


def _as_made(
    connection: Connection, adviser: Adviser, own: AppliedLimits, peers: Peers, unknown: set[str]
) -> tuple[AppliedLimits, Mask]:
    """The melt's limits with each past heat's `unknown` values, and the heats whose values it
    could have."""
    model, rows = adviser.model, adviser.forecaster.past.table.rows[peers.rows]
    matrix = _SCREENED.get(connection, model.record.identity, lambda: model.screened(connection))
    sizes = numbers(matrix.samples[DIMENSION])[rows]
    made = band_values(adviser.specs, matrix, rows) | {DIMENSION: Spread(sizes, sizes)}
    steels, possible = own.steels.take(np.zeros(len(rows), np.intp)), np.ones(len(rows), bool)
    values: dict[str, Any] = {**steels.values, DIMENSION: steels.dimensions}
    for name in unknown:
        if name not in made:
            return own.take([0] * len(rows)), ~possible
        given, values[name] = values.get(name), without_codes(made[name])
        if not isinstance(ends := values[name], Spread):
            possible &= np.array([text is not None for text in ends])
        elif isinstance(given, Spread):
            possible &= (ends.lowest >= given.lowest) & (ends.highest <= given.highest)
        else:
            possible &= ~np.isnan(ends.lowest)
    steels = replace(steels, dimensions=values.pop(DIMENSION), values=values)
    return replace(own, steels=steels), possible


class _BandsPast(Past):
    """Has the heats of one band for those of any grade."""

    def __init__(self, past: Past, peers: Peers) -> None:
        vars(self).update(vars(past))
        self._own = peers

    def peers(self, grade: str | None) -> Peers:
        return self._own


def _drawing_from(forecaster: Forecaster, peers: Peers, rows: Integers) -> Forecaster:
    found = copy(forecaster)
    found.past = _BandsPast(found.past, replace(peers, x=peers.x[rows], rows=peers.rows[rows]))
    return found
