"""What the store holds, and the loads that brought it."""

import polars as pl
from fastapi import APIRouter
from fastapi.responses import Response

import platctl
from platctl_web.pages.data.load_tables import in_words, link_to_load, owners
from platctl_web.pages.data.welcome import welcome
from platctl_web.shell import figures
from platctl_web.shell.tables import Column, Row, Table
from platctl_web.shell.visit import Visiting

routes = APIRouter(prefix="/data")


@routes.get("")
def data_page(visit: Visiting) -> Response:
    if not visit.state.has_loads:
        return welcome(visit, section="Data")
    loads = platctl.list_loads(visit.store)
    return visit.page("data/data.html", loads=_loads(loads), is_demo=loads["simulated"].all())


@routes.get("/holdings")
def holdings(visit: Visiting) -> Response:
    """A part of the page. In a large store it counts the newest heats, unless asked for all."""
    quick = visit.query.get("count") != "all"
    status = visit.remembered(("status", quick), lambda: platctl.store_status(visit.store, quick))
    return visit.page(
        "data/holdings.html",
        held=status,
        newest=_newest(status),
        coverage=_coverage(status),
        sources=_sources(status.sources),
        orphans=_orphans(status.orphans),
    )


def _newest(status: platctl.Status) -> str:
    heats, samples = status.counted or (0, 0)
    return f"{heats:,} heats" if heats else f"{samples:,} samples"


def _count(name: str, label: str = "", hint: str = "") -> Column:
    return Column(name, label, show=lambda row: f"{row[name]:,}", hint=hint)


def _loads(loads: pl.DataFrame) -> Table:
    counts = ["corrected", "unchanged", "rejected", "skipped", "removed"]
    shown = [
        Column("id", "Load", link=link_to_load("id")),
        Column("source", link=link_to_load("id")),
        Column("created_at", "When", show=lambda row: figures.stamp(row["created_at"])),
        *([Column("author", "By")] if loads["author"].count() else []),
        _count("rows_read", "Rows"),
        _count("values_new", "New values"),
        *(_count(f"values_{n}", n.capitalize(), platctl.TERMS.get(n, "")) for n in counts),
        *(
            [Column("undone_by", link=link_to_load("undone_by"))]
            if loads["undone_by"].count()
            else []
        ),
    ]
    return Table("loads", "Loads", loads.reverse(), shown, page_size=15)


def _coverage(status: platctl.Status) -> Table:
    def part(name: str, whole: int) -> Column:
        def show(row: Row) -> str:
            return f"{row[name]:,} ({figures.share(row[name] / whole)})"

        return Column(name, show=show, hint=f"The {name} that have a value from this step")

    heats, samples = status.counted or (status.heats, status.samples)
    wholes = {"heats": heats, "samples": samples}
    shown = [
        Column("step", "Process step"),
        _count("parameters", "Columns"),
        _count("stored_values", "Values"),
        *(part(name, whole) for name, whole in wholes.items() if whole),
    ]
    # A step of which the newest heats have nothing may be one whose source has stopped.
    is_shown = (pl.col("stored_values") > 0) | bool(status.counted)
    frame = status.coverage.filter(is_shown).with_columns(in_words("step"))
    title = f"Coverage of the newest {_newest(status)}" if status.counted else "Coverage"
    return Table("coverage", title, frame, shown, "The store holds no values now.")


def _sources(sources: pl.DataFrame) -> Table:
    shown = [
        Column("source", link=link_to_load("load")),
        Column("time", "Last loaded", show=lambda row: figures.stamp(row["time"])),
    ]
    if sources["cursor"].count():
        shown.append(Column("cursor", "Read up to", hint=platctl.TERMS["cursor"]))
    if sources["vanished"].sum():
        shown.append(_count("vanished", hint=platctl.TERMS["vanished"]))
    frame = sources.sort("load", descending=True)
    return Table("sources", "Sources", frame, shown, "Every load has been undone.", page_size=10)


def _orphans(orphans: pl.DataFrame) -> Table:
    shown = [Column("problem", show=lambda row: row["problem"].capitalize()), *owners(orphans)]
    return Table("orphans", "Records that lack a partner", orphans, shown, page_size=10)
