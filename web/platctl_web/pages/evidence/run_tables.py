"""How the tables of a stored answer read, whatever its kind."""

from collections.abc import Callable

import polars as pl

import platctl
from platctl_web.pages.evidence import columns
from platctl_web.shell import figures, marks, wording
from platctl_web.shell.addresses import address
from platctl_web.shell.tables import Column, Row, Table

_TITLES = {
    "prediction": "Predictions",
    "predicted_row": "Inputs",
    "similar_heat": "Similar heats",
    "contribution": "Contributions",
    "explained_gap": "Gaps to the typical heat",
    "shift_contribution": "Contributions",
    "explained_shift": "Shifts of the mean",
    "proposal": "Proposals",
    "proposed_value": "Proposed values",
    "proposal_page": "What stood on the page",
    "adoption_check": "Adopted proposals",
    "adoption_figure": "Promised and measured",
    "plant_trial": "Trial",
    "plant_trial_setting": "Runs",
    "plant_trial_parameter": "Levels",
    "plant_trial_power": "What the heats can show",
    "plant_trial_effect": "Effects",
    "plant_trial_move": "Moves as made",
    "plant_trial_test": "Results that counted",
    "plant_trial_heat": "Heats",
    "ladle_trim": "Summary",
    "trim_addition": "Additions",
    "trim_analysis": "Analysis",
    "trim_property": "Properties",
    "trim_grade": "Other grades within reach",
    "window_range": "Ranges",
    "window_record": "Past heats",
    "influence": "Ranking",
    "curve_point": "Curves",
    "base_point": "Starting values",
    "chart_point": "Heats",
    "chart_step": "Steps",
    "drift_result": "Errors on later heats",
    "drift_input": "Shifts of the inputs",
    "dead_sensor": "Dead sensors",
    "comparison_result": "Comparison",
    "variance_source": "Sources of the scatter",
    "variance_step": "Shares of the steps",
    "variance_input": "Shares of the inputs",
    "audit_result": "Findings",
    "capability_result": "Capability",
}
_LABELS = {
    **{"position": "#", "source_row": "Row in the file", "sample_id": "Sample ID"},
    **{"low": "Interval from", "high": "Interval to", "text_value": "Text", "point": "Curve"},
    **{"chance": "Chance to pass", "overall_chance": "Chance to pass all limits"},
    **{"mae": "Average miss", "expected_mae": "Expected miss", "other_mae": "Other model's miss"},
    **{"other_model_id": "Other model", "better_model_id": "Better model"},
    **{"slope_low": "Slope from", "slope_high": "Slope to", "slope_per_unit": "Unit of that"},
    **{"slope_from": "For values from", "slope_to": "For values to"},
    **{"ppk_low": "Ppk from", "ppk_high": "Ppk to", "p05": "5% point", "p95": "95% point"},
    **{"price": "Price of one unit", "kg": "kg"},
    **{"coverage": "In 90% interval", "off_spec": "Off specification"},
}
_FIRST = (
    *("position", "heat", "billet", "sample", "grade", "property", "unit", "property_unit"),
    *("rank", "parameter", "parameter_unit"),
)
_CHANCES = "chance", "overall_chance", "present_chance", "failure_chance", "halved_failure_chance"
_SHARES = "coverage", "out_of_range", "first_order", "share", "share_within_grade"
_WINDOW_CHANCES = "mean_chance", "aim_chance", "lands_inside", "lands_in_window"
_WINDOW_LABELS = {"low": "Lowest", "high": "Highest", "chance": "Worst chance"}
_CODES = "verdict", "kind", "scope", "drift", "status", "fault"
_SENTENCES = (
    *("note", "detail", "trial_first", "filled", "extrapolated", "partners"),
    *("finding", "details", "next_step", "headline"),
    *("change", "money", "risk", "evidence", "unknowns", "trial"),
    "shortfall",
)


def title(name: str) -> str:
    return _TITLES.get(name) or wording.label(name)


def notes(run: platctl.StoredRun) -> list[str]:
    found = [str(run.settings["infeasible"])] if "infeasible" in run.settings else []
    found += run.settings.get("notes", [])
    if "extrapolation" in run.rows and run.rows["extrapolation"].any():
        found.append(f"A row marked as an extrapolation is {platctl.TERMS['extrapolation']}.")
    return found


def table(run: platctl.StoredRun) -> Table | None:
    if run.table is None:
        return None
    frame = _with_units(run)
    own = [name for name in frame.columns if name not in run.inputs]
    # A unit must not stand beside the name of anything but what it measures.
    first = [name for name in _FIRST if name != "unit" or "property" in own]
    names = dict.fromkeys(name for name in (*first, *own) if name in own)
    shown = [_column(name, run, frame.columns) for name in names]
    inputs = [Column(key, name, run.units.get(name)) for key, name in run.inputs.items()]
    shown = [shown[0], *inputs, *shown[1:]] if run.table == "proposal" else shown + inputs
    return Table("answer", title(run.table), frame, columns.filled(frame, shown))


def _with_units(run: platctl.StoredRun) -> pl.DataFrame:
    """A unit beside the name of the property or parameter that the row's numbers are of."""
    frame = run.rows
    if "unit" in frame or run.inputs:
        return frame
    of_values = "parameter" if "value" in frame else None
    for name, units in ("property", run.result_units), (of_values, run.units):
        if name and name in frame:
            unit = frame[name].replace_strict(units, default=None, return_dtype=pl.String)
            label = f"{name}_unit" if of_values and "property" in frame else "unit"
            frame = frame.clone().insert_column(frame.columns.index(name) + 1, unit.alias(label))
    return frame


def _column(name: str, run: platctl.StoredRun, beside: list[str]) -> Column:
    if name == "step":
        return Column(name, "Process step", show=lambda r: marks.step(r[name]) if r[name] else "")
    if run.table == "window_range" and name in (*_WINDOW_LABELS, "aim", *_WINDOW_CHANCES):
        is_chance = name in ("chance", *_WINDOW_CHANCES)
        show = figures.chance if is_chance else lambda value: figures.number(value, 12)
        label = _WINDOW_LABELS.get(name, "")
        return Column(name, label, show=lambda row: show(row[name]), percent=is_chance)
    if run.table == "window_record" and name in ("passed", "low", "high"):
        return Column(name, _LABELS.get(name, ""), percent=True)
    return Column(
        name,
        _LABELS.get(name, ""),
        show=_shown(name, beside),
        link=lambda row: None if row[name] is None else _address(name, row, run),
        hint=platctl.TERMS.get(name, ""),
        percent=name in (*_CHANCES, *_SHARES),
        wraps=name in _SENTENCES,
    )


def _shown(name: str, beside: list[str]) -> Callable[[Row], str] | None:
    if name in _CHANCES:
        return lambda row: figures.chance(row[name])
    if name == "kg":  # the limits hold for exactly these
        return lambda row: f"{row[name]:.12g}"
    if name in _CODES:
        return lambda row: figures.cell(row[name]).replace("_", " ")
    if name in ("note", "detail", "next_step", "trial"):
        return lambda row: wording.linked(row[name] or "")
    if name in ("predicted", "low", "high") and {"predicted", "low"} <= set(beside):
        return lambda row: figures.within(row[name], row["low"], row["high"])
    return None


def _address(name: str, row: Row, run: platctl.StoredRun) -> str | None:
    model = run.model.id if run.model else None
    if name == "position" and run.table == "proposal":
        return address(f"/practice/proposals/{run.id}", rank=row[name])
    if name == "proposal_run_id" and "rank" in row:
        return address(f"/practice/proposals/{row[name]}", rank=row["rank"])
    if name == "sample_id":
        return columns.sample_address(row, model)
    if name == "heat" and run.settings.get("file") is None:  # a file's heats need not be stored
        return address("/sample", heat=row["heat"], model=model)
    if name == "parameter" and run.table == "influence":
        about = {key: row[key] for key in ("property", "parameter")}
        return address("/influence", model=model, **about, method=run.method)
    if name == "property" and model:
        return address("/accuracy", model=model, property=row[name])
    return f"/models/{row[name]}" if name.endswith("model_id") else None
