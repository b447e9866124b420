"""The tables of the pages on plant trials."""

import polars as pl
from markupsafe import Markup

import platctl
from platctl_web.pages.evidence import columns
from platctl_web.shell import figures, marks
from platctl_web.shell.addresses import address
from platctl_web.shell.rendering import TEMPLATES
from platctl_web.shell.tables import Column, Row, Table

_STATES = {
    "free": ("plain", "Free"),
    "not_loaded": ("care", "Not in the store"),
    "awaiting_result": ("plain", "Awaits its result"),
    "tested": ("good", "Tested"),
    "other_grade": ("bad", "Of another grade"),
    "tested_before": ("bad", "Tested before it was assigned"),
    "repeated": ("bad", "Repeats an earlier test"),
    "no_valid_result": ("bad", "No valid result"),
}
_RUN = Column("order", "Run")
_HEAT = Column(
    "heat",
    link=lambda row: (
        None if row["state"] in ("free", "not_loaded") else address("/heat", name=row["heat"])
    ),
)
_STATE = Column("state", show=lambda row: marks.tag(*_STATES[row["state"]]))
_CHANCE = Column(
    "chance", "Chance to pass", show=lambda r: figures.chance(r["chance"]), percent=True
)
_MODEL = Column(
    "model_effect",
    "The model expects",
    show=lambda row: figures.signed(row["model_effect"]),
    hint=platctl.TERMS["model_effect"],
)
_ALL_RUNS = 100


def page_of(name: str | None) -> str:
    return address("/practice/trials/trial", name=name)


def listed(trials: pl.DataFrame) -> Table:
    shown = [
        Column("name", "Trial", link=lambda row: page_of(row["name"])),
        Column("grade"),
        Column("parameters", "Varies", wraps=True),
        *(Column(name) for name in ("heats", "assigned", "analysed")),
        *(Column(name, wraps=True) for name in ("confirmed", "refuted")),
        Column("created_at", "Planned", show=lambda row: figures.stamp(row["created_at"])),
    ]
    empty = "No trial has been planned."
    return Table("trials", "Trials", trials, columns.filled(trials, shown), empty, page_size=10)


def settings(plan: platctl.PlantTrial) -> Table:
    """Without an order, which is drawn only when the plan is stored."""
    names = list(plan.columns.values())
    frame = plan.rows.group_by(*names, "chance").agg(pl.len().alias("heat")).sort(names)
    shown = [*_varied(plan), Column("heat", "Heats"), _CHANCE]
    return Table("settings", "The heats to make", frame, columns.filled(frame, shown))


def runs(trial: platctl.PlantTrial) -> Table:
    shown = [_RUN, *_varied(trial), _CHANCE, _HEAT, _STATE]
    frame = trial.sheet
    return Table("runs", "Runs", frame, columns.filled(frame, shown), page_size=_ALL_RUNS)


def power(trial: platctl.PlantTrial) -> Table:
    def needed(row: Row) -> str:
        return str(row["heats_needed"] or ("over 1,000" if row["model_effect"] else figures.BLANK))

    shown = [
        *(Column(name) for name in ("parameter", "property", "unit")),
        _MODEL,
        columns.term("detectable", "These heats can show", show=_detectable),
        columns.term("heats_needed", "Heats for the model’s effect", show=needed),
    ]
    return Table("power", "What the heats can show", trial.power, shown)


def _detectable(row: Row) -> str:
    return figures.number(row["detectable"], 3)


def withdrawn(trial: platctl.PlantTrial) -> Table:
    when = Column("withdrawn_at", "When", show=lambda row: figures.stamp(row["withdrawn_at"]))
    shown = [_RUN, Column("heat"), Column("reason", wraps=True), Column("author", "By"), when]
    return Table("withdrawn", "Withdrawn heats", trial.withdrawn, shown)


def effects(found: platctl.TrialAnalysis) -> Table:
    ends = pl.max_horizontal(pl.col("effect", "low", "high", "model_effect").abs())
    reach = dict(found.rows.group_by("property").agg(ends.max()).rows())

    def picture(row: Row) -> Markup:
        template = TEMPLATES.get_template("practice/trials/effect.svg")
        return Markup(template.render(row=row, reach=reach[row["property"]] or 1))

    def levels(row: Row) -> str:
        return f"{row['parameter']} from {row['low_level']:g} to {row['high_level']:g}"

    shown = [
        Column("parameter", "Move", show=levels),
        Column("property"),
        Column("verdict", show=lambda row: marks.trial(row["verdict"])),
        Column("high", "Trial ● and model ◇", show=picture),
        Column("effect", show=lambda row: figures.signed(row["effect"])),
        Column("low", "95% interval", show=lambda row: figures.span(row["low"], row["high"])),
        _MODEL,
        Column("unit"),
    ]
    return Table("effects", "Effects", found.rows, shown, page_size=_ALL_RUNS)


def landed(found: platctl.TrialAnalysis) -> Table:
    own = [Column(name, name.replace("_landed", " as made")) for name in found.heats.columns[3:]]
    shown = [_RUN, _HEAT, _STATE, *own]
    return Table("landed", "The heats as they were made", found.heats, shown, page_size=_ALL_RUNS)


def _varied(trial: platctl.PlantTrial) -> list[Column]:
    def column(name: str, unit: str | None) -> Column:
        key = trial.columns[name]
        return Column(key, name, unit, lambda row: figures.number(row[key], 10))

    return [column(*each) for each in trial.varied["parameter", "unit"].rows()]
