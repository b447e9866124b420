"""A control chart's tables: its heats, its steps, and the usual limits of each steel."""

import polars as pl

from platctl.analysis.quality.control.limits import SIGMAS, Limits, ewma
from platctl.analysis.quality.control.readings import Readings
from platctl.decisions.quality.charting.causes import heat_causes
from platctl.decisions.quality.charting.heats import ChartedHeats
from platctl.numerics.arrays import Floats, Mask


def heat_rows(
    heats: ChartedHeats,
    values: Readings,
    errors: Readings,
    limits: Limits,
    of_errors: Limits,
    untried: Mask,
) -> pl.DataFrame:
    def band(prefix: str, y: Floats, centre: Floats, sigma: Floats) -> dict[str, Floats | Mask]:
        low, high = centre - SIGMAS * sigma, centre + SIGMAS * sigma
        return {
            f"{prefix}low": low,
            f"{prefix}high": high,
            f"{prefix}signal": (y < low) | (y > high),
        }

    value, gaps = heats.readings(heats.values).means, values.means - limits.centre
    smooth = limits.centre + ewma(gaps)
    figures = pl.DataFrame(
        {"value": value, "centre": limits.centre, "ewma": smooth}
        | {"error": errors.means, "error_centre": of_errors.centre}
        | band("", value, limits.centre, limits.sigma)
        | band("ewma_", smooth, limits.centre, limits.smooth_sigma)
        | band("error_", errors.means, of_errors.centre, of_errors.sigma)
    )
    rows = heats.frame.hstack(figures.fill_nan(None))
    # An overshoot has no sound value, and so takes the limits of the nearest heat of its kind.
    nearest = (
        pl.col("centre", "low", "high").forward_fill().backward_fill().over("grade", "dimension")
    )
    rows = rows.with_columns(
        pl.when("overshoot").then(nearest).otherwise(pl.col("centre", "low", "high"))
    )
    # Beyond a bound such as >1200, the result may yet lie inside the limits.
    is_open = pl.col("bound") == pl.when(pl.col("value") < pl.col("low")).then(
        pl.lit(">")
    ).otherwise(pl.lit("<"))
    signal = (pl.col("signal") & ~is_open.fill_null(False)) | pl.col("overshoot")
    causes = heat_causes(gaps, errors.means - of_errors.centre, untried)
    unexplained = (
        pl.when(pl.Series(untried)).then(pl.lit("extrapolation")).otherwise(pl.lit("unrecorded"))
    )
    return rows.with_columns(
        signal=signal, cause=pl.when(signal).then(causes).when("error_signal").then(unexplained)
    )


def named_steps(steps: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    named = {
        f"{prefix}{column}": rows[column].gather(steps[place])
        for prefix, place in (("", "at"), ("earliest_", "earliest"), ("latest_", "latest"))
        for column in ("heat", "time")
    }
    ends = {
        f"{prefix}{end}": pl.col(f"{prefix}size") + sign * pl.col(f"{prefix}margin")
        for prefix in ("", "error_")
        for end, sign in (("size", 0), ("low", -1), ("high", 1))
    }
    lasted = pl.col("at").shift(-1, fill_value=len(rows)) - pl.col("at")
    return steps.with_columns(**named, **ends, lasted=lasted).select(
        *named, *ends, "gradual", "cause", "at", "earliest", "latest", "lasted"
    )


def usual_limits(rows: pl.DataFrame) -> pl.DataFrame:
    """Of the heat with the median limits, since they differ with its number of tests."""
    middle = pl.col("centre", "low", "high").median()
    kinds = rows.group_by("grade", "dimension").agg(
        pl.len().cast(int).alias("heats"), middle, pl.col("signal").sum().cast(int).alias("signals")
    )
    order = -pl.col("heats").sum().over("grade"), "grade", "dimension"
    return kinds.sort(order, nulls_last=True)
