"""What a column's name tells: its unit, whether it holds shares, and what it means."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from platctl.plant.terms import TERMS
from platctl.report.workbook.worksheet import Worksheet

# Of each stored property and parameter.
Units = Mapping[str, str | None]

# A table with one of these has a row for each quantity, and so names no column after one.
QUANTITY_COLUMNS = ("property", "parameter")
_SHARE = re.compile(
    r"(.+_)?(chance|share)|(share|gain)(_low|_high)?"
    r"|coverage|first_order|max_relative_error|out_of_range|share_within_grade"
)
_OF_A_QUANTITY = re.compile(r"(.+)_(low|high|above|below)")
_OWN_UNITS = {"dimension": "mm", "created_at": "UTC", "revoked_at": "UTC"}
# These terms are about something else than a column of the same name.
_NO_COLUMNS = ("mean", "failures", "observed")


@dataclass(frozen=True)
class Header:
    name: str
    unit: str
    is_share: bool
    meaning: str

    @property
    def suffix(self) -> str:
        """None is worth repeating after hardness HB, or after a name such as "Width (mm)"."""
        is_said = self.unit in ("", self.name) or self.name.endswith(
            (f"({self.unit})", f"[{self.unit}]")
        )
        return "" if is_said else f" ({self.unit})"


def headers_of(sheet: Worksheet, stored: Units) -> list[Header]:
    is_wide = sheet.own_words and set(QUANTITY_COLUMNS).isdisjoint(sheet.names)
    return [_header(sheet, name, stored if is_wide else {}) for name in sheet.names]


def _header(sheet: Worksheet, name: str, stored: Units) -> Header:
    unit, is_share, meaning = None, False, ""
    if name in stored:
        unit = stored[name]
    elif (found := _OF_A_QUANTITY.fullmatch(name)) and found[1] in stored:
        unit = stored[found[1]]
    elif sheet.own_words:
        unit, is_share = _OWN_UNITS.get(name), bool(_SHARE.fullmatch(name))
        term = name if name in TERMS else name.removesuffix("_mae")
        meaning = "" if name in _NO_COLUMNS else TERMS.get(term, "")
    is_share = name in sheet.shares or (is_share and not sheet.units.get(name))
    unit = None if is_share else sheet.units.get(name, unit)
    return Header(name, unit or "", is_share, sheet.meanings.get(name, meaning))
