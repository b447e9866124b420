"""One table of a workbook."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from platctl.errors import Code, PlatctlError, invalid

if TYPE_CHECKING:
    import polars as pl

WORKSHEET_ROWS = 1_048_575  # the most that Excel holds below a header
_MOST_COLUMNS = 16_384


@dataclass(frozen=True)
class Worksheet:
    """A table for `save_workbook`, with what its columns' names do not tell.

    Attributes:
        name: That of its tab.
        rows: A polars frame, or else rows of values.
        columns: The names of those values. A frame has its own.
        units: The unit of each column that has one, where the store does not know it.
        shares: Further columns that hold fractions, to be shown as percentages.
        meanings: What columns mean, where `TERMS` does not say it.
        own_words: Whether the names are platctl's and the plant's, and so tell units and meanings.
            Those of a user's own query are not.
        from_query: Whether SQL gave the rows, so that the store's times may have come as text.
    """

    name: str
    rows: "pl.DataFrame | Sequence[Sequence[object]]"
    columns: Sequence[str] = ()
    units: Mapping[str, str | None] = field(default_factory=dict)
    shares: Collection[str] = ()
    meanings: Mapping[str, str] = field(default_factory=dict)
    own_words: bool = True
    from_query: bool = False

    @property
    def names(self) -> Sequence[str]:
        return self.columns if isinstance(self.rows, Sequence) else self.rows.columns

    def check(self) -> None:
        for size, most, what in (
            (len(self.rows), WORKSHEET_ROWS, "rows"),
            (len(self.names), _MOST_COLUMNS, "columns"),
        ):
            if size > most:
                raise PlatctlError(
                    f"The table has more than the {most:,} {what} that Excel can hold.",
                    f"Ask for fewer {what}, or take it as CSV.",
                    code=Code.TOO_LARGE,
                )
        if isinstance(self.rows, Sequence) and set(map(len, self.rows)) - {len(self.columns)}:
            cause = f"Not every row of {self.name} has {len(self.columns)} values."
            raise invalid(cause, "Give a value for each of its columns.", "tables")

    def values(self, position: int) -> list[Any]:
        """Those of one column."""
        if isinstance(self.rows, Sequence):
            return [row[position] for row in self.rows]
        return self.rows.to_series(position).to_list()

    def distinct(self, name: str) -> list[Any]:
        """The texts and whole numbers of a column, if it has one of that name."""
        values = self.values(self.names.index(name)) if name in self.names else []
        return list(dict.fromkeys(each for each in values if isinstance(each, str | int)))
