"""`platctl explain`"""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

import platctl
from platctl_cli import output
from platctl_cli.options import (
    ConditionOption,
    DimensionOption,
    FileOption,
    FormatOption,
    ModelOption,
    RequireOption,
    RowOption,
    day_option,
    given,
    option,
    store_of,
)
from platctl_cli.output import Format
from platctl_cli.views import decision_views, model_views, shift_views

if TYPE_CHECKING:
    import polars as pl


app = typer.Typer()

_PARAMETERS_SHOWN = 8
_ROOM_FOR_STEPS = 100
_WORST = "that of the worst result"
_PERIOD = "What changed in a period"
_KINDS = {
    "grade": "grade offset",
    "level": "level of the plant",
    "unrecorded": "inputs not recorded",
    "unexplained": "unexplained by the model",
}


@app.command()
def explain(
    context: typer.Context,
    heat: Annotated[str | None, option("--heat HEAT", "A stored heat.", default=_WORST)] = None,
    properties: Annotated[
        list[str] | None,
        option(
            "--property NAME",
            "A property to explain.",
            default="those that fail, else the one nearest its limit; of a period, those that"
            " moved",
        ),
    ] = None,
    billet: Annotated[
        str | None, option("--billet BILLET", "One billet of the heat.", default=_WORST)
    ] = None,
    sample: Annotated[
        str | None, option("--sample NAME", "A stored sample.", default=_WORST)
    ] = None,
    row: RowOption = None,
    file: FileOption = None,
    since: Annotated[
        datetime | None, day_option("--since", "The period's first day of casting.", _PERIOD)
    ] = None,
    until: Annotated[datetime | None, day_option("--until", "Its last day.", _PERIOD)] = None,
    grade: Annotated[
        str | None, option("--grade GRADE", "Only this grade.", _PERIOD, "all")
    ] = None,
    require: RequireOption = None,
    model: ModelOption = None,
    dimension: DimensionOption = None,
    condition: ConditionOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Show which parameters made a heat differ from the typical one, or moved a period's mean.

    platctl explain --heat H100002 --property Rm
    platctl explain --require "Rm>=1100"
    platctl explain --since 2025-11-01
    """
    asked = given(heat=heat, since=since, until=until, grade=grade)
    found: platctl.Explanation | platctl.PeriodExplanation = platctl.explain(
        store_of(context),
        **asked,
        properties=properties or (),
        billet=billet,
        sample=sample,
        row=row,
        file=file,
        require=require or (),
        model=model,
        dimension=dimension,
        condition=condition,
    )
    for record in [found.model] if isinstance(found, platctl.Explanation) else found.models:
        output.note(f"Using model {record}.")
    for note in found.notes:
        output.note(note)
    is_period = isinstance(found, platctl.PeriodExplanation)
    output.answer(found.rows, form, meanings=shift_views.MEANINGS if is_period else {})
    if isinstance(found, platctl.PeriodExplanation):
        output.beside("Shifts", found.shifts)
        output.beside("Leads", found.leads)
        if form == Format.TABLE:
            shift_views.print_shifts(found)
    elif form == Format.TABLE:
        for rows in found.rows.partition_by("property"):
            output.say()
            _print_gap(rows, found)
            _print_contributions(rows)
        output.legend("contribution", *sorted({"level", "unexplained"} & set(found.rows["kind"])))
    decision_views.print_receipt(found.receipt)


def _print_gap(rows: "pl.DataFrame", found: "platctl.Explanation") -> None:
    gap = rows.row(0, named=True)
    place = ", ".join(f"{key} {gap[key]}" for key in ("heat", "billet", "sample") if gap[key])
    unit = f" ({gap['unit']})" if gap["unit"] not in (None, gap["property"]) else ""
    output.say(
        model_views.heading(f"{gap['property']}{unit} of {place}", found.model.simulated), "bold"
    )
    figures = [
        f"{name} {output.number(gap[name])}"
        for name in ("typical", "predicted", "measured")
        if gap[name] is not None
    ]
    for name in ("minimum", "maximum"):
        if gap[name] is not None:
            fails = found.failed.get(gap["property"]) == name
            figures.append(f"{'FAILS the ' * fails}{name} {gap[name]:g}")
    output.say(", ".join(figures))


def _print_contributions(rows: "pl.DataFrame") -> None:
    largest = max(abs(value) for value in rows["contribution"])
    decimals = max(0, 2 - int(f"{largest:e}".partition("e")[2]))

    def signed(value: float) -> str:
        return f"{value:+z.{decimals}f}"

    def figures(size: float, low: float | None = None, high: float = 0) -> tuple[str, str | None]:
        return f"{signed(size):>12}", None if low is None else f"{signed(low)} to {signed(high)}"

    parameters = rows.filter(kind="parameter")
    lines: list[tuple[object, ...]] = [
        (
            row["parameter"],
            row["step"],
            row["text_value"] or row["value"],
            row["typical_text_value"] or row["typical_value"],
            *figures(row["contribution"], row["low"], row["high"]),
        )
        for row in parameters.head(_PARAMETERS_SHOWN).iter_rows(named=True)
    ]
    rest = parameters["contribution"].slice(_PARAMETERS_SHOWN)
    totals = [(f"{len(rest)} other parameters", figures(float(rest.sum())))] if len(rest) else []
    others = rows["kind", "contribution", "low", "high"].rows()
    totals += [(_KINDS[kind], figures(*size)) for kind, *size in others if kind in _KINDS]
    totals.append(("in all", figures(float(rows["contribution"].sum()))))
    lines += [(name, None, None, None, *cells) for name, cells in totals]
    columns = ["parameter", "step", "value", "typical", "contribution", "90% interval"]
    if output.is_narrower_than(_ROOM_FOR_STEPS):
        lines = [(f"{name} ({step})" if step else name, *more) for name, step, *more in lines]
        columns.remove("step")
    output.rows(columns, lines)
    steps = dict(parameters["step", "step_contribution"].rows())
    if ranked := sorted(steps, key=lambda step: -abs(steps[step])):
        output.say("By step: " + ", ".join(f"{step} {signed(steps[step])}" for step in ranked))
