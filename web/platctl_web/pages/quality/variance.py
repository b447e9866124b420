"""Where a property's scatter comes from."""

from collections.abc import Callable
from typing import Any

import polars as pl
from fastapi import APIRouter
from fastapi.responses import Response
from markupsafe import Markup

import platctl
from platctl_web.pages.quality import filters
from platctl_web.shell import figures, marks
from platctl_web.shell.addresses import address
from platctl_web.shell.tables import Column, Row, Table
from platctl_web.shell.visit import Visiting

routes = APIRouter()
_HEATS_DRAWN = 60
_BAR = Markup('<svg class="size {}" aria-hidden="true"><rect width="{:.1%}" height="100%"/></svg>')


@routes.get("/quality/variance")
def variance_page(visit: Visiting) -> Response:
    chosen, query = filters.chosen(visit, lately=True), visit.query
    name = query.get("property") or next(iter(chosen.choices.properties), "")
    require = tuple(filter(None, map(str.strip, query.get("require", "").split(";"))))
    asked: dict[str, Any] = {"require": require, "model": query.get("model") or None}
    facts: dict[str, Any] = {"chosen": chosen, "name": name, "found": None}
    if not name:
        return visit.page("quality/variance.html", **facts)
    try:
        found = visit.remembered(
            ("variance", name, *asked.values(), chosen.key),
            lambda: platctl.variance(visit.store, name, save=False, **asked, **chosen.given),
        )
    except platctl.PlatctlError as fault:
        return visit.page("quality/variance.html", 422, fault=fault, **facts)
    facts |= {"name": found.property, "found": found}
    return visit.page(
        "quality/variance.html",
        **facts,
        sources=_sources(found),
        steps=_steps(found),
        inputs=_inputs(found),
        tests=found.newest_tests(_HEATS_DRAWN) if len(found.rows) else None,
    )


def _sources(found: platctl.Variance) -> Table:
    labels, has_grades = found.sources.labels, "grade" in found.rows["source"]

    def sd(row: Row) -> str:
        return figures.number(row["sd"], 3) if row["sd"] else "none shows"

    def interval(row: Row) -> str:
        return figures.span(row["sd_low"], row["sd_high"])

    def kind(row: Row) -> str:
        return "largest" if row["source"] == found.sources.largest else ""

    shown = [
        Column("source", show=lambda row: labels[row["source"]]),
        Column("sd", "Standard deviation", found.unit, sd),
        Column("sd_low", "90% interval", found.unit, interval),
        *[Column("share", "Share of all variance", percent=True)] * has_grades,
        _share("share_within_grade", _share_label(found), kind),
    ]
    return Table("sources", "Sources of the scatter", found.rows, shown)


def _steps(found: platctl.Variance) -> Table:
    shown = [
        Column("step", "Process step", show=lambda row: marks.step(row["step"])),
        _share("share", _share_label(found), lambda row: f"step-{row['step']}"),
    ]
    return Table("steps", "What each process step explains", found.steps, shown)


def _inputs(found: platctl.Variance) -> Table:
    def link(row: Row) -> str:
        about = {"property": found.property, "parameter": row["parameter"]}
        return address("/influence", model=found.model_ids[0], **about)

    def scatter(row: Row) -> str:
        unit = row["scatter"] is not None and row["parameter_unit"]
        return f"{figures.number(row['scatter'], 3)} {unit or ''}"

    def change(today: str, text: Callable[[float], str]) -> Callable[[Row], str]:
        def show(row: Row) -> str:
            if (halved := row[f"halved_{today}"]) is None:
                return figures.BLANK
            return Markup('<span class="quiet">{} →</span> {}').format(
                text(row[today]), text(halved)
            )

        return show

    def evidence(row: Row) -> str:
        if not (verdict := row["verdict"]):
            return "Not judged"
        return marks.evidence(
            verdict,
            hint=platctl.TERMS[verdict] + f": {row['partners']}" * (verdict == "inseparable"),
        )

    failures = change("failure_chance", found.failure_text)
    shown = [
        Column("parameter", "Input", link=link),
        Column("step", "Process step", show=lambda row: marks.step(row["step"])),
        _share("share", _share_label(found), lambda row: f"step-{row['step']}"),
        Column("scatter", "Its own sd", show=scatter),
        Column(
            "halved_sd",
            f"Sd of {found.property}",
            found.unit,
            change("sd", lambda sd: figures.number(sd, 3)),
        ),
        *[Column("halved_failure_chance", "Failures", show=failures, percent=True)]
        * bool(found.parameters["failure_chance"].count()),
        Column("verdict", "Its influence", show=evidence),
    ]
    frame = found.parameters.sort(pl.col("halved_sd").is_null(), maintain_order=True)
    return Table("inputs", "If an input’s scatter were halved", frame, shown, page_size=10)


def _share_label(found: platctl.Variance) -> str:
    return "Share within a grade" if "grade" in found.rows["source"] else "Share of the variance"


def _share(name: str, label: str, kind: Callable[[Row], str]) -> Column:
    def show(row: Row) -> str:
        if (share := row[name]) is None:
            return figures.BLANK
        text = Markup('<span class="percent">{}</span>').format(
            figures.share(round(share, 2) + 0.0)
        )
        return _BAR.format(kind(row), min(max(share, 0), 1)) + text

    return Column(name, label, show=show, percent=True)
