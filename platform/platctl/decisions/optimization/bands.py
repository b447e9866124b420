"""Which band's limits an optimisation must meet. One search has one set of limits."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from platctl.analysis.forecast.comparable_heats import FEWEST_HEATS
from platctl.datasets.steels import band_values
from platctl.decisions.optimization.start import Start
from platctl.decisions.optimization.varied import Varied
from platctl.decisions.specs.applied import AppliedLimits
from platctl.errors import conflict, listing
from platctl.plant.bands import Spread
from platctl.plant.specs import Limit
from platctl.store.connection import Connection

_BESIDE = 1e-9  # an edge, and more than a band's value is rounded by


def in_its_band(connection: Connection, start: Start, varied: Sequence[Varied]) -> Start:
    specs, inputs = start.adviser.specs, start.adviser.forecaster.model.inputs
    moves = {
        each: Limit(each.ranges[0].low, each.ranges[-1].high).over(
            Limit(inputs[each.position].low, inputs[each.position].high)
        )
        for each in varied
        if each.name in specs.band_parameters
    }
    if specs.band_parameters and not start.values.width:
        start = _in_usual_band(connection, start, {v.name: ends for v, ends in moves.items()})
    aimed = start.limits.with_values({v.name: Spread(e.low, e.high) for v, e in moves.items()})
    for each, ends in moves.items():
        _check_one_band(aimed, each, ends)
    if any(_binding(aimed, row) != _binding(aimed) for row in _own(aimed).kinds[0].tolist()):
        start.notes.append(
            f"The {start.label} lies in several bands ({listing(_bands(aimed))}), and the strictest"
            " limits among them hold for all of it. For one band alone, start from a `sample=`."
        )
    return replace(start, limits=aimed, present=start.limits)


def band_of(start: Start) -> str:
    """For after the limits, such as " (16 < thickness <= 40)"."""
    bands = _bands(start.limits)
    return f" ({bands[0]})" if len(bands) == 1 else ""


def own_band(start: Start) -> str | None:
    """The one band of the grade's own limits that the steel is surely in, as it is stored."""
    own = replace(start.limits, required={}, names=sorted(start.limits.names))
    bands = own.bands().unique().to_list()
    return bands[0] if len(bands) == 1 and not own.doubts() else None


def _bands(limits: AppliedLimits) -> list[str]:
    return _own(limits).bands().drop_nulls().unique(maintain_order=True).to_list()


def _own(limits: AppliedLimits) -> AppliedLimits:
    """A requirement takes the place of the grade's limit, and so would hide that limit's band."""
    return replace(limits, required={})


def _binding(limits: AppliedLimits, row: int | None = None) -> object:
    """The grade's limits and the required ones, which must all hold."""
    own, asked = _own(limits).on_properties(row), limits.required
    both = {name: own.get(name, Limit()) & asked.get(name, Limit()) for name in {*own, *asked}}
    return both, limits.on_composition(row)


def _in_usual_band(connection: Connection, start: Start, moves: dict[str, Limit]) -> Start:
    """A grade stands for its heats of one band: the commonest, or the one that is aimed at."""
    adviser, past = start.adviser, start.adviser.forecaster.past
    rows = past.table.rows[past.peers(start.grade).rows]
    values = band_values(adviser.specs, adviser.model.screened(connection), rows)
    every = adviser.limits(start.keys[[0] * len(rows)], values)
    near = np.ones(len(rows), dtype=bool)
    for name, ends in moves.items():
        near &= (values[name].lowest >= ends.low) & (values[name].highest <= ends.high)
    among, own = np.flatnonzero(near | ~near.any()), _own(every)
    usual = int(among[own.take(among).commonest()][0])
    within = own.bands().eq_missing(band := own.band(usual) or None).to_numpy()
    if within.all():
        return replace(start, limits=every.take([usual]))
    is_enough, heat = within.sum() >= FEWEST_HEATS, adviser.forecaster.words.heat
    start.notes.append(
        f"The limits of {start.grade} differ by band. This is for {band}, with {within.sum()} of"
        f" its {len(rows)} training {heat}s"
        + ", so few that all of them stand in" * (not is_enough)
        + f". For another band, start from one of its {adviser.forecaster.words.steel}s."
    )
    return replace(start, limits=every.take([usual]), within=within if is_enough else None)


def _check_one_band(limits: AppliedLimits, varied: Varied, ends: Limit) -> None:
    edges = [e for e in limits.specs.band_edges(varied.name) if ends.low <= e <= ends.high]

    def limits_at(value: float) -> object:
        return _binding(limits.with_values({varied.name: np.clip(value, ends.low, ends.high)}))

    def is_step(edge: float) -> bool:
        below, own, above = (limits_at(edge + side * _BESIDE) for side in (-1, 0, 1))
        return not below == own == above

    if steps := [f"{edge:g}" for edge in edges if is_step(edge)]:
        raise conflict(
            f"{varied.typed} crosses bands whose limits change at {listing(steps)}.",
            f"Give a range inside one band, as {varied.name}=LOW:HIGH, and run it for each."
            " A band's end belongs to only one of them.",
            "vary",
        )
