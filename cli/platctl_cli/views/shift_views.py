"""What changed in a period, for a terminal."""

from typing import Any

import platctl
from platctl_cli import output
from platctl_cli.views import model_views

MEANINGS = {
    "contribution": "how much of the period's shift goes with this part; no proof of cause",
    "verdict": platctl.TERMS["shift_verdict"],
}
_PARAMETERS_SHOWN = 6
_ROOM_FOR_STEPS = 100


def print_shifts(found: "platctl.PeriodExplanation") -> None:
    for shift in found.explained:
        output.say()
        output.say(model_views.heading(f"What changed in {shift.name}", found.simulated), "bold")
        for sentence in (*shift.sentences, shift.periods):
            output.say(sentence.replace("−", "-"))
        _print_parts(shift)
    others = found.shifts.join(found.rows, "property", "anti", maintain_order="left")
    if found.lead_note:
        output.say(f"\n{found.lead_note}")
    if len(others := others.drop_nulls("shift_verdict")):
        output.say(f"\nNo clear change in {', '.join(others['property'])}.")
    output.legend(("verdict", "shift_verdict"), *[("before", "same_mix")] * bool(found.models))


def _print_parts(shift: "platctl.PropertyShift") -> None:
    def signed(value: float) -> str:
        return shift.signed(value).replace("−", "-")

    def figures(row: dict[str, Any]) -> tuple[str | None, ...]:
        ends = None if row["low"] is None else f"{signed(row['low'])} to {signed(row['high'])}"
        return f"{signed(row['contribution']):>12}", ends, row["verdict"]

    steps = (f"{shift.label(row)} {signed(row['contribution'])}" for row in shift.steps.to_dicts())
    parameters, lines = shift.rows.filter(kind="parameter"), list[tuple[object, ...]]()
    output.say(f"By step: {', '.join(steps)}\n" if len(parameters) else "")
    for row in parameters.head(_PARAMETERS_SHOWN).to_dicts():
        now, before = (mean.replace("−", "-").replace("–", "") for mean in shift.means(row))
        now = f"{now} {row['parameter_unit'] or ''}".strip()
        lines.append((row["parameter"], row["step"], now, before, *figures(row)))
    blank, total = dict.fromkeys(("low", "verdict")), shift.rows.row(0, named=True)
    rows = [(shift.label(row), row) for row in shift.rows.remove(kind="parameter").to_dicts()]
    if len(rest := parameters["contribution"].slice(_PARAMETERS_SHOWN)):
        label = platctl.counted(len(rest), "other parameter")
        rows.insert(0, (label, blank | {"contribution": rest.sum()}))
    whole = {key: total[f"shift_{key}"] for key in ("low", "high", "verdict")}
    rows.append(("in all", whole | {"contribution": total["shift"]}))
    lines += [(label, None, None, None, *figures(row)) for label, row in rows]
    size = f"{shift.name}, {shift.unit}" if shift.unit not in (None, shift.name) else shift.name
    columns = ["part", "step", "period", "before", f"{size:>12}", "90% interval", "verdict"]
    if output.is_narrower_than(_ROOM_FOR_STEPS):
        lines = [(name, *more) for name, _, *more in lines]
        columns.remove("step")
    output.rows(columns, lines)
