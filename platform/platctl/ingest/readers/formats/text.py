"""From a file's bytes to its text."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import BinaryIO, TextIO

from platctl.errors import Code, PlatctlError

_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
_ENCODINGS += ["cp1252", "cp1250", "cp1251", "cp1254", "gb18030", "cp932", "cp949"]
_LINES_JUDGED = 2000
_PLAIN, _DECLARED = re.compile(rb"[\t\r\n -~]+"), re.compile(rb"(?i)charset|coding")


def encoding_of(file: BinaryIO, place: str) -> str:
    # Lines of plain digits say nothing, and would drown the few letters that do.
    with decoded(file, place, "latin-1") as text:
        telling = (line for line in text if not line.isascii() or "charset=" in line)
        sample = "".join([text.readline(), *islice(telling, _LINES_JUDGED)]).encode("latin-1")
    if _PLAIN.fullmatch(sample) and not _DECLARED.search(sample):
        return "ascii"
    import chardet  # it takes longer to start than a small file takes to read

    found = chardet.detect(
        sample, max_bytes=len(sample), include_encodings=_ENCODINGS, compat_names=False
    )["encoding"]
    if found is None:
        remedy = "Save it as CSV, .xlsx or Parquet, or name its encoding with `encoding=`."
        raise _which_encoding(place, "is not text in a usual encoding", remedy)
    return found


@contextmanager
def decoded(file: BinaryIO, place: str, encoding: str) -> Iterator[TextIO]:
    """The file's text from its start. The file stays open."""
    file.seek(0)
    try:
        is_utf8 = codecs.lookup(encoding).name == "utf-8"
        text = io.TextIOWrapper(file, "utf-8-sig" if is_utf8 else encoding, newline="")
        try:
            yield text
        finally:
            text.detach()
    except (LookupError, UnicodeError) as error:
        remedy = (
            "Name its encoding with `encoding=` (in a mapping, encoding), such as utf-8, cp1252 or"
            " gb18030."
        )
        raise _which_encoding(place, f"cannot be read as {encoding}", remedy) from error


def _which_encoding(place: str, fault: str, remedy: str) -> PlatctlError:
    return PlatctlError(
        f"{place} {fault}.",
        remedy,
        code=Code.UNCLEAR_NOTATION,
        argument="encoding",
        candidates=_ENCODINGS,
        place=place,
    )
