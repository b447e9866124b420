"""One parameter's influence on one property, and what it rests on."""

from typing import Any

import polars as pl
from fastapi import APIRouter
from fastapi.responses import Response

import platctl
from platctl_web.pages.evidence import columns, records
from platctl_web.pages.evidence.influences import METHODS, method_of, way
from platctl_web.shell.addresses import address
from platctl_web.shell.tables import Column, Row, Table
from platctl_web.shell.visit import Visit, Visiting

routes = APIRouter()


@routes.get("/influence")
def influence_page(visit: Visiting, property: str, parameter: str) -> Response:
    model, method = visit.model(), method_of(visit)
    data = _data(visit, model, property, parameter)
    ranked = {each: platctl.influence_findings(visit.store, model, each) for each in METHODS}
    opinions = {
        each: row
        for each, findings in ranked.items()
        if (finding := findings.properties.get(data.property))
        for row in finding.rows.filter(parameter=data.parameter).to_dicts()
    }
    method = method if method in opinions else next(iter(opinions), method)
    tried = platctl.trial_verdicts(visit.store, model)
    return visit.page(
        "evidence/influence.html",
        model=model,
        data=data,
        findings=ranked[method],
        finding=ranked[method].properties.get(data.property),
        row=opinions.get(method),
        tried=tried.filter(property=data.property, parameter=data.parameter).to_dicts(),
        trust=records.trust_in(visit, model)[data.property],
        cautions=records.cautions_on(visit, model, data.property),
        sweep=next(iter(data.curves.filter(method="sweep")["run_id"]), None),
        opinions=_opinions(list(opinions.values()), ranked),
        samples=_samples(data, model.record.id),
    )


@routes.get("/influence/points")
def influence_points(visit: Visiting, property: str, parameter: str) -> Response:
    data = _data(visit, visit.model(), property, parameter)
    curves = data.curves.partition_by("run_id", "point")
    return records.chart_points(
        data.samples,
        *("value", "text_value", "measured"),
        curves=[curve.to_dict(as_series=False) for curve in curves],
        **{key: getattr(data, key) for key in ("property", "property_unit", "parameter", "unit")},
    )


def _data(
    visit: Visit, model: platctl.StoredModel, result: str, parameter: str
) -> platctl.InfluenceData:
    return visit.remembered(
        ("influence data", model.record.id, result, parameter),
        lambda: platctl.influence_data(visit.store, model, property=result, parameter=parameter),
    )


def _opinions(rows: list[dict[str, Any]], ranked: dict[Any, platctl.Findings]) -> Table:
    def figure(row: Row) -> str:
        unit = ranked[row["method"]].properties[row["property"]].unit
        return f"{row['figure']} {unit or ''}"

    def link(row: Row) -> str:
        return address(
            "/influences", model=row["model_id"], **{k: row[k] for k in ("property", "method")}
        )

    shown = [
        Column("method", show=lambda row: ranked[row["method"]].name, link=link),
        Column("rank"),
        Column("value", "Value (90% interval)", show=figure),
        Column("direction", show=way),
        Column("reading", "Verdict", wraps=True),
        Column("run_id", "Stored answer", link=lambda row: f"/runs/{row['run_id']}"),
    ]
    return Table("methods", "By each method that was run", pl.DataFrame(rows), shown)


def _samples(data: platctl.InfluenceData, model_id: int) -> Table:
    unit = None if data.property_unit == data.property else data.property_unit
    frame = data.samples.sort("sample_id")
    shown = [
        Column("grade"),
        Column("time"),
        Column("value", data.parameter, data.unit, lambda row: columns.exact(row["value"])),
        Column("text_value", data.parameter),
        Column("measured", data.property, unit, lambda r: columns.exact(r["measured"])),
    ]
    shown = [*columns.naming(frame, model_id), *columns.filled(frame, shown)]
    return Table("points", "The samples in the chart", frame, shown, page_size=10)
