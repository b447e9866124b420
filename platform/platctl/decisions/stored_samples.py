"""Finding a stored sample by its name, or by the row of the file that brought it."""

import re
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any

import polars as pl

from platctl.datasets.matrix import Matrix
from platctl.decisions.model_for_rows import billets_in_condition
from platctl.decisions.stored_heats import heat_records, own_samples, ways_to_name
from platctl.errors import Code, PlatctlError, UsageError, listing
from platctl.registry.default_model import Chooser
from platctl.store.connection import Connection
from platctl.store.loads.history import past_loads
from platctl.store.plant import lookups
from platctl.store.plant.samples import lone_records, read_records

# How answers name a sample that has no name of its own.
NAME_OR_ROW = pl.col("sample").fill_null(pl.format("row {}", "source_row"))
_ROW = re.compile(r"row (\d{1,9})(?: of (.+))?", re.IGNORECASE)
_COUNTED = "Give the row of a valid sample, counting the header's line if the file has one."


@dataclass(frozen=True)
class Found:
    """A sample with its retests, or a heat's billets, and how a text calls them."""

    matrix: Matrix
    label: str
    notes: list[str]
    is_in_doubt: bool = False  # whether the row that names it may have moved


def find_sample(
    connection: Connection,
    name: str | None = None,
    row: int | None = None,
    file: str | None = None,
    heat: str | None = None,
) -> Found:
    """A `file` or a `heat` settles it where several samples have that row or name."""
    if row is None:
        name = str(name).strip()
        found, label = lookups.samples_named(connection, name), f"sample {name}"
        if found.is_empty() and (written := _ROW.fullmatch(name)):
            return find_sample(connection, None, int(written[1]), written[2], heat)
    else:
        name = label = f"row {row}"
        found = lookups.samples_in_row(connection, row)
    if heat is not None:
        found = found.filter(heat_id=heat_records(connection, heat).heats["id"][0])
    if row is not None and len(found):
        found = of_one_file(found, row, file)
        label += f" of {found['file'][0]}"
    found = _of_one_heat(connection, found, label, heat, "sample" if row is None else "row")
    matrix = _matrix(connection, found["sample_id"], found["heat_id"][0])
    matrix = matrix.with_samples(pl.col("sample").fill_null(name))
    if row is None:
        return Found(matrix, label, [])
    again = _was_loaded_again(connection, found["load"][-1])
    moved = " That file was loaded again since, so check that its rows have not moved." * again
    note = f"The sample is {label}, as load {found['load'][-1]} read it.{moved}"
    return Found(matrix, label, [note], again)


def sample_of_id(connection: Connection, sample_id: int) -> Matrix:
    """That one test, without its retests."""
    found = lookups.sample_with_id(connection, sample_id)
    if found.is_empty() or found["void"][0]:
        raise PlatctlError(
            "That test is void." if len(found) else f"The store has no sample {sample_id}.",
            "Choose another sample.",
            code=Code.UNKNOWN_NAME,
            argument="sample_id",
        )
    matrix = _matrix(connection, found["sample_id"], found["heat_id"][0])
    return matrix.with_samples(found["source_row"]).with_samples(NAME_OR_ROW)


def sample_with_id(connection: Connection, sample_id: int) -> tuple[Found, dict[str, Any]]:
    """The sample, and the arguments by which a user would name it."""
    found = lookups.sample_with_source(connection, sample_id).filter(~pl.col("void"))
    if found.is_empty():
        raise PlatctlError(
            f"The store has no valid sample with the ID {sample_id}.",
            "Its test may be void, or its load undone.",
            code=Code.UNKNOWN_NAME,
            argument="sample_id",
        )
    keys = found.row(0, named=True)
    naming = {key: keys[key] for key in (("heat", "sample") if keys["sample"] else ("row", "file"))}
    label = f"sample {keys['sample']}" if keys["sample"] else f"the sample of row {keys['row']}"
    return Found(_matrix(connection, found["sample_id"], keys["heat_id"]), label, []), naming


def find_heat_or_sample(connection: Connection, chooser: Chooser, typed: str) -> Found:
    """The heat of that name, else the sample, else "row 12" or "row 12 of tests.csv".

    A number alone is a row only where no heat or sample has a name that it could be a slip for.
    """
    name = typed.strip()
    if lookups.heat_id(connection, name) is not None:
        billets = billets_in_condition(connection, chooser, heat_records(connection, name))[1]
        return Found(billets, f"heat {name}", [])
    if len(lookups.samples_named(connection, name)) or _ROW.fullmatch(name):
        return _by_text_alone(connection, name)
    names = [*lookups.newest_heats(connection), *lookups.newest_samples(connection)]
    if not names and _ROW.fullmatch(f"row {name}"):
        return _by_text_alone(connection, f"row {name}")
    by_name = f"a name exactly as loaded, like {listing(names)}, or " if names else ""
    raise PlatctlError(
        f"The store has no heat or sample {typed}.",
        f'Give {by_name}the row of a loaded file, like "row 12" or "row 12 of tests.csv".',
        code=Code.UNKNOWN_NAME,
    )


def _by_text_alone(connection: Connection, name: str) -> Found:
    """For a caller without `file=`, `heat=` and `row=`, which its remedies must not name."""
    try:
        return find_sample(connection, name)
    except PlatctlError as error:
        if error.argument == "row":
            raise
        remedy, choices = 'Give a heat, or a row of a loaded file, like "row 12 of tests.csv".', []
        if error.argument == "heat":
            choices = list(map(str, error.candidates))
        elif error.argument == "file" and (written := _ROW.fullmatch(name)):
            choices = [f"row {written[1]} of {file}" for file in error.candidates]
            remedy = "Choose from " + listing(f'"{choice}"' for choice in choices) + "."
        raise type(error)(error.cause, remedy, code=error.code, candidates=choices) from error


def untested_samples(connection: Connection) -> Matrix | None:
    """The samples that have neither a heat nor a lab result."""
    found = lookups.untested_lone_samples(connection).sort("sample_id")
    if found.is_empty():
        return None
    matrix = _matrix(connection, found["sample_id"], None)
    return matrix.with_samples(found["source_row"]).with_samples(NAME_OR_ROW)


def _was_loaded_again(connection: Connection, load_id: int) -> bool:
    """A value keeps the row in which it first came, though a later export moves it."""
    loads = {past.id: past.source for past in past_loads(connection)}
    return any(key > load_id and source == loads[load_id] for key, source in loads.items())


def _matrix(connection: Connection, samples: pl.Series, heat_id: int | None) -> Matrix:
    if heat_id is None:
        return own_samples(connection, lone_records(connection, samples))
    records = read_records(connection, [heat_id])
    own = records.samples.filter(pl.col("id").is_in(samples.implode()))
    return own_samples(connection, replace(records, samples=own))


def of_one_file(found: pl.DataFrame, row: int, file: str | None) -> pl.DataFrame:
    """A file that was loaded again with other rows is told apart by its load."""
    path = pl.col("file")
    again = pl.col("sample_id").n_unique().over(path) > 1
    with_load = pl.format("{} (load {})", path, "load")
    found = found.with_columns(path=path, file=pl.when(again).then(with_load).otherwise(path))
    files = found["file"].unique(maintain_order=True).to_list()
    if file is not None:
        alike = [PurePath(path).name == PurePath(file).name for path in found["path"]]
        found = found.filter(file=file) if file in files else found.filter(pl.Series(alike))
    if found.is_empty():
        raise PlatctlError(
            f"No stored sample came from row {row} of {file}.",
            f"Choose `file=` from {listing(files)}.",
            code=Code.UNKNOWN_NAME,
            argument="file",
            candidates=files,
        )
    if found["sample_id"].n_unique() > 1 and found["file"].n_unique() > 1:
        files = found["file"].unique(maintain_order=True).to_list()
        raise UsageError(
            f"Several files have a sample in row {row}: {listing(files)}.",
            f'Choose one with `file=`, or name the sample "row {row} of {files[0]}".',
            code=Code.AMBIGUOUS,
            argument="file",
            candidates=files,
        )
    return found


def _of_one_heat(
    connection: Connection, found: pl.DataFrame, label: str, heat: str | None, argument: str
) -> pl.DataFrame:
    valid = found.filter(~pl.col("void"))
    if valid.is_empty():
        place = "The store" if heat is None else f"Heat {heat}"
        lacks = f"{place} has no {'sample from ' * (argument == 'row')}{label}."
        raise PlatctlError(
            f"The test of {label} is void." if len(found) else lacks,
            ways_to_name(connection) if argument == "sample" else _COUNTED,
            code=Code.UNKNOWN_NAME,
            argument=argument,
        )
    if valid["heat_id"].n_unique() > 1:
        heats = valid["heat"].drop_nulls().unique(maintain_order=True).to_list()
        raise UsageError(
            f"There is a {label} in several heats: {listing(heats)}.",
            "Add `heat=`, or give the sample's row in its file.",
            code=Code.AMBIGUOUS,
            argument="heat",
            candidates=heats,
        )
    return valid
