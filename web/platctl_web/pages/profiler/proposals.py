"""A search's proposals, as tables and on the curves."""

from functools import partial
from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response
from starlette.datastructures import QueryParams

import platctl
from platctl_web.pages.profiler.search import Searched
from platctl_web.pages.profiler.view import profile_of
from platctl_web.shell import figures, wording
from platctl_web.shell.addresses import address
from platctl_web.shell.tables import Column, Row, Table
from platctl_web.shell.visit import Visit, Visiting

routes = APIRouter()
_KEYS = ("rank", "heat", "billet", "sample", "sample_id", "grade", "distance")
_VARIED = (
    *(Column("parameter"), Column("unit"), Column("start_value", "Today")),
    Column("scatter", hint=platctl.TERMS["scatter"]),
    *(Column("low", "Lowest aim"), Column("high", "Highest aim"), Column("price")),
    Column("held", "Held because", show=lambda row: wording.label(row["held"] or "")),
)


@routes.get("/profiler/aims")
def proposals(visit: Visiting) -> Response:
    searched, tables = searched_for(visit), {}
    if searched and (found := searched.found):
        nearest = [
            Column(name, "" if name in _KEYS else name, link=_to_heat if name == "heat" else None)
            for name in found.nearest.columns
            if found.nearest[name].count()
        ]
        tables = {
            "proposals": _table(visit, searched, found),
            "varied": Table("varied", "What could vary", found.varied, _VARIED),
            "nearest": Table("nearest", "Real steel like the best aim", found.nearest, nearest),
        }
    return visit.page("profiler/proposals.html", searched=searched, tables=tables)


def searched_for(visit: Visit) -> Searched | None:
    """The search that the address names, while the server remembers it."""
    try:
        outcome = visit.workbench.jobs.find(visit.query.get("aim", "")).outcome
    except platctl.PlatctlError:
        return None
    return outcome.result if outcome and isinstance(outcome.result, Searched) else None


def shown_proposal(visit: Visit, profile: platctl.Profile) -> dict[str, Any] | None:
    searched = searched_for(visit)
    if not (searched and (found := searched.found)):
        return None
    for row in found.rows.to_dicts():
        if str(row["rank"]) == visit.query.get("rank"):
            own = {key: row[key] for key in ("rank", "chance", "present_chance", "trial_first")}
            return own | {
                "isOld": not searched.state.predicts_as(visit.state),
                "values": [(name, row[_aims(found)[name]]) for name in _today(profile, found, row)],
            }
    return None


def _aims(found: platctl.Proposals) -> dict[str, str]:
    """The column of each varied parameter, which is renamed where a result has its name."""
    return dict(zip(found.varied["parameter"], found.rows.columns[1:], strict=False))


def _today(profile: platctl.Profile, found: platctl.Proposals, row: Row) -> dict[str, float]:
    """Today's aim of each parameter that must be set to show the proposal."""
    start = profile.at()
    own = {name: value for name, value in start.inputs.items() if name not in start.unknown}
    pairs = found.varied["parameter", "start_value"].iter_rows()
    return {name: aim for name, aim in pairs if not aim == row[_aims(found)[name]] == own.get(name)}


def _on_curves(visit: Visit, searched: Searched, found: platctl.Proposals, row: Row) -> str:
    """The view that asked, with the proposal as its setting and today's practice as its pin."""
    asked = QueryParams(searched.view)
    kept: dict[str, Any] = {
        key: asked.getlist(key) for key in asked if not key.startswith(("set.", "pin."))
    }
    for name, start in _today(profile_of(visit, asked), found, row).items():
        kept |= {f"set.{name}": row[_aims(found)[name]], f"pin.{name}": start}
    run = next(iter(found.receipt.run_ids), None)
    return address(
        "/profiler",
        **kept | {"aim": visit.query["aim"], "pinned": 1, "run": run, "rank": row["rank"]},
    )


def _table(visit: Visit, searched: Searched, found: platctl.Proposals) -> Table:
    link = partial(_on_curves, visit, searched, found)
    outputs = [each.output for each in profile_of(visit, QueryParams(searched.view)).properties]
    units = {each.name: each.unit for each in outputs} | dict(
        found.varied["parameter", "unit"].rows()
    )
    columns = [
        Column("rank", "Proposal", show=lambda r: f"See {r['rank']} on the curves", link=link)
    ]
    columns += [Column(column, name, units[name]) for name, column in _aims(found).items()]
    if found.rows["saving"].count():
        columns.append(
            Column("saving", unit="per tonne", hint="In alloy cost, against today's practice")
        )
    if found.rows["chance"].count():
        hint = "Of meeting all limits, allowing for the plant's scatter around the aim"
        columns.append(
            Column(
                "chance",
                "Chance with scatter",
                show=lambda row: figures.chance(row["chance"]),
                hint=hint,
                percent=True,
            )
        )
    for name in found.rows.columns:
        if {f"{name}_low", f"{name}_high"} <= {*found.rows.columns}:
            columns.append(
                Column(
                    name,
                    name,
                    units.get(name),
                    partial(_predicted, name),
                )
            )
    for name, label in (("trial_first", "Needs a trial of"), ("extrapolated", "Outside the data")):
        if found.rows[name].count():
            columns.append(Column(name, label, hint=platctl.TERMS[name]))
    for run in found.receipt.run_ids:
        page = partial(_to_sign, run)
        columns.append(Column("model_id", "Next", show=lambda _: "Page to sign", link=page))
    return Table("proposals", "Proposals, the best first", found.rows, columns)


def _predicted(name: str, row: Row) -> str:
    return figures.within(row[name], row[f"{name}_low"], row[f"{name}_high"])


def _to_sign(run: int, row: Row) -> str:
    return address(f"/practice/proposals/{run}", rank=row["rank"])


def _to_heat(row: Row) -> str | None:
    return address("/heat", name=row["heat"]) if row["heat"] else None
