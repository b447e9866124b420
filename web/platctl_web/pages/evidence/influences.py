"""What decides each property: an overview, and one property's ranked bars."""

from functools import partial
from typing import Literal

import polars as pl
from fastapi import APIRouter
from fastapi.responses import Response

import platctl
from platctl_web.jobs.worker import Outcome
from platctl_web.pages.evidence import columns, records
from platctl_web.shell import figures, forms
from platctl_web.shell.addresses import address
from platctl_web.shell.tables import Column, Row, Table
from platctl_web.shell.visit import Visit, Visiting

routes = APIRouter()
_OVERVIEW_BARS = 6
Method = Literal["swing", "sobol", "observed", "failures"]
METHODS: dict[Method, tuple[str, str]] = {
    "swing": ("Swing", "How far can each setting move a typical heat?"),
    "sobol": ("Sobol index", "Does a parameter act alone, or together with others?"),
    "observed": ("Observed", "What explains the variation that the plant really has?"),
    "failures": ("Failures", "What raises the chance of missing a limit?"),
}


@routes.get("/influences")
def influences_page(visit: Visiting) -> Response:
    model, method = visit.model(), method_of(visit)
    findings = platctl.influence_findings(visit.store, model, method)
    name = visit.query.get("property") or None
    if name is not None:
        name = model.predictor.model.properties[model.property_position(name, "property")].name
    finding = findings.properties.get(name) if name else None
    return visit.page(
        "evidence/influences.html",
        model=model,
        methods=METHODS,
        leading=_leading,
        findings=findings,
        name=name,
        finding=finding,
        trust=records.trust_in(visit, model),
        cautions=records.cautions_on(visit, model, name),
        asked=_limits_asked(visit, findings),
        table=finding and _ranking(finding, findings, model.record.id),
    )


@routes.post("/influences")
def start_ranking(visit: Visiting, form: forms.Form) -> Response:
    model, method = visit.model(), method_of(visit)
    require = [part.strip() for part in (form.text("require") or "").split(";") if part.strip()]
    back = address(
        "/influences", model=model.record.id, method=method, property=form.text("property")
    )
    work = partial(_rank, model.record.id, method, require, back)
    return forms.follow(visit.start(f"Ranking the influences: {METHODS[method][0]}", work))


def method_of(visit: Visit) -> Method:
    typed = visit.query.get("method") or "swing"
    for method in METHODS:
        if method == typed:
            return method
    raise forms.refusal(f"There is no method “{typed}”.", f"Choose {', '.join(METHODS)}.", "method")


def _rank(
    model_id: int,
    method: Method,
    require: list[str],
    back: str,
    store: platctl.Store,
    progress: platctl.Progress,
) -> Outcome:
    platctl.influence(store, model_id, method, require=require, progress=progress)
    return Outcome(back, "The ranking is ready, and stored.")


def _leading(finding: platctl.Finding) -> pl.DataFrame:
    """The overview's few bars, where an uncertain effect gives way to an established one."""
    is_established = pl.col("verdict").is_in(["supported", "inseparable"])
    rows = finding.rows.filter("drawn").sort(~is_established, "rank")
    return rows.head(_OVERVIEW_BARS).sort("rank")


def _limits_asked(visit: Visit, findings: platctl.Findings) -> dict[str, object] | None:
    """A ranking of failures holds for the limits of its day."""
    if findings.method != "failures" or findings.run_id is None:
        return None
    settings = platctl.show_run(visit.store, findings.run_id).settings
    in_force = visit.state.specs[0] if visit.state.specs else 0
    return {"require": settings["require"], "are_outdated": settings["spec_version"] != in_force}


def _ranking(finding: platctl.Finding, findings: platctl.Findings, model_id: int) -> Table:
    def link(row: Row) -> str:
        about = {key: row[key] for key in ("property", "parameter")}
        return address("/influence", model=model_id, **about, method=findings.method)

    def slope(row: Row) -> str:
        return row["slope_text"] or way(row)

    def slope_span(row: Row) -> str:
        return (
            figures.span(row["slope_low"], row["slope_high"])
            if row["slope_text"]
            else figures.BLANK
        )

    is_share = findings.method in ("sobol", "failures")
    shown = [
        Column("rank", "#"),
        Column("parameter", link=link),
        columns.STEP,
        columns.EVIDENCE,
        Column(
            "value",
            f"{findings.name} (90% interval)" if finding.rows["low"].count() else findings.name,
            finding.unit,
            lambda row: row["figure"],
            hint=findings.meaning,
            percent=is_share,
        ),
        columns.term("first_order", "On its own", percent=True),
        Column("slope", "Slope or direction", show=slope, hint=platctl.TERMS["slope"])
        if finding.rows["slope"].count()
        else Column("direction", show=way),
        Column("slope_low", "Its 90% interval", show=slope_span),
    ]
    frame = finding.rows.drop("drawn")
    return Table("ranking", "All inputs", frame, columns.filled(frame, shown), page_size=40)


def way(row: Row) -> str:
    return figures.BLANK if row["direction"] in (None, "none") else str(row["direction"])
