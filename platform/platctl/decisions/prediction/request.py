"""A request to predict: for a table, for a stored heat, or for all that awaits the lab."""

from collections.abc import Mapping
from typing import Annotated, Any

import polars as pl
from pydantic import BeforeValidator, StrictBool
from pydantic.dataclasses import dataclass

from platctl.arguments import STRICTNESS, Level, Text, give
from platctl.decisions.question import Question, conflict
from platctl.ingest.options import ReadOptions
from platctl.ingest.readers.given_table import GivenTable, given_table

Setting = StrictBool | int | float | Text
Changes = Annotated[Mapping[Text, Setting], give('each input\'s value, like {"C": 0.52}')]


def _as_table(given: Any) -> Any:
    """A text is never taken for a path: a request from elsewhere must not open files here."""
    if isinstance(given, list) and all(isinstance(row, dict) for row in given):
        try:
            given = pl.DataFrame(given, infer_schema_length=None, strict=False)
        except (pl.exceptions.PolarsError, TypeError, OverflowError) as error:
            raise ValueError from error
    if hasattr(given, "collect_schema") or hasattr(given, "columns"):
        return given_table(given)
    if not isinstance(given, GivenTable | None):
        raise ValueError
    return given


@dataclass(frozen=True, kw_only=True, config=STRICTNESS)
class PredictRequest(Question):
    """The arguments of `predict`, checked. Ask with `predict(store, **vars(request))`.

    `frame` is a frame, or a list of rows that each map columns to values. It is never a path.
    """

    frame: Annotated[Any, BeforeValidator(_as_table), give("a frame, or a list of rows")] = None
    pending: bool = False
    changes: Changes | None = None
    level: Level = 0.9
    reading: ReadOptions | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.frame is not None) + (self.heat is not None) + self.pending != 1:
            remedy = "Give one of `frame=`, `heat=` and `pending=True`."
            raise conflict("It is not clear what to predict.", remedy, "frame")
        if self.pending and self.changes:
            remedy = "Give `heat=` in place of `pending=True`."
            raise conflict("`changes=` asks about one heat or a table.", remedy, "changes")
