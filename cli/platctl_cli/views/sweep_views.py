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
    if not found.moved:
        headers = [f"{found.output.name} (90% interval)"]
    elif len(found.moved) == 2:
        up = found.moved[1]
        title += ", for a past heat in the middle of all ranges"
        curves = curves if up.levels else curves[:: len(curves) // 5]
        headers = [f"{up.name} {_labels(curve, 'second_')[0]}" for curve in curves]
    if curves[0]["text_value"][0] is None:
        curves = [curve.gather_every(len(curve) // 10) for curve in curves]
    cells = [_cells(curve, banded=not found.moved) for curve in curves]
    table = zip(_labels(curves[0]), *cells, strict=True)
    output.rows(
        [curves[0]["parameter"][0], *headers], table, title=heading(title, simulated), keys=1
    )
    if any(curve["extrapolation"].any() for curve in curves):
        output.say(
            "* The plant never made this combination: an extrapolation, not to be relied on."
        )


def _labels(curve: "pl.DataFrame", prefix: str = "") -> list[str]:
    values = curve[f"{prefix}value", f"{prefix}text_value"].iter_rows()
    return [output.number(value) if text is None else text for value, text in values]


def _cells(curve: "pl.DataFrame", banded: bool) -> list[str]:
    return [
        (output.interval(value, low, high) if banded else output.number(value)) + " *" * unseen
        for value, low, high, unseen in curve["predicted", "low", "high", "extrapolation"].rows()
    ]
