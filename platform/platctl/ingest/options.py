"""What a user can say about a file: how to read it, and what its columns are."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from platctl.errors import UsageError
from platctl.plant.lists import as_names


@dataclass(frozen=True)
class ReadOptions:
    """`units` are written COLUMN=UNIT, and `missing` markers TEXT or COLUMN=TEXT."""

    units: Sequence[str] = ()
    missing: Sequence[str] = ()
    decimal: str | None = None
    date_order: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    header: bool = True

    def __post_init__(self) -> None:
        for name in ("units", "missing"):
            object.__setattr__(self, name, as_names(getattr(self, name)))
        if self.decimal not in (None, ".", ","):
            raise UsageError(f"The decimal mark cannot be {self.decimal}. Give . or ,")
        if self.date_order not in (None, "dmy", "mdy", "ymd"):
            raise UsageError(f"The date order cannot be {self.date_order}. Give dmy, mdy or ymd.")
        for unit in self.units:
            if not all(unit.rpartition("=")):
                raise UsageError(f"--unit {unit} is not COLUMN=UNIT, as in --unit N=ppm.")


@dataclass(frozen=True)
class Roles:
    """A flat table's columns. Several `heat` columns make one key; a `dimension` is a column or
    a size in mm for all rows; properties, composition, parameters and categories are
    [NAME=]COLUMN."""

    heat: str | Sequence[str] | None = None
    billet: str | None = None
    sample: str | None = None
    grade: str | None = None
    time: str | None = None
    dimension: str | float | None = None
    condition: str | None = None
    void: str | None = None
    properties: Sequence[str] = ()
    composition: Sequence[str] = ()
    parameters: Sequence[str] = ()
    ignore: Sequence[str] = ()
    categories: Sequence[str] = ()

    def __post_init__(self) -> None:
        if isinstance(self.dimension, int | float) and not 0 < self.dimension <= 5000:
            raise UsageError(f"The dimension cannot be {self.dimension:g}. Give it in mm.")


def name_and_column(text: str, headers: Collection[str]) -> tuple[str | None, str]:
    """Split [NAME=]COLUMN. A header may itself hold an equals sign."""
    name, sign, column = text.partition("=")
    if text.strip() in headers or not sign:
        return None, text
    return name.strip() or None, column
