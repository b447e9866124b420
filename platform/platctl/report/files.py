"""Where a report, a figure or a workbook may be written, and writing a figure there."""

import os
import uuid
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from platctl.errors import Code, PlatctlError, invalid, listing
from platctl.files import write_whole

if TYPE_CHECKING:
    from platctl.registry.records import ModelRecord
    from platctl.report.charts.drawing import Chart

PAGES, FIGURES = (".html", ".htm"), (".png", ".svg", ".pdf")
WORKBOOKS = (".xlsx",)


def checked_path(path: str | Path, suffixes: Sequence[str], store: Path | None) -> Path:
    """The path, once it is known that it can be written and is not the store."""
    path = Path(path)
    with suppress(RuntimeError):  # there is no such user, so the tilde is part of the name
        path = path.expanduser()
    try:
        if store and _is_same(path, store):
            raise invalid(f"{path} is the store itself.", "Give another name.", "path")
        if path.is_dir():
            raise invalid(f"{path} is a folder.", "Give a file's name.", "path")
        if path.suffix.lower() not in suffixes:
            remedy = f"End the name in {listing(suffixes)}."
            raise invalid(f"Cannot tell a format from {path}.", remedy, "path")
        if path.exists() and not os.access(path, os.W_OK):
            cause, remedy = f"Cannot write {path}: It is read-only.", "Give another name."
            raise PlatctlError(cause, remedy, code=Code.CANNOT_WRITE, argument="path")
        _try_writing_in(path.parent)
    except OSError as error:
        raise PlatctlError(
            f"Cannot write in {path.parent}: {error.strerror}.",
            "Create that folder, or give another.",
            code=Code.CANNOT_WRITE,
            argument="path",
        ) from error
    return path


def _try_writing_in(folder: Path) -> None:
    """On Windows, tempfile would try two billion names in a folder that refuses the user."""
    trial = folder / f".platctl-{uuid.uuid4().hex[:12]}"
    trial.touch(exist_ok=False)
    with suppress(OSError):  # a virus scanner may hold it
        trial.unlink()


def _is_same(path: Path, other: Path) -> bool:
    if path.exists() and other.exists():
        return path.samefile(other)
    return os.path.realpath(path) == os.path.realpath(other)


def write_figure(chart: "Chart", record: "ModelRecord", path: Path) -> list[str]:
    return write_chart(chart, f"Model {record}.", record.simulated, path)


def write_chart(chart: "Chart", source: str, simulated: bool, path: Path) -> list[str]:
    """`source` says what it rests on. Returns warnings."""
    from platctl.report.charts.drawing import figure_file  # a workbook needs no matplotlib

    drawn = figure_file(chart, path.suffix[1:].lower(), source, simulated)
    write_whole({path: drawn.content})
    warning = (
        f"No installed font has all the letters in {path}, so some show as boxes. Write an .svg"
        " file, or install a Noto font for that script."
    )
    return [warning] if drawn.lacks_letters else []
