"""`platctl ingest`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

import platctl
from platctl_cli import output, reading
from platctl_cli.options import FormatOption, argument, assignments, conflict, option
from platctl_cli.output import Format
from platctl_cli.views import load_views

app = typer.Typer()
_REJECTIONS_SHOWN = 5
_role = partial(option, panel="Columns of a flat table")
_on_sources = partial(option, panel="Sources of a mapping")


@app.command()
def ingest(
    context: typer.Context,
    path: Annotated[
        Path,
        argument(
            "FILE",
            "A flat table (CSV, Excel, HTML or Parquet), or a mapping: a .toml file that names the"
            " plant's databases and files, and says what their columns are.",
        ),
    ] = Path("plant.toml"),
    heat: Annotated[
        list[str] | None, _role("--heat COL", "The heat number, or each part of it.")
    ] = None,
    billet: Annotated[str | None, _role("--billet COL", "The billet within its heat.")] = None,
    sample: Annotated[str | None, _role("--sample COL", "The sample's key.")] = None,
    grade: Annotated[str | None, _role("--grade COL", "The steel grade.")] = None,
    time: Annotated[
        str | None,
        _role("--time COL", "When the sample was made or tested. Default: a column of dates."),
    ] = None,
    dimension: Annotated[
        str | None,
        _role("--dimension MM|COL", "The billet dimension of all rows, or its column."),
    ] = None,
    condition: Annotated[
        str | None, _role("--condition COL", "The sample's condition, such as as-rolled.")
    ] = None,
    void: Annotated[
        str | None, _role("--void COL", "The column that says yes for a void test.")
    ] = None,
    properties: Annotated[
        list[str] | None,
        _role("--property [NAME=]COL", "A result: A, Rm, Rp, HB, Z or a new one."),
    ] = None,
    composition: Annotated[
        list[str] | None, _role("--composition [NAME=]COL", "Part of the chemistry.")
    ] = None,
    parameters: Annotated[
        list[str] | None,
        _role("--parameter NAME=COL", "A parameter, stored under another name."),
    ] = None,
    categories: Annotated[
        list[str] | None,
        _role("--category [NAME=]COL", "Codes, such as furnace 1, 2 and 3."),
    ] = None,
    ignore: Annotated[list[str] | None, _role("--ignore COL", "A column to leave out.")] = None,
    steps: Annotated[
        list[str] | None,
        _role(
            "--step COL=STEP",
            "A parameter's process step: casting, hydrogen_removal, reheating, rolling_mill,"
            " continuous_mill, cooling_bed, composition or other. In COL, * stands for any text.",
        ),
    ] = None,
    units: reading.Units = None,
    missing: reading.Missing = None,
    decimal: reading.Decimal = None,
    date_order: reading.DateOrder = None,
    encoding: reading.Encoding = None,
    sheet: reading.Sheet = None,
    no_header: reading.NoHeader = False,
    sources: Annotated[
        list[str] | None, _on_sources("--source NAME", "Load only this source.")
    ] = None,
    full: Annotated[
        bool, _on_sources("--full", "Compare every row, even those that have not changed.")
    ] = False,
    accept: Annotated[
        bool, _on_sources("--accept", "Load a change that looks like an accident.")
    ] = False,
    remove_doubtful: Annotated[
        bool,
        _on_sources(
            "--remove-doubtful",
            "Remove the rows that a source has lost, where they may only have been archived.",
        ),
    ] = False,
    remove_heats: Annotated[
        list[str] | None,
        _on_sources("--remove-heat HEAT", "Remove this heat's lost rows: they were deleted."),
    ] = None,
    stored_units: Annotated[
        list[str] | None,
        option("--stored-unit NAME=UNIT", "The unit of values that were stored without one."),
    ] = None,
    replace: Annotated[
        bool, option("--replace", "What is read takes the place of earlier loads.")
    ] = False,
    append: Annotated[bool, option("--append", "The rows are a new period; keep the old.")] = False,
    dry_run: Annotated[bool, option("--dry-run", "Show what would change; store nothing.")] = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Load one flat table, or every source that a mapping names.

    platctl ingest plant.toml --dry-run
    platctl ingest tests.csv --heat Cast --property Rm=UTS
    """
    how = reading.options_of(context)
    stated = assignments(context, "stored_units", "Speed=m/s")
    labels = heat, billet, sample, grade, time, dimension, condition, void
    if path.suffix.lower() == ".toml":
        columns = properties, composition, parameters, categories, ignore, steps
        if any((*labels, *columns)) or how != platctl.ReadOptions():
            raise conflict(
                "Options on columns and reading are for a flat table.", f"Put them in {path}."
            )
        with output.progress() as progress:
            reports = platctl.ingest_mapping(
                context.obj,
                path,
                sources=sources or (),
                full=full,
                replace=replace,
                append=append,
                dry_run=dry_run,
                accept=accept,
                remove_doubtful=remove_doubtful,
                remove_heats=remove_heats or (),
                stored_units=stated,
                progress=progress,
                on_load=partial(_print, form=form),
            )
        output.answer(reports.frame(), form)
        return
    for flag, typed in {
        "--source": sources,
        "--accept": accept,
        "--remove-doubtful": remove_doubtful,
        "--remove-heat": remove_heats,
    }.items():
        if typed:
            raise conflict(f"{flag} is for a mapping, and {path} is a flat table.", "Drop it.")
    with output.progress() as progress:
        report = platctl.ingest_file(
            context.obj,
            path,
            heat=heat,
            billet=billet,
            sample=sample,
            grade=grade,
            time=time,
            dimension=_size_or_column(dimension),
            condition=condition,
            void=void,
            properties=properties or (),
            composition=composition or (),
            parameters=parameters or (),
            categories=categories or (),
            ignore=ignore or (),
            steps=assignments(context, "steps", "FRT=rolling_mill"),
            reading=how,
            replace=replace,
            append=append,
            dry_run=dry_run,
            stored_units=stated,
            progress=progress,
        )
    _print(report, form)


def _size_or_column(dimension: str | None) -> str | float | None:
    try:
        return float(str(dimension))
    except ValueError:
        return dimension


def _print(report: "platctl.LoadReport", form: Format) -> None:
    if report.columns is not None:
        output.answer(report.columns, form)
        if form == Format.TABLE:
            output.table(report.columns)
        output.say(form=form)
    output.beside(f"Rejected, {report.source}", output.with_messages(report.rejections, "reason"))
    if report.dry_run:
        output.beside(f"Replaced, {report.source}", report.corrections)
        output.beside(f"Lost, {report.source}", report.lost)
    load_views.summary(report, form)
    load_views.rejections(report, _REJECTIONS_SHOWN, form)
    if report.dry_run and form == Format.TABLE:
        load_views.corrections(report.corrections)
        load_views.lost_rows(report.lost)
    for warning in report.warnings:
        output.warn(warning)
