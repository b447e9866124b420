"""Capability: every grade against its limits, worst first, and the histogram of one row."""

from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response
from markupsafe import Markup

import platctl
from platctl_web.pages.evidence.columns import filled, term
from platctl_web.pages.quality.filters import Chosen, chosen
from platctl_web.pages.today.strips import Scale
from platctl_web.shell import figures, marks, wording
from platctl_web.shell.addresses import amended
from platctl_web.shell.rendering import TEMPLATES
from platctl_web.shell.tables import Column, Row, Table
from platctl_web.shell.visit import Visit, Visiting

routes = APIRouter()
_KEYS = "grade", "condition", "property", "band"
_MARKS = {"not_capable": "bad", "marginal": "care", "capable": "good"}
_PPK_SCALE = Scale(0, 2.2)
_HEADROOM = 1.15


@routes.get("/quality/capability")
def capability_page(visit: Visiting) -> Response:
    filters = chosen(visit, lately=True)
    asked = {name: visit.query.get(name, "").strip() for name in ("property", "require")}
    require = [each.strip() for each in asked["require"].split(";") if each.strip()]
    facts: dict[str, Any] = {"chosen": filters, "asked": asked}
    try:
        found = visit.remembered(
            ("capability", filters.key, *asked.values()),
            lambda: platctl.capability(
                visit.store,
                properties=asked["property"],
                require=require,
                **filters.given,
                save=False,
            ),
        )
        facts |= _answer(visit, filters, found)
    except platctl.PlatctlError as fault:
        facts["fault"] = fault
    return visit.page("quality/capability.html", **facts)


def _answer(visit: Visit, filters: Chosen, found: platctl.Capability) -> dict[str, Any]:
    """The address names its row, whose position changes with every load."""
    names = [_name(row) for row in found.rows.select(_KEYS).to_dicts()]
    at = names.index(wanted) if (wanted := visit.query.get("row")) in names else 0
    row, bins = found.rows.row(at, named=True), found.histogram(at)

    def leading_to(name: str) -> str:
        return amended(visit.request.url, {"row": name})

    def property_cell(row: Row) -> str:
        text = wording.unit_of(row["property"], row["unit"])
        cell = '<span{}>{}</span> <span class="unit">{}</span>'
        mark = Markup(' aria-current="true"') if _name(row) == names[at] else ""
        return Markup(cell).format(mark, row["property"], text)

    first = Column("property", show=property_cell, link=lambda row: leading_to(_name(row)))
    columns = [Column("grade"), first, *_columns(found)]
    ends = [*bins.edges, *bins.curve[0], row["minimum"], row["maximum"]]
    title = "Worst first" if found.rows["failed"].count() else "The spread of the results"
    return {
        "found": found,
        "row": row,
        "bins": bins,
        "failed_heats": found.failed_heats(at),
        "scale": Scale.around(ends),
        "heights": Scale(0, _HEADROOM * max([1, *bins.counts, *bins.curve[1]])),
        "verdict": _verdict(row),
        "fixed": _fixed,
        "steel": filters.given | {name: row[name] for name in _KEYS[:2] if row[name]},
        "previous": leading_to(names[at - 1]) if at else None,
        "next": leading_to(names[at + 1]) if at + 1 < len(names) else None,
        "table": Table("capability", title, found.rows, filled(found.rows, columns)),
    }


def _name(row: Row) -> str:
    return "|".join(row[key] or "" for key in _KEYS).rstrip("|")


def _columns(found: platctl.Capability) -> list[Column]:
    template = TEMPLATES.get_template("quality/ppk.svg")

    def strip(row: Row) -> str:
        if row["ppk"] is None:
            return ""
        return Markup(template.render(row=row, scale=_PPK_SCALE, thresholds=found.thresholds))

    def fixed(name: str, decimals: int, label: str) -> Column:
        return term(name, label, show=lambda row: _fixed(row[name], decimals))

    def noted_verdict(row: Row) -> str:
        return _verdict(row) + " " + marks.tag("plain", "Note", row["note"]) * bool(row["note"])

    def limits(row: Row) -> str:
        return platctl.limit_range(row["minimum"], row["maximum"]) or figures.BLANK

    def failed(row: Row) -> str:
        return figures.BLANK if row["failed"] is None else "{failed} of {samples}".format_map(row)

    def characteristic(row: Row) -> str:
        sign = {"lower": "≥ ", "upper": "≤ "}.get(row["characteristic_side"], "")
        return sign + figures.number(row["characteristic"])

    kept_to = term("characteristic", "Char. value", show=characteristic)
    rows, lines = found.rows, "90% interval, against {:g} and {:g}".format(*found.thresholds)
    kinds = [Column("condition")] * (rows["condition"].drop_nulls().n_unique() > 1)
    kinds.append(Column("band", show=lambda row: wording.inequalities(row["band"] or "")))
    spread = [
        Column("heats"),
        Column("mean"),
        Column("sd", "Sd", show=lambda row: figures.number(row["sd"], 3)),
    ]
    if not rows["failed"].count():
        ends = map(Column, ("lowest", "median", "highest"))
        return [*kinds, *spread, *ends, kept_to, Column("note", wraps=True)]
    return [
        *kinds,
        Column("verdict", show=noted_verdict),
        fixed("ppk", 2, "Ppk"),
        Column("ppk_low", lines, show=strip),
        fixed("cpk", 2, "Cpk"),
        Column("failed", show=failed),
        fixed("expected_failures", 1, "Expected"),
        Column("minimum" if rows["minimum"].count() else "maximum", "Limits", show=limits),
        *spread,
        kept_to,
    ]


def _verdict(row: Row) -> Markup:
    verdict = row["verdict"]
    hint = platctl.TERMS.get(verdict, "")
    return marks.tag(_MARKS.get(verdict, "plain"), wording.label(verdict), hint)


def _fixed(value: float | None, decimals: int = 2) -> str:
    return figures.BLANK if value is None else f"{value:.{decimals}f}".replace("-", "−")
