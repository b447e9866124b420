"""`platctl ingest`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from platctl.errors import UsageError
from platctl_cli import output, reading
from platctl_cli.options import FormatOption
from platctl_cli.output import Format
from platctl_cli.views import load_views

if TYPE_CHECKING:
    from platctl.api.loading import LoadReport

app = typer.Typer()
_REJECTIONS_SHOWN = 5


def _role(name: str, metavar: str, text: str) -> object:
    return typer.Option(name, metavar=metavar, help=text, rich_help_panel="Columns of a flat table")


def _on_sources(name: str, metavar: str | None, text: str) -> object:
    return typer.Option(name, metavar=metavar, help=text, rich_help_panel="Sources of a mapping")


def _flag(name: str, text: str) -> object:
    return typer.Option(name, help=text)


@app.command(rich_help_panel="Start here")
def ingest(
    context: typer.Context,
    file: Annotated[
        Path, typer.Argument(help="A mapping (.toml), or a CSV, Excel, HTML or Parquet table.")
    ] = Path("plant.toml"),
    heat: Annotated[
        list[str] | None, _role("--heat", "COL", "The heat number. Repeat for a key of several.")
    ] = None,
    billet: Annotated[str | None, _role("--billet", "COL", "The billet within its heat.")] = None,
    sample: Annotated[str | None, _role("--sample", "COL", "The sample's key.")] = None,
    grade: Annotated[str | None, _role("--grade", "COL", "The steel grade.")] = None,
    time: Annotated[str | None, _role("--time", "COL", "When the sample was tested.")] = None,
    dimension: Annotated[
        str | None,
        _role("--dimension", "MM|COL", "The billet dimension of all rows, or its column."),
    ] = None,
    condition: Annotated[
        str | None, _role("--condition", "COL", "The sample's condition, such as as-rolled.")
    ] = None,
    void: Annotated[str | None, _role("--void", "COL", "Yes for a test that is void.")] = None,
    properties: Annotated[
        list[str] | None,
        _role("--property", "[NAME=]COL", "A result: A, Rm, Rp, HB, Z or a new one. Repeatable."),
    ] = None,
    composition: Annotated[
        list[str] | None, _role("--composition", "[NAME=]COL", "Part of the chemistry. Repeatable.")
    ] = None,
    parameters: Annotated[
        list[str] | None,
        _role("--parameter", "NAME=COL", "A parameter, stored under another name. Repeatable."),
    ] = None,
    categories: Annotated[
        list[str] | None,
        _role("--category", "[NAME=]COL", "Codes, such as furnace 1, 2 and 3. Repeatable."),
    ] = None,
    ignore: Annotated[list[str] | None, _role("--ignore", "COL", "Leave out. Repeatable.")] = None,
    unit: reading.UnitOption = None,
    missing: reading.MissingOption = None,
    decimal: reading.DecimalOption = None,
    date_order: reading.DateOrderOption = None,
    encoding: reading.EncodingOption = None,
    sheet: reading.SheetOption = None,
    no_header: reading.NoHeaderOption = False,
    source: Annotated[
        list[str] | None, _on_sources("--source", "NAME", "Load only this source. Repeatable.")
    ] = None,
    full: Annotated[
        bool, _on_sources("--full", None, "Compare every row, even those that have not changed.")
    ] = False,
    accept: Annotated[
        bool, _on_sources("--accept", None, "Load a change that looks like an accident.")
    ] = False,
    remove_doubtful: Annotated[
        bool,
        _on_sources("--remove-doubtful", None, "The lost rows that are in doubt were deleted."),
    ] = False,
    remove_heat: Annotated[
        list[str] | None,
        _on_sources("--remove-heat", "HEAT", "This heat's lost rows were deleted. Repeatable."),
    ] = None,
    stored_unit: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=UNIT", help="The unit of values stored without one."),
    ] = None,
    replace: Annotated[bool, _flag("--replace", "What is read supersedes earlier loads.")] = False,
    append: Annotated[bool, _flag("--append", "The rows are a new period; keep the old.")] = False,
    dry_run: Annotated[bool, _flag("--dry-run", "Show what would change; store nothing.")] = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Load one flat table, or every source that a mapping names."""
    from platctl.api.loading import ReadOptions, ingest_file, ingest_mapping

    how = reading.read_options(unit, missing, decimal, date_order, encoding, sheet, no_header)
    labels = heat, billet, sample, grade, time, dimension, condition, void
    if file.suffix.lower() == ".toml":
        columns = properties, composition, parameters, categories, ignore
        if any((*labels, *columns)) or how != ReadOptions():
            raise UsageError(
                f"Options on columns and reading are for a flat table. Put them in {file}."
            )
        with output.progress() as progress:
            reports = ingest_mapping(
                context.obj,
                file,
                sources=source or (),
                full=full,
                replace=replace,
                append=append,
                dry_run=dry_run,
                accept=accept,
                remove_doubtful=remove_doubtful,
                remove_heats=remove_heat or (),
                stored_units=_units_by_name(stored_unit),
                progress=progress,
                on_load=partial(_print, form=form),
            )
        if form != Format.TABLE:
            output.table(reports.frame(), form)
        return
    for option, given in {
        "--source": source,
        "--accept": accept,
        "--remove-doubtful": remove_doubtful,
        "--remove-heat": remove_heat,
    }.items():
        if given:
            raise UsageError(f"{option} is for a mapping, and {file} is a flat table. Drop it.")
    with output.progress() as progress:
        report = ingest_file(
            context.obj,
            file,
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
            reading=how,
            replace=replace,
            append=append,
            dry_run=dry_run,
            stored_units=_units_by_name(stored_unit),
            progress=progress,
        )
    _print(report, form)


def _units_by_name(stated: list[str] | None) -> dict[str, str]:
    parts = (text.rpartition("=") for text in stated or ())
    units = {name.strip(): unit.strip() for name, _, unit in parts}
    if not all([*units, *units.values()]):
        raise UsageError("--stored-unit takes NAME=UNIT, as in --stored-unit Speed=m/s.")
    return units


def _size_or_column(dimension: str | None) -> str | float | None:
    try:
        return float(str(dimension))
    except ValueError:
        return dimension


def _print(report: "LoadReport", form: Format) -> None:
    if report.columns is not None:
        output.table(report.columns, form)
        output.say(form=form)
    load_views.summary(report, form)
    load_views.rejections(report, _REJECTIONS_SHOWN, form)
    if report.dry_run and form == Format.TABLE:
        load_views.corrections(report.corrections)
        load_views.lost_rows(report.lost)
    for warning in report.warnings:
        output.warn(warning)
