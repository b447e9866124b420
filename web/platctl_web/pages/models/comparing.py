"""Two models side by side."""

import polars as pl
from fastapi import APIRouter
from fastapi.responses import Response
from markupsafe import Markup

import platctl
from platctl_web.pages.models import words
from platctl_web.shell import figures, wording
from platctl_web.shell.rendering import TEMPLATES
from platctl_web.shell.tables import Column, Row, Table
from platctl_web.shell.visit import Visit, Visiting

routes = APIRouter(prefix="/compare")


@routes.get("")
def comparison_page(visit: Visiting, model: str = "", other: str = "") -> Response:
    if len(records := visit.models()) < 2:
        return visit.page("models/compare.html", words=words, pair=None)
    first = words.opened(visit, model or records[-1].id)
    second = words.opened(visit, other or _rival(visit, first.record).id)
    pair = first.record, second.record
    return visit.page(
        "models/compare.html",
        words=words,
        pair=pair,
        differences=_differences(visit, first, second),
        own_errors=_own_errors(words.overview(visit).errors, *pair),
    )


@routes.get("/errors")
def errors_part(visit: Visiting, model: str, other: str) -> Response:
    first, second = words.opened(visit, model), words.opened(visit, other)
    keys = first.record.id, second.record.id
    try:
        found = visit.remembered(
            ("compare", keys), lambda: platctl.compare(visit.store, first, second, save=False)
        )
    except platctl.PlatctlError as error:
        if error.code not in (platctl.Code.NOT_ENOUGH_DATA, platctl.Code.CONFLICTING_ARGUMENTS):
            raise
        return visit.page("models/compared.html", obstacle=error)
    better = {
        key: found.filter(pl.col("better_model_id").eq_missing(key))["property"].to_list()
        for key in (*keys, None)
    }
    table = _errors_table(found, *keys)
    return visit.page("models/compared.html", obstacle=None, better=better, table=table)


def _rival(visit: Visit, record: platctl.ModelRecord) -> platctl.ModelRecord:
    """The model in use for its steel, else the newest other one, of that steel if possible."""
    steel = words.overview(visit).steel_of(record)
    return max(
        (each for each in visit.models() if each.id != record.id),
        key=lambda each: (
            each == steel.in_use,
            (each.dimension, each.condition) == (record.dimension, record.condition),
            each.id,
        ),
    )


def _errors_table(found: pl.DataFrame, first: int, second: int) -> Table:
    def shares(row: Row) -> list[float]:
        """Of the larger error, so that all properties are drawn to one scale."""
        whole = max(row["mae"], row["other_mae"]) or 1
        return [row[name] / whole for name in ("low", "difference", "high")]

    ends = [abs(share) for row in found.to_dicts() for share in shares(row)]
    reach = max((end for end in ends if end < float("inf")), default=0) or 1

    def picture(row: Row) -> str:
        low, middle, high = (max(-1, min(share / reach, 1)) for share in shares(row))
        drawn = TEMPLATES.get_template("models/difference.svg")
        return Markup(drawn.render(low=low, middle=middle, high=high, row=row))

    def difference(row: Row) -> str:
        ends = row["low"], row["high"]
        return f"{figures.within(row['difference'], *ends)} ({figures.span(*ends)})"

    def better(row: Row) -> str:
        return f"Model {key}" if (key := row["better_model_id"]) else "Cannot tell"

    columns = [
        Column("property"),
        Column("unit"),
        Column("heats"),
        Column("mae", f"Model {first}", show=lambda row: figures.number(row["mae"], 3)),
        Column("other_mae", f"Model {second}", show=lambda r: figures.number(r["other_mae"], 3)),
        Column("difference", "Difference (95% interval)", show=difference),
        Column("high", f"← model {first} errs less · model {second} →", show=picture),
        Column("better_model_id", "Better", show=better),
    ]
    return Table("compared", "Average miss of predictions made without the heat", found, columns)


def _differences(visit: Visit, first: platctl.StoredModel, second: platctl.StoredModel) -> Table:
    ours, theirs = _facts(visit, first, second), _facts(visit, second, first)
    rows = [
        (name, ours.get(name), theirs.get(name))
        for name in ours | theirs
        if ours.get(name) != theirs.get(name)
    ]
    frame = pl.DataFrame(rows, dict.fromkeys(("what", "model", "other"), pl.String), orient="row")
    columns = [
        Column("what"),
        Column("model", f"Model {first.record.id}", wraps=True),
        Column("other", f"Model {second.record.id}", wraps=True),
    ]
    return Table("differences", "What differs", frame, columns, "They were made alike.", 50)


def _facts(
    visit: Visit, model: platctl.StoredModel, other: platctl.StoredModel
) -> dict[str, str | None]:
    record, inputs, shared = model.record, model.inputs()["input"], set(other.inputs()["input"])
    funnel = words.dataset(visit, record).funnel
    settings = record.settings if record.recipe == other.record.recipe else {}
    return {
        **words.choices(record),
        **{wording.label(name): figures.cell(value) for name, value in settings.items()},
        "Usable samples": f"{funnel.filter(stage='usable')['samples'].item():,}",
        "Inputs": str(len(inputs)),
        "Inputs that the other lacks": ", ".join(n for n in inputs if n not in shared) or None,
        "Stored": figures.stamp(record.created_at),
    }


def _own_errors(
    errors: pl.DataFrame, first: platctl.ModelRecord, second: platctl.ModelRecord
) -> Table:
    ours, theirs = (
        errors.filter(model_id=r.id)["property", "unit", "mae"] for r in (first, second)
    )
    frame = ours.join(
        theirs.rename({"mae": "other_mae"}),
        ["property", "unit"],
        "full",
        nulls_equal=True,
        coalesce=True,
        maintain_order="left_right",
    )
    columns = [
        Column("property"),
        Column("unit"),
        Column("mae", f"Model {first.id}", show=lambda row: figures.number(row["mae"], 3)),
        Column("other_mae", f"Model {second.id}", show=lambda r: figures.number(r["other_mae"], 3)),
    ]
    return Table("own", "Each model’s error in its own test", frame, columns)
