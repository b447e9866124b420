"""What changed: a period's shift as a waterfall by step, and as bars by parameter."""

from dataclasses import dataclass
from datetime import timedelta
from itertools import accumulate
from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response

import platctl
from platctl_web.pages.quality.filters import Chosen, chosen
from platctl_web.pages.today.strips import Scale
from platctl_web.shell import figures, marks, wording
from platctl_web.shell.addresses import address
from platctl_web.shell.tables import Column, Row, Table
from platctl_web.shell.visit import Visit, Visiting

routes = APIRouter()
_WEEKS = {"week": 1, "2 weeks": 2, "4 weeks": 4, "quarter": 13}
_PARAMETERS_SHOWN = 8
_VERDICTS = {
    "clear": ("care", "More than chance"),
    "possible": ("plain", "May be chance"),
    "chance": ("plain", "Within chance"),
}


@dataclass(frozen=True)
class Picture:
    """Each of the `steps` runs from its `start` to its `end`, in the property's own values."""

    shift: platctl.PropertyShift
    total: Row
    steps: list[Row]
    step_scale: Scale
    bars: list[Row]
    bar_scale: Scale


@routes.get("/quality/changes")
def changes_page(visit: Visiting) -> Response:
    filters = chosen(visit)
    facts: dict[str, Any] = {"chosen": filters, "weeks": _weeks(filters), "found": None}
    if "since" in filters.given and filters.choices.last_day:
        try:
            facts |= _answer(visit, filters)
        except platctl.PlatctlError as fault:
            facts["fault"] = fault
    return visit.page("quality/changes.html", verdict=_verdict, **facts)


def _answer(visit: Visit, filters: Chosen) -> dict[str, Any]:
    def explained(*names: str) -> platctl.PeriodExplanation:
        found: platctl.PeriodExplanation = visit.remembered(
            ("changes", filters.key, names),
            lambda: platctl.explain(visit.store, **filters.given, properties=names, save=False),
        )
        return found

    name = visit.query.get("property", "").strip()
    every = explained()
    found = explained(name) if name else every
    shift, steel = found.explained[0], filters.given

    def chart(row: Row) -> str | None:
        is_number = row["parameter"] and not row["text_value"]
        return address("/quality/chart", name=row["parameter"], **steel) if is_number else None

    return {
        "found": found,
        "tabs": dict(every.shifts["property", "has_moved"].rows()),
        "picture": _picture(shift),
        "chart": chart,
        "table": Table("parts", f"Parts of the shift in {shift.name}", shift.rows, _columns(shift)),
    }


def _weeks(filters: Chosen) -> dict[str, dict[str, Any]]:
    """The addresses' arguments for the last weeks that have results and a time before them."""
    first, last = filters.choices.first_day, filters.choices.last_tested_day
    if not first or not last:
        return {}
    starts = {text: last - timedelta(days=7 * weeks - 1) for text, weeks in _WEEKS.items()}
    steel = {name: value for name, value in filters.given.items() if name != "until"}
    return {text: steel | {"since": str(day)} for text, day in starts.items() if day > first}


def _picture(shift: platctl.PropertyShift) -> Picture:
    total = shift.rows.row(0, named=True)
    ends = list(accumulate(shift.steps["contribution"], initial=total["typical"]))
    steps: list[Row] = [
        row | {"label": wording.label(shift.label(row)), "start": start, "end": end}
        for row, start, end in zip(shift.steps.to_dicts(), ends, ends[1:], strict=False)
    ]
    parameters = shift.rows.filter(kind="parameter")
    bars: list[Row] = [*parameters.head(_PARAMETERS_SHOWN).to_dicts()]
    if len(rest := parameters["contribution"].slice(_PARAMETERS_SHOWN)):
        label = platctl.counted(len(rest), "other parameter")
        bars.append(dict.fromkeys(total) | {"label": label, "contribution": float(rest.sum())})
    sizes = [bar[key] for bar in bars for key in ("contribution", "low", "high")]
    scales = Scale.around([*ends, total["measured"]]), Scale.around([0.0, *sizes])
    return Picture(shift, total, steps, scales[0], bars, scales[1])


def _verdict(name: str | None) -> str:
    return marks.tag(*_VERDICTS[name]) if name else ""


def _columns(shift: platctl.PropertyShift) -> list[Column]:
    def label(row: Row) -> str:
        return str(row["parameter"] or wording.label(shift.label(row)))

    def step(row: Row) -> str:
        return marks.step(row["step"]) if row["step"] else figures.BLANK

    return [
        Column("rank"),
        Column("parameter", "Part", show=label),
        Column("step", "Process step", show=step),
        Column("value", "In the period", show=lambda row: shift.means(row)[0]),
        Column("typical_value", "Before", show=lambda row: shift.means(row)[1]),
        Column("parameter_unit", "Unit"),
        Column("contribution", unit=shift.unit, show=lambda row: shift.signed(row["contribution"])),
        Column("low", "90% interval", shift.unit, lambda r: figures.span(r["low"], r["high"])),
        Column("verdict", show=lambda row: _verdict(row["verdict"])),
    ]
