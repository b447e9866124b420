"""Whether a model predicts a property better than a guess that uses no input."""

import polars as pl


def deciding_metrics(metrics: pl.DataFrame) -> pl.DataFrame:
    """The rows of the held-out training heats: cross-validation, or a single fit's calibration.

    Verification heats are fewer, and have no say.
    """
    return metrics.filter(pl.col("split").is_in(["cross_validation", "calibration"]))


def skilled_properties(metrics: pl.DataFrame) -> list[str]:
    """Those whose gain on the deciding heats has its whole interval above zero."""
    return deciding_metrics(metrics).filter(pl.col("gain_low") > 0)["property"].to_list()
