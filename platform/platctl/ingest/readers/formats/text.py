"""From a file's bytes to its text."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TextIO

import chardet

from platctl.errors import PlatctlError

_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
_ENCODINGS += ["cp1252", "cp1250", "cp1251", "cp1254", "gb18030", "cp932", "cp949"]
_LINES_JUDGED = 2000


def encoding_of(path: Path, place: str) -> str:
    # Lines of plain digits say nothing, and would drown the few letters that do.
    with path.open(encoding="latin-1", newline="") as file:
        telling = (line for line in file if not line.isascii() or "charset=" in line)
        sample = "".join([file.readline(), *islice(telling, _LINES_JUDGED)]).encode("latin-1")
    found = chardet.detect(
        sample, max_bytes=len(sample), include_encodings=_ENCODINGS, compat_names=False
    )["encoding"]
    if found is None:
        raise PlatctlError(
            f"{place} is not text in a usual encoding. Save it as CSV, .xlsx or Parquet, or name"
            " its encoding with --encoding."
        )
    return found


@contextmanager
def opened(path: Path, place: str, encoding: str) -> Iterator[TextIO]:
    try:
        is_utf8 = codecs.lookup(encoding).name == "utf-8"
        with path.open(encoding="utf-8-sig" if is_utf8 else encoding, newline="") as file:
            yield file
    except (LookupError, UnicodeError) as error:
        raise PlatctlError(
            f"{place} cannot be read as {encoding}. Name its encoding with --encoding (in a"
            " mapping, encoding), such as utf-8, cp1252 or gb18030."
        ) from error
