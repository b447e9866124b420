"""The text of a workbook's cell: its full precision, and what its number format adds."""

import re
from datetime import datetime, timedelta

from platctl.ingest.sheet import TYPED, file_cell_text

_LITERALS = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]')
# Excel counts its first 59 days from here.
_DAY_ZERO = datetime(1899, 12, 31)


def excel_text(value: object, number_format: str | None) -> str:
    if not number_format or number_format == "General":
        return file_cell_text(value)
    signs = _LITERALS.sub("", number_format)
    if isinstance(value, int | float) and not isinstance(value, bool):
        if "%" in signs:
            return f"{TYPED}{value * 100:.15g}%"
        if not number_format.strip("0") and value == int(value):
            return f"{int(value):0{len(number_format)}d}"
    # The format h:mm shows 26 hours as 2:00, and readers make that a day in January 1900.
    if isinstance(value, datetime) and is_duration(value) and not re.search("[dDyY]", signs):
        value = value - _DAY_ZERO if value.date() > _DAY_ZERO.date() else value.time()
    return file_cell_text(value)


def is_duration(moment: datetime) -> bool:
    return moment < _DAY_ZERO + timedelta(days=60)
