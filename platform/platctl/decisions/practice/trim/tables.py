"""A planned trim as the tables that the user and the store get."""

import polars as pl

from platctl.analysis.forecast.predictions import Forecast
from platctl.analysis.forecast.tables import long_frame
from platctl.analysis.practice.trim.ladle import Target
from platctl.decisions.practice.trim.plan import Plan
from platctl.plant.specs import Limit, Specs
from platctl.store.frames import finite

_ANALYSIS = pl.Schema(
    {"name": str, "unit": str}
    | dict.fromkeys(("present", "trimmed", "minimum", "maximum"), float)
    | {"typed": bool}
)
_FIGURES = "present", "predicted", "low", "high", "minimum", "maximum", "present_chance", "chance"
_PROPERTIES = pl.Schema({"property": str, "unit": str} | dict.fromkeys(_FIGURES, float))


def addition_rows(plan: Plan, specs: Specs) -> pl.DataFrame:
    prices = plan.composition.ladle.prices
    return pl.DataFrame(
        {
            "addition": pl.Series([*specs.additions], dtype=pl.String),
            "kg": plan.kg,
            "cost": (plan.kg * prices).round(9),
            "price": prices,
        }
    )


def analysis_rows(plan: Plan) -> pl.DataFrame:
    """All that has a limit, was typed, or is raised."""
    ladle, melt = plan.composition.ladle, plan.melt
    before, after = ladle.values(ladle.nothing), ladle.values(plan.kg)
    shown = {target.name: target for target in plan.composition.targets}
    for name in ladle.names:
        if name in melt.values and (name in melt.typed or after[name] > before[name]):
            shown.setdefault(name, Target(name, Limit()))
    rows = [
        (
            name,
            melt.parameters[name].unit if name in melt.parameters else None,
            *(float(target.value(values)) for values in (before, after)),
            target.limit.low,
            target.limit.high,
            name in melt.typed,
        )
        for name, target in shown.items()
    ]
    return finite(pl.DataFrame(rows, _ANALYSIS, orient="row"))


def property_rows(plan: Plan, before: Forecast | None) -> pl.DataFrame:
    if plan.outlook is None or plan.forecast is None or before is None:
        return _PROPERTIES.to_frame()
    model = plan.outlook.adviser.forecaster.model
    present = long_frame(model, before).select(present="predicted", present_chance="chance")
    units = pl.Series("unit", [variable.unit for variable in model.properties], pl.String)
    return long_frame(model, plan.forecast).with_columns(units, *present)[_PROPERTIES.names()]
