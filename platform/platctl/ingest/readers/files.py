"""Reading a file of any kind as a sheet."""

import glob
import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platctl.errors import PlatctlError
from platctl.ingest import limits
from platctl.ingest.notation.durations import find_durations
from platctl.ingest.options import ReadOptions
from platctl.ingest.readers.formats.delimited import read_delimited
from platctl.ingest.readers.formats.pages import Page, read_page, tables
from platctl.ingest.readers.formats.text import encoding_of, opened
from platctl.ingest.sheet import Sheet
from platctl.ingest.spool import Spool
from platctl.progress import Progress, silent

DATABASE_SUFFIXES = (".db", ".sqlite", ".sqlite3")
# How each kind of file starts, less any zero bytes. Systems give all kinds the name .xls.
_SIGNATURES = {
    "xls": rb"\xd0\xcf\x11\xe0|\x09[\x02\x04\x08]?[\x04\x06\x08\x10]",
    "xlsx": rb"PK\x03\x04",
    "parquet": rb"PAR1",
    "xml": rb"\W*<(?!html)(?!.*<html).*<(\w+:)?Workbook\b",
    "html": rb"\W*(MIME-Version:|<(head|meta|style)[\s>]|(?=<).*<(!doctype html|html|table)[\s>])",
}
_BY_SUFFIX = {".xlsx": "xlsx", ".xlsm": "xlsx", ".parquet": "parquet"}


def read_file(
    path: Path, reading: ReadOptions, spool: Spool, progress: Progress = silent, place: str = ""
) -> Sheet:
    place, kind, encoding = place or path.name, _kind(path), reading.encoding
    if kind in ("text", "html"):
        encoding = encoding or encoding_of(path, place)
    if kind == "parquet":
        from platctl.ingest.readers.formats.parquet import read_parquet

        sheet = read_parquet(path, place, spool, progress)
    elif kind == "text":
        with opened(path, place, str(encoding)) as file:
            sheet = read_delimited(file, place, reading, spool, progress)
    else:
        with _pages(path, place, kind, encoding) as pages:
            sheet = read_page(pages, place, reading, spool, progress)
    if kind in ("text", "html"):
        sheet.notes.insert(0, f"Encoding: {encoding}.")
        if not reading.encoding and not str(encoding).startswith(("ascii", "utf", "cp1252")):
            sheet.findings.add(str(encoding))
    find_durations(sheet)
    return sheet


def table_titles(path: Path) -> list[str]:
    """The sheets that hold a table. A file without sheets has one table, whose title is empty."""
    if (kind := _kind(path)) in ("text", "parquet"):
        return [""]
    encoding = encoding_of(path, path.name) if kind == "html" else None
    with _pages(path, path.name, kind, encoding) as pages:
        return [page.title for page in tables(path.name, pages)]


def matching_files(folder: Path, pattern: str) -> list[tuple[Path, str]]:
    """Each file, and its name as the pattern has it."""
    pattern = str(Path(pattern).expanduser())
    exact = (folder / pattern).is_file()
    names = [pattern] if exact else glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207
    # Excel keeps a lock file, ~$NAME, beside a workbook that is open.
    paths = [Path(name) for name in sorted(names) if not Path(name).name.startswith("~$")]
    if not (paths := [path for path in paths if (folder / path).is_file()]):
        raise PlatctlError(f"No file matches {folder / pattern}. Check the path.")
    return [(folder / path, path.as_posix()) for path in paths]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _check(path: Path) -> None:
    # The message must not repeat a URL, which may hold a password.
    if len(path.parts) > 1 and len(path.parts[0]) > 2 and path.parts[0].endswith(":"):
        raise PlatctlError("That is a URL, not a file. Draft a mapping with `platctl init URL`.")
    if not path.is_file():
        cause = "is not a file" if path.exists() else "does not exist"
        raise PlatctlError(f"{path} {cause}. Check the path.")
    # Opening and closing a SQLite file would drop this process's locks on it.
    if path.suffix.lower() in DATABASE_SUFFIXES:
        raise PlatctlError(f"{path} is a database. Draft a mapping with `platctl init {path}`.")
    size = path.stat().st_size
    if size > limits.FILE_BYTES:
        raise PlatctlError(
            f"{path} holds {size / 1024**3:.1f} GiB, and the limit is"
            f" {limits.FILE_BYTES / 1024**3:g} GiB. Export it in parts, or map its database."
        )
    if size == 0:
        raise PlatctlError(f"{path} is empty. Check the export that wrote it.")


def _kind(path: Path) -> str:
    _check(path)
    with path.open("rb") as file:
        start = file.read(4096).replace(b"\0", b"")
    kinds = (kind for kind, signs in _SIGNATURES.items() if re.match(signs, start, re.I | re.S))
    return next(kinds, _BY_SUFFIX.get(path.suffix.lower(), "text"))


@contextmanager
def _pages(path: Path, place: str, kind: str, encoding: str | None) -> Iterator[list[Page]]:
    # A text file need not wait for the libraries behind these.
    from platctl.ingest.readers.formats import markup, xls, xlsx

    if kind == "xlsx":
        with xlsx.xlsx_pages(path, place) as pages:
            yield pages
    elif kind == "xls":
        yield xls.xls_pages(path, place, encoding)
    elif kind == "xml":
        yield markup.spreadsheet_pages(path, place)
    else:
        with opened(path, place, str(encoding)) as file:
            pages = markup.web_pages(file.read(), place)
        yield pages
