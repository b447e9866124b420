"""How a ranking of influences is worded, and which of it is drawn, in print and on a screen."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from platctl.report.labels import Row


class Method(NamedTuple):
    name: str
    measure: str
    meaning: str


METHODS = {
    "swing": Method(
        "Swing",
        "change over the parameter's range",
        "how far the prediction moves while that parameter alone crosses its training range",
    ),
    "sobol": Method(
        "Sobol index",
        "total index",
        "a parameter's share of the prediction's variance, interactions included, with all"
        " parameters free over their ranges",
    ),
    "observed": Method(
        "Observed importance",
        "error added by shuffling",
        "the mean absolute error added on unseen samples when a parameter's values are shuffled",
    ),
    "failures": Method(
        "Failures",
        "change in the chance of missing the limit",
        "how far the chance of missing the property's limit moves while that parameter crosses the"
        " values that a grade usually has",
    ),
}
SIGNS = {"supported": "●", "inseparable": "◐", "uncertain": "○", "no_evidence": "–"}
VERDICTS = {
    "supported": "The effect is steady across {heat}s, and can be told from that of every other"
    " input.",
    "inseparable": "Something in a group of parameters that move together has an effect. These"
    " data cannot say which.",
    "uncertain": "The model shows an effect, but these data do not establish it.",
    "no_evidence": "These data show no effect. That does not prove that there is none.",
}
_MOST_BARS, _LEAST_BARS = 34, 3


def drawn_rows(ranking: pl.DataFrame) -> pl.DataFrame:
    """One property's leaders, and those further down that show some effect."""
    wanted = (pl.col("rank") <= _LEAST_BARS) | (pl.col("verdict") != "no_evidence")
    return ranking.filter(wanted).head(_MOST_BARS)


def bar_edge(rows: Sequence[Row]) -> float:
    """Where the axis ends. A vast interval must not flatten the bars: it ends there in an arrow."""
    largest = max(row["value"] or 0 for row in rows)
    widest = max(row["high"] or 0 for row in rows)
    return 1.04 * min(max(widest, largest), 2 * largest) or 1
