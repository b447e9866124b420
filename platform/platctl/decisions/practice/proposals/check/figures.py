"""One line of a check: what was before, what was promised, and what came."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import polars as pl

from platctl.analysis.practice.savings.levels import Level

Kind = Literal[
    "followed", "followed_lately", "saving", "yearly_saving", "pass_rate",
    "parameter", "other_parameter", "property_pass_rate", "property",
]  # fmt: skip
_ROWS = pl.Schema(
    {"figure": str, "name": str, "unit": str}
    | dict.fromkeys(("before", "promised", "actual", "low", "high"), float)
    | {"heats": int, "verdict": str}
)


@dataclass(frozen=True)
class Figure:
    kind: Kind
    came: Level
    promised: float | None = None
    before: float | None = None
    verdict: str | None = None
    name: str | None = None
    unit: str | None = None


def against_promise(came: Level, promised: float | None, before: float | None = None) -> str | None:
    """A promise is not called kept while the interval still holds what was `before`."""
    if promised is None:
        return None
    if math.isnan(came.low):
        return "unclear"
    # The promise is rounded, and an interval can have no width.
    slack = 1e-9 * abs(promised)
    if not came.low - slack <= promised <= came.high + slack:
        return "lower" if came.high < promised else "higher"
    is_open = before is not None and before != promised and came.low <= before <= came.high
    return "unclear" if is_open else "as_promised"


def rows_of(figures: Iterable[Figure]) -> pl.DataFrame:
    rows = [
        (
            *(each.kind, each.name, each.unit, each.before, each.promised),
            *(each.came.value, each.came.low, each.came.high, each.came.heats),
            each.verdict and str(each.verdict),
        )
        for each in figures
    ]
    return pl.DataFrame(rows, _ROWS, orient="row").fill_nan(None)
