"""Where a report or a figure may be written, and writing a figure there."""

import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from platctl.errors import Code, PlatctlError, invalid, listing
from platctl.files import write_whole
from platctl.registry.records import ModelRecord
from platctl.report.charts.drawing import Chart, figure_file

PAGES, FIGURES = (".html", ".htm"), (".png", ".svg", ".pdf")


def checked_path(path: str | Path, suffixes: Sequence[str], store: Path | None) -> Path:
    """The path, once it is known that it can be written and is not the store."""
    path = Path(path)
    with suppress(RuntimeError):  # there is no such user, so the tilde is part of the name
        path = path.expanduser()
    try:
        if store and path.exists() and path.samefile(store):
            raise invalid(f"{path} is the store itself.", "Give another name.", "path")
        if path.is_dir():
            raise invalid(f"{path} is a folder.", "Give a file's name.", "path")
        if path.suffix.lower() not in suffixes:
            remedy = f"End the name in {listing(suffixes)}."
            raise invalid(f"Cannot tell a format from {path}.", remedy, "path")
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise PlatctlError(
            f"Cannot write in {path.parent}: {error.strerror}.",
            "Create that folder, or give another.",
            code=Code.CANNOT_WRITE,
            argument="path",
        ) from error
    return path


def write_figure(chart: Chart, record: ModelRecord, path: Path) -> list[str]:
    """Returns warnings."""
    drawn = figure_file(chart, path.suffix[1:].lower(), f"Model {record}.", record.simulated)
    write_whole({path: drawn.content})
    warning = (
        f"No installed font has all the letters in {path}, so some show as boxes. Write an .svg"
        " file, or install a Noto font for that script."
    )
    return [warning] if drawn.lacks_letters else []
