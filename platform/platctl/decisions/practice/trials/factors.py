"""The parameters that a trial varies, and the levels that each may take."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from platctl.analysis.optimization.aims import Aims
from platctl.analysis.optimization.proposals import InfeasibleError
from platctl.analysis.optimization.region import OFF_LIMIT, inside_limit, landing_range
from platctl.datasets.matrix import Matrix, numbers
from platctl.decisions.optimization.start import Start
from platctl.decisions.optimization.varied import LEFT_OUT, Varied, ranges_text
from platctl.numerics.arrays import Floats
from platctl.plant.specs import Limit

_LEVELS, _FEW_VALUES = 9, 5
# By default a level lies within so many standard deviations of the steel's own heats, or of all.
_OWN_REACH, _PLANT_REACH = 3.0, 0.5
_STEPS_PER_RANGE = 20


@dataclass(frozen=True, eq=False)
class Factor:
    varied: Varied
    today: float
    misses: Floats  # (heats of the practice,)
    data: Limit  # the range of the training samples
    levels: Floats

    @property
    def name(self) -> str:
        return self.varied.name

    @property
    def is_input(self) -> bool:
        return self.varied.position != LEFT_OUT

    @property
    def is_stated(self) -> bool:
        return self.varied.ranges != (Limit(),)


def factor_of(start: Start, aims: Aims, dataset: Matrix, each: Varied, *, exact: bool) -> Factor:
    """A stated level may lie anywhere inside the data. One that is chosen keeps so far inside
    that its heats land there too. With `exact`, the stated ends are the levels as they are."""
    past, limit = aims.forecaster.past, start.limits.on_composition().get(each.name, Limit())
    column = numbers(dataset.inputs[each.name])[past.table.rows]
    made, own = (column[rows] for rows in (past.peers(None).rows, aims.practice.rows))
    made, learned = made[~np.isnan(made)], column[(past.keys["split"] == "training").to_numpy()]
    if len(np.unique(made)) < 2:
        raise _no_room(each, "the training samples show no second value of it", "Vary another.")
    own = np.nan_to_num(own, nan=np.median(made) if np.isnan(own).all() else np.nanmedian(own))
    data = Limit(float(np.nanmin(learned)), float(np.nanmax(learned)))
    if each.position == LEFT_OUT:
        today, misses = float(np.median(own)), own - np.median(own)
        if each.scatter is not None:
            misses = each.scatter * ndtri((np.argsort(np.argsort(own)) + 0.5) / len(own))
        margin = float(-ndtri(OFF_LIMIT) * misses.std())
        allowed = Limit(limit.low + margin, limit.high - margin)
        under, over = np.quantile(misses, [0.05, 0.95]).tolist()
        usual = Limit(data.low - under, data.high - over)
    else:
        at = aims.varied.tolist().index(each.position)
        today, misses = float(aims.start[at]), aims.practice.misses[:, at]
        allowed, usual = inside_limit(aims, at, limit), landing_range(aims, at, Limit())
    if exact:
        ends = each.ranges[0]
        return Factor(each, today, misses, data, np.unique(_levels([ends], made, exact=True)))

    # What scatters too widely for `optimize` to move can still be aimed at its quartiles.
    lower, upper = np.quantile(made, [0.25, 0.75]).tolist()
    usual = Limit(min(usual.low, lower), max(usual.high, upper))
    reach = max(_OWN_REACH * float(own.std()), _PLANT_REACH * float(made.std()))
    chosen = Limit(min(usual.low, today), max(usual.high, today))
    chosen &= Limit(today - reach, today + reach)
    if len(np.unique(made)) <= _FEW_VALUES:
        chosen = data
    ranges = [stated.over(chosen) & data & allowed for stated in each.ranges]
    levels = _levels([r for r in ranges if r.low <= r.high], made, each.ranges)
    if len(levels) < 2:
        within = f", and {start.grade} allows {limit.text(each.name)}" * (limit != Limit())
        raise _no_room(
            each,
            f"the training samples have {ranges_text([data])}{within}, and it scatters by"
            f" {misses.std():.2g}",
            f"Give two levels inside that, as {each.name}=LOW:HIGH, or state a smaller `scatter=`.",
        )
    return Factor(each, today, misses, data, levels)


def _levels(
    ranges: Sequence[Limit], made: Floats, stated: Sequence[Limit] = (), *, exact: bool = False
) -> Floats:
    """Round figures across the ranges, and the stated ends. A setting with few values, such as a
    number of passes, takes only those."""
    if not ranges:
        return np.zeros(0)
    ends = [end for each in (ranges if exact else stated) for end in (each.low, each.high)]
    figures = np.unique(made)
    if len(figures) > _FEW_VALUES and (width := ranges[-1].high - ranges[0].low) > 0:
        places = int(np.ceil(-np.log10(width / _STEPS_PER_RANGE)))
        places = min(places, 0) if (made == made.round()).all() else places
        step = 10.0**-places
        inner = [(np.ceil(r.low / step) * step, np.floor(r.high / step) * step) for r in ranges]
        figures = np.concatenate([np.linspace(*pair, _LEVELS) for pair in inner]).round(places)
    found = np.unique(np.r_[figures, ends]) + 0.0
    return np.asarray(found[np.any([(r.low <= found) & (found <= r.high) for r in ranges], 0)])


def _no_room(each: Varied, cause: str, remedy: str) -> InfeasibleError:
    return InfeasibleError(f"{each.typed} leaves no two levels: {cause}.", remedy, argument="vary")
