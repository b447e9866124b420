"""A model's misses of held-out results: by grade, over time, and which to draw first."""

import polars as pl

MISS = pl.col("measured") - pl.col("predicted")
WORST = 10
_PERIODS, _LEAST_IN_PERIOD = 12, 10


def errors_by_grade(results: pl.DataFrame) -> pl.DataFrame:
    """The commonest grade first. As in a model's metrics, only a bounded interval is checked."""
    inside = pl.col("measured").is_between(pl.col("low"), pl.col("high"))
    bounded = pl.col("low").is_not_null() & pl.col("high").is_not_null()
    errors = results.group_by("grade").agg(
        samples=pl.len(),
        heats=pl.col("heat_group").n_unique(),
        mae=MISS.abs().mean(),
        bias=MISS.mean(),
        coverage=inside.filter(bounded).mean(),
    )
    return errors.sort("samples", "grade", descending=[True, False], nulls_last=True)


def period_means(results: pl.DataFrame) -> pl.DataFrame:
    """The mean `time` and `miss` of periods with equally many results."""
    timed = results.drop_nulls("time").sort("time", maintain_order=True)
    periods = min(_PERIODS, max(len(timed) // _LEAST_IN_PERIOD, 1))
    period = (pl.int_range(pl.len()) * periods // pl.len()).alias("period")
    means = timed.group_by(period, maintain_order=True).agg(pl.col("time").mean(), miss=MISS.mean())
    return means.drop("period")


def in_drawing_order(results: pl.DataFrame) -> pl.DataFrame:
    """The largest misses and then the others at random, for a chart that has room for only some."""
    is_mild = MISS.abs().rank("ordinal", descending=True) > WORST
    return results.sort(is_mild, pl.int_range(pl.len()).shuffle(seed=0))
