"""The tables on a model's page."""

from collections.abc import Callable

import polars as pl

import platctl
from platctl import TERMS
from platctl_web.shell import figures, wording
from platctl_web.shell.addresses import address
from platctl_web.shell.tables import Column, Row, Table

_STAGES = {
    "lab_samples": "Lab samples in the store",
    "usable": "Usable",
    "training": "To learn from",
    "verification": "Held out to verify on",
}


def errors(metrics: pl.DataFrame, verdicts: platctl.AccuracyVerdicts) -> list[Table]:
    heats = f"{verdicts.words.steel}s"
    newest = "the newest " * (verdicts.basis.kind == "later_heats")
    titles = {
        "verification": f"Verification, on {newest}{heats} held out from training",
        "cross_validation": f"Cross-validation, on training {heats} left out group by group",
        "calibration": f"Calibration, on training {heats} set aside to size the intervals",
    }
    columns = [
        Column(
            "property",
            link=lambda r: address("/accuracy", model=r["model_id"], property=r["property"]),
        ),
        Column("unit"),
        Column("samples"),
        _figure("mae", "Model’s error", TERMS["mae"]),
        _figure("ridge_mae", "Straight line’s", TERMS["ridge"]),
        _figure("grade_mean_mae", f"{verdicts.words.mean.capitalize()}’s", TERMS["mean"]),
        _figure("replicate_mae", "Lab floor", TERMS["lab_floor"]),
        _figure("r2", "R²", TERMS["r2"]),
    ]
    coverage = Column("coverage", "In 90% interval", hint=TERMS["coverage"], percent=True)
    return [
        Table(split, title, part, columns + [coverage] * (split != "calibration"))
        for split, title in titles.items()
        if len(part := metrics.filter(split=split))
    ]


def inputs(model: platctl.StoredModel) -> Table:
    def profiler(row: Row) -> str:
        return address("/profiler", model=model.record.id, parameter=row["input"])

    columns = [
        Column("input", link=profiler),
        Column("step", show=_labelled("step")),
        Column("unit"),
        Column("lowest"),
        Column("highest"),
        Column(
            "fill",
            "Typical",
            show=lambda r: r["fill_text"] or figures.number(r["fill"]),
            hint=TERMS["fill"],
        ),
    ]
    frame = model.inputs()
    columns += [Column("levels", "Choices", wraps=True)] * bool(frame["levels"].count())
    return Table("inputs", "Inputs, with their training ranges", frame, columns, page_size=50)


def grade_offsets(model: platctl.StoredModel) -> Table:
    columns = [
        Column("grade", show=lambda row: row["grade"] or "(none)"),
        Column("property"),
        Column("unit"),
        _figure("offset", hint=TERMS["offset"], how=figures.signed),
        Column("scatter", show=lambda row: f"×{row['scatter']:.2f}", hint=TERMS["grade_scatter"]),
    ]
    return Table("grades", "Grades’ offsets and scatter", model.grades(), columns)


def level(model: platctl.StoredModel) -> Table:
    frame = model.level()
    day = figures.when(frame["time"][0].date()) if len(frame) else ""
    labels = {"lowest": "", "highest": "", "newest": f"On {day}", "undated": "For an undated heat"}
    shifts = [_figure(name, label, how=figures.signed) for name, label in labels.items()]
    return Table("level", "Level", frame, [Column("property"), Column("unit"), *shifts])


def refresh_changes(changes: pl.DataFrame) -> Table:
    columns = [
        Column("property"),
        Column("unit"),
        Column("heats", "Newer heats"),
        _figure("level_before", "Level was", how=figures.signed),
        _figure("level", hint=TERMS["level"], how=figures.signed),
        _figure("half_width_before", "90% interval was ±"),
        _figure("half_width", "90% interval ±"),
    ]
    return Table("changes", "What the refresh changed for coming heats", changes, columns)


def funnel(dataset: platctl.Summary) -> Table:
    def stage(row: Row) -> str:
        return _STAGES.get(row["stage"]) or f"Left out: {row['meaning']}"

    def count(name: str, label: str = "") -> Column:
        return Column(
            name, label, show=lambda r: "" if r[name] is None else figures.number(r[name])
        )

    groups = count("heats", "Heats" if dataset.grouping == "heat" else "Groups")
    columns = [Column("meaning", "Stage", show=stage, wraps=True), count("samples"), groups]
    return Table("funnel", "How the samples were narrowed down", dataset.funnel, columns)


def left_out(dataset: platctl.Summary) -> Table:
    frame = dataset.parameters.filter(~pl.col("kept")).sort(
        pl.col("coverage") == 0, maintain_order=True
    )
    details = pl.Series([wording.plain(text or "") for text in frame["detail"]], dtype=pl.String)
    reasons = pl.col("reason").replace(TERMS).str.replace_all("_", " ")
    columns = [
        Column("parameter"),
        Column("step", show=_labelled("step")),
        Column("coverage", "Recorded", percent=True),
        Column("reason", "Why it was left out", wraps=True),
        Column("detail", wraps=True),
    ]
    frame = frame.with_columns(reasons, detail=details)
    return Table("left_out", "Parameters left out", frame, columns, "No parameter was left out.")


def blanked(dataset: platctl.Summary) -> Table:
    columns = [
        Column("sample_id", "Sample", link=lambda row: address("/sample", id=row["sample_id"])),
        *(Column(name) for name in ("heat", "source_row") if dataset.blanked[name].count()),
        Column("parameter"),
        Column("value", "As recorded"),
        Column("meaning", "Why", wraps=True),
    ]
    return Table("blanked", "Blanked values", dataset.blanked, columns, "None was blanked.", 10)


def _figure(
    name: str,
    label: str = "",
    hint: str = "",
    how: Callable[[float | None, int], str] = figures.number,
) -> Column:
    return Column(name, label, show=lambda row: how(row[name], 3), hint=hint)


def _labelled(name: str) -> Callable[[Row], str]:
    return lambda row: wording.label(row[name])
