"""What the records show that no heat can have, and so no plan may ask for."""

from collections.abc import Collection, Sequence

import numpy as np
import polars as pl

from platctl.datasets.matrix import Matrix, numbers
from platctl.decisions.optimization.varied import Varied
from platctl.decisions.practice.trials.followers import Followers
from platctl.errors import Code, PlatctlError, listing
from platctl.plant.formulas import Constraint, Formula
from platctl.registry.trial_steel import is_recorded

_CLOSE = 0.8  # the least correlation
_FEWEST_ROWS = 30
_MISTYPED = 0.005  # the share of the rows that may break an order


def refuse_derived(varied: Sequence[Varied], followers: Followers) -> None:
    for each in varied:
        if each.name in followers.derived:
            sources = list(followers.formulas[each.name])
            raise PlatctlError(
                f"{each.name} is worked out from {listing(sources, 16)}, so nobody can set it"
                " alone.",
                f"Vary one or more of those. {each.name} then follows.",
                code=Code.NOT_AN_INPUT,
                argument="vary",
                candidates=sources,
            )


def kept_orders(
    dataset: Matrix, learned: pl.DataFrame, varied: Collection[str], followers: Followers
) -> list[Constraint]:
    """Where a varied parameter and a close partner always lie in one order though their ranges
    overlap, one is likely a part of the other, as soluble aluminium is of the total."""
    units = {each.name: each.unit for each in dataset.parameters}
    moving = {other for name in varied for other in followers.by_formula(name, varied)}
    others = [c for c in learned if c.dtype.is_numeric() and c.name not in moving]
    orders: dict[tuple[str, str], None] = {}
    for name in varied:
        for other in others:
            if other.name != name and units[other.name] == units[name]:
                for low, high in (learned[name], other), (other, learned[name]):
                    if _lies_within(low, high):
                        orders[low.name, high.name] = None
    return [
        Constraint(f"{low} <= {high}", (Formula(low, (low,)), Formula(high, (high,))))
        for low, high in orders
    ]


def _lies_within(part: pl.Series, whole: pl.Series) -> bool:
    low, high = numbers(part), numbers(whole)
    known = ~np.isnan(low + high) & is_recorded(part.name, low) & is_recorded(whole.name, high)
    low, high = low[known], high[known]
    if len(low) < _FEWEST_ROWS or not (np.ptp(low) and np.ptp(high)) or (low == high).all():
        return False
    is_kept = (low > high).mean() <= _MISTYPED and low.max() > high.min()
    return bool(is_kept and np.corrcoef(low, high)[0, 1] >= _CLOSE)
