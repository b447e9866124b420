"""How what-if curves read in the terminal."""

from typing import TYPE_CHECKING

import platctl
from platctl_cli import output
from platctl_cli.views.model_views import heading

if TYPE_CHECKING:
    import polars as pl


def print_sweep(found: "platctl.Sweep", simulated: bool) -> None:
    """About ten points of each curve, a column for each curve."""
    curves, title, headers = found.curves.partition_by("point"), found.title, found.names
    is_alone = len(curves) == 1
    if is_alone:
        headers = [f"{found.output.name} (90% interval)"]
    elif len(found.moved) == 2:
        up = found.moved[1]
        curves = curves if up.levels else curves[:: len(curves) // 5]
        headers = [f"{up.name} {_labels(curve, 'second_')[0]}" for curve in curves]
    if curves[0]["text_value"][0] is None:
        curves = [curve.gather_every(len(curve) // 10) for curve in curves]
    cells = [_cells(curve, banded=is_alone) for curve in curves]
    if is_alone and found.moved:
        headers, cells = [*headers, "off_spec"], [*cells, curves[0]["off_spec"].to_list()]
    table = zip(_labels(curves[0]), *cells, strict=True)
    output.rows(
        [curves[0]["parameter"][0], *headers], table, title=heading(title, simulated), keys=1
    )
    if any(curve["extrapolation"].any() for curve in curves):
        output.say(
            "* The plant never made this combination: an extrapolation, not to be relied on."
        )
    if found.moved and any((c["outside_grade"] & ~c["outside_training"]).any() for c in curves):
        grade = found.grade or "that heat's grade"
        output.say(f"† No training sample of {grade} had such a value.")
    if found.moved and any(curve["outside_training"].any() for curve in curves):
        output.say("‡ No training sample at all had such a value.")
    if is_alone and found.moved and curves[0]["off_spec"].count():
        output.legend("off_spec")
    for remark in found.remarks:
        output.say(remark)


def _labels(curve: "pl.DataFrame", prefix: str = "") -> list[str]:
    values = curve[f"{prefix}value", f"{prefix}text_value"].iter_rows()
    return [output.number(value) if text is None else text for value, text in values]


def _cells(curve: "pl.DataFrame", banded: bool) -> list[str]:
    return [
        output.interval(row["predicted"], *((row["low"], row["high"]) if banded else (None, None)))
        + " *" * row["extrapolation"]
        + (" ‡" if row.get("outside_training") else " †" * row.get("outside_grade", False))
        for row in curve.to_dicts()
    ]
