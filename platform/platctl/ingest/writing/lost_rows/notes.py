"""What a load says about the rows that its source has lost."""

from collections.abc import Iterator

import polars as pl

from platctl.errors import listing
from platctl.ingest.writing.lost_rows.fates import IS_CUT, IS_DOUBTFUL, IS_KEPT, LEAVES


def notes_on_losses(
    entries: pl.DataFrame, level: str, tonight: pl.Expr, held_back: pl.Expr, *, redo: bool
) -> Iterator[str]:
    rows = f"{level}s"
    for heading, which in (("Moved to the history", LEAVES), ("Kept, though lost", ~LEAVES)):
        if counts := entries.filter(tonight, which)["fate"].value_counts().sort("fate").rows():
            levels = " and ".join(entries.filter(tonight, which)["level"].unique().sort() + "s")
            yield f"{heading} ({levels}): {', '.join(f'{n:,} {fate}' for fate, n in counts)}."
    if (doubtful := entries.filter(IS_DOUBTFUL)).height:
        yield (
            f"In doubt, as a purge or a deletion ({rows}): {doubtful.height:,}{_of(doubtful)}."
            " The view lost_rows lists them. If they were deleted, ingest this source with"
            " `remove_doubtful=True`."
        )
    if (cut := entries.filter(IS_CUT, ~IS_DOUBTFUL, held_back)).height:
        yield (
            f"Values that stay as they were, since their first readings are purged ({rows}):"
            f" {cut.height:,}{_of(cut)}. `remove_heats=` takes the remaining readings instead."
        )
    if redo and (kept := entries.filter(IS_KEPT | IS_CUT).height):
        yield (
            f"The mapping has changed. Rows that the source no longer has keep the values that the"
            f" earlier mapping gave them: {kept:,}."
        )


def _of(entries: pl.DataFrame) -> str:
    names = entries.select(pl.coalesce("heat", "name")).to_series().drop_nulls().unique()
    return f", of {listing(names.sort())}" if len(names) else ""
