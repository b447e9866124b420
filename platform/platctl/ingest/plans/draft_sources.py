"""The tables behind a URL or a file name, each with its first rows, for a draft mapping."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import urlencode

from platctl.errors import Code, PlatctlError
from platctl.files import write_whole
from platctl.ingest.options import ReadOptions
from platctl.ingest.plans.draft_mapping import Candidate, DraftMapping, draft
from platctl.ingest.readers.databases.rows import Selection, read_selection
from platctl.ingest.readers.files import matching_files, read_file, table_titles
from platctl.ingest.readers.given_table import DATABASE_SUFFIXES
from platctl.ingest.sheet import new_sheet
from platctl.ingest.spool import Spool, spooling
from platctl.progress import Progress
from platctl.store.sources.addresses import SECRET_KEY, Address, address_of, holds_password
from platctl.store.sources.connecting import connected
from platctl.store.sources.table_names import every_table

_ROWS_INSPECTED = 2000


def write_draft(sources: Iterable[str], target: Path, progress: Progress) -> DraftMapping:
    if target.exists():
        raise PlatctlError(
            f"{target} exists, and a draft overwrites nothing.",
            "Give another `target=`.",
            code=Code.NAME_TAKEN,
            argument="target",
        )
    with spooling() as spool:
        text = draft([c for s in sources for c in _candidates(s, target.parent, spool, progress)])
    write_whole({target: text.encode()})
    return text


def _candidates(given: str, folder: Path, spool: Spool, progress: Progress) -> Iterator[Candidate]:
    """Paths are written relative to `folder`, where the mapping will be."""
    if "://" not in given and Path(given).suffix.lower() not in DATABASE_SUFFIXES:
        files = [file for file, _ in matching_files(Path(), given)]
        first = _tables(files[0], _relative(Path(given), folder), spool, progress)
        if len(files) == 1 or _alike(first, _tables(files[-1], given, spool, progress)):
            yield from first
        else:
            for file in files:
                yield from _tables(file, _relative(file, folder), spool, progress)
        return
    address = address_of(given if "://" in given else f"sqlite:///{given}", Path())
    url = _url_to_write(given, address, folder)
    with connected(address) as connection:
        tables = every_table(connection)
    if not tables:
        raise PlatctlError(
            f"{address.label} has no tables.",
            "Check the URL and the user's rights.",
            code=Code.SOURCE_UNREACHABLE,
            argument="sources",
        )
    for table in tables:
        try:
            sheet = read_selection(
                Selection(table, address, table), spool, progress, _ROWS_INSPECTED
            )
        except PlatctlError as error:
            # A plant's reader account is often barred from some tables.
            yield Candidate(table, {}, new_sheet(table, []), unread=str(error))
        else:
            yield Candidate(table, {"url": url, "table": table}, sheet)


def _tables(file: Path, path: str, spool: Spool, progress: Progress) -> list[Candidate]:
    return [
        Candidate(
            f"{file.stem} {title}".strip(),
            {"path": path} | ({"sheet": title} if title else {}),
            read_file(file, ReadOptions(sheet=title or None), spool, progress),
        )
        for title in table_titles(file)
    ]


def _alike(some: list[Candidate], others: list[Candidate]) -> bool:
    """Whether two files of a glob are exports of one table, and not different tables."""
    one, other = ({h for c in tables for h in c.sheet.headers} for tables in (some, others))
    return 2 * len(one & other) > len(one | other)


def _url_to_write(given: str, address: Address, folder: Path) -> str:
    url = address.url
    if url.get_backend_name() == "sqlite":
        return f"sqlite:///{_relative(Path(str(url.database)), folder)}"
    if "${" in given and not holds_password(given):
        return given
    stem = re.sub(r"\W", "_", url.database or "source", flags=re.ASCII).upper()
    plain = {key: value for key, value in url.query.items() if not SECRET_KEY.search(key)}
    hidden = [f"{key}=${{{stem}_{key.upper()}}}" for key in url.query if key not in plain]
    query = "&".join(filter(None, [urlencode(plain, doseq=True), *hidden]))
    bare = url.set(query={}).render_as_string().replace(":***@", f":${{{stem}_PASSWORD}}@")
    return f"{bare}?{query}" if query else bare


def _relative(path: Path, folder: Path) -> str:
    if path.is_absolute() or path.absolute().anchor != folder.absolute().anchor:
        return path.absolute().as_posix()
    return Path(os.path.relpath(path, folder)).as_posix()
