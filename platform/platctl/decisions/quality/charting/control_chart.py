"""A control chart as an answer."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from platctl.notebook import as_html
from platctl.plant.text import interval_decimals, number
from platctl.registry.records import ModelRecord
from platctl.store.analyses.runs import Receipt

CAUSES = {
    "inputs": "the inputs",
    "unrecorded": "something unrecorded",
    "both": "inputs and unrecorded",
    "extrapolation": "inputs beyond the model's data",
    "unclear": "unclear",
}


@dataclass(frozen=True, eq=False)
class ControlChart:
    """The individuals and EWMA charts of one number, and with a model the chart of its errors.

    Attributes:
        rows: One for each heat, oldest first, as in the `control_charts` view. `signal` says that
            `value` lies outside `low` and `high`. The EWMA and the model's error have limits and
            signals of their own.
        steps: Where the level changed, as in the `control_chart_steps` view.
        limits: The usual centre and limits of each grade and dimension, and its signals.
        findings: What the charts show, the most important first.
        is_steady: Whether they show no step, and no more signals than chance gives.
        notes: Where the limits come from, and what is left out.
        models: Those whose errors are charted.
    """

    name: str
    unit: str | None
    rows: pl.DataFrame
    steps: pl.DataFrame
    limits: pl.DataFrame
    findings: list[str]
    is_steady: bool
    notes: list[str]
    models: list[ModelRecord]
    simulated: bool
    receipt: Receipt

    @property
    def signals(self) -> pl.DataFrame:
        """The rows whose value or error signals, newest first. `outside` says which of the two,
        and `why` puts `cause` in words."""
        value, error = pl.col("signal"), pl.col("error_signal")
        outside = pl.when(value & error).then(pl.lit("both")).when(value).then(pl.lit("value"))
        return (
            self.rows.filter(value | error)
            .reverse()
            .with_columns(
                outside=outside.otherwise(pl.lit("error")), why=pl.col("cause").replace(CAUSES)
            )
        )

    @property
    def label(self) -> str:
        return self.name if self.unit in (None, self.name) else f"{self.name} ({self.unit})"

    @property
    def units(self) -> dict[str, str | None]:
        """Of the tables' columns that have one."""
        columns = (self.rows.schema | self.steps.schema).items()
        return {name: self.unit for name, kind in columns if kind.is_float()} | {"dimension": "mm"}

    def figure(self, value: float | None, sign: str = "") -> str:
        """A value or a limit, to the digit that the narrowest limits make worth reading."""
        widths = self.limits.filter(pl.col("high") > pl.col("low"))["low", "high"].rows()
        if value is None or not widths:
            return number(value, 4) if value is not None else ""
        decimals = max(interval_decimals(low, low + (high - low) / 4) for low, high in widths)
        return f"{round(value, decimals) + 0.0:{sign}.{decimals}f}"

    def panels(self) -> list[dict[str, Any]]:
        """What to draw, one below the other: a `title`, and by heat `y`, `low`, `high`, `signal`.

        `centre` is one height. Where the heats' centres differ, each is drawn against its own.
        """
        centres = self.rows["centre"].drop_nulls().to_numpy()
        is_relative = len(centres) > 0 and bool(abs(centres - centres[0]).max() > 1e-9)
        zero = pl.col("centre") if is_relative else 0.0
        centre = 0.0 if is_relative else float(centres[0]) if len(centres) else None
        own = ", from the centre of its grade and dimension" * is_relative
        parts = [
            ("value", "", f"Each heat{own}", zero, centre),
            (
                "ewma",
                "ewma_",
                "EWMA: a moving average that shows small, lasting shifts",
                zero,
                centre,
            ),
            (
                "error",
                "error_",
                "The model's error: what the inputs do not explain",
                pl.col("error_centre"),
                0.0,
            ),
        ]
        found = []
        for key, prefix, title, base, height in parts:
            columns = {"y": key, "low": f"{prefix}low", "high": f"{prefix}high"}
            drawn = self.rows.select(
                **{name: pl.col(column) - base for name, column in columns.items()},
                signal=f"{prefix}signal",
            )
            if drawn["y"].count():
                lists = drawn.to_dict(as_series=False)
                found.append({"key": key, "title": title, "centre": height, **lists})
        return found

    def _repr_html_(self) -> str:
        return as_html(self.limits, [*self.findings, *self.notes])
