"""Finding implausible lab results, and leaving one out of later training."""

from collections.abc import Sequence

import polars as pl
from sqlalchemy import Connection, Double, Integer, Text, column, select, table

from platctl.decisions.author import author_of
from platctl.errors import PlatctlError, UsageError, listing
from platctl.plant.lists import as_names
from platctl.plant.spelling import resolve_name
from platctl.registry.stored_model import StoredModel
from platctl.store.connection import Store
from platctl.store.frames import read_frame, write_frame
from platctl.store.plant.exclusions import excluded_results
from platctl.store.tables.plant import heat as heat_table
from platctl.store.tables.plant import lab_property, lab_result
from platctl.store.tables.plant import sample as sample_table
from platctl.store.tables.reviews import exclusion

_HELD_OUT = table(
    "held_out_results",
    *(column(name, Integer) for name in ("model_id", "sample_id")),
    *(column(name, Text) for name in ("heat", "billet", "sample")),
    column("source_row", Integer),
    column("property", Text),
    *(column(name, Double) for name in ("measured", "predicted", "low", "high", "surprise")),
)


def suspects(store: Store, model: StoredModel, count: int = 20) -> pl.DataFrame:
    """The results furthest from their held-out prediction; `surprise` is in standard errors."""
    of = _HELD_OUT.c
    query = select(*of).where(of.model_id == model.record.id, of.surprise.is_not(None))
    with store.reading() as connection:
        ranked = read_frame(connection, query.order_by(-of.surprise, of.sample_id).limit(count))
        excluded = excluded_results(connection).with_columns(excluded=True)
    marked = ranked.join(excluded, on=["sample_id", "property"], how="left", maintain_order="left")
    return marked.with_columns(pl.col("excluded").fill_null(False))


def exclude(
    store: Store,
    sample_id: int | None = None,
    *,
    reason: str,
    heat: str | None = None,
    sample: str | None = None,
    properties: Sequence[str] = (),
    author: str | None = None,
    undo: bool = False,
) -> pl.DataFrame:
    """Leave a sample's results, or just some `properties`, out of new datasets; return them.

    The sample is given by its id, or by `heat` and `sample`. No stored value or model changes.
    """
    properties = as_names(properties)
    if not reason.strip():
        raise UsageError("--reason is empty. Say why, for whoever audits this later.")
    with store.writing() as connection:
        results = _results_of(connection, sample_id, heat, sample)
        known = results["property"].to_list()
        if names := [resolve_name(name, known, "result of this sample") for name in properties]:
            results = results.filter(pl.col("property").is_in(names))
        if undo:
            results = results.join(
                excluded_results(connection), on=["sample_id", "property"], how="semi"
            )
            if results.is_empty():
                raise PlatctlError(
                    "No such result is excluded. The view excluded_results lists them."
                )
        results = results.with_columns(
            excluded=not undo, author=pl.lit(author_of(author)), reason=pl.lit(reason.strip())
        )
        write_frame(connection, exclusion, results)
    return results.drop("property_id")


def _results_of(
    connection: Connection, sample_id: int | None, heat: str | None, sample: str | None
) -> pl.DataFrame:
    keys = (
        (sample_table.c.id, sample_id),
        (heat_table.c.name, heat),
        (sample_table.c.name, sample),
    )
    given = [key == value for key, value in keys if value is not None]
    if not given:
        raise UsageError("Name the sample: its sample_id from `datasets suspects`, or --sample.")
    query = select(
        lab_result.c.sample_id,
        heat_table.c.name.label("heat"),
        sample_table.c.name.label("sample"),
        lab_result.c.property_id,
        lab_property.c.name.label("property"),
        lab_result.c.value,
    ).select_from(
        lab_result.join(lab_property, lab_property.c.id == lab_result.c.property_id)
        .join(sample_table, sample_table.c.id == lab_result.c.sample_id)
        .outerjoin(heat_table)
    )
    results = read_frame(connection, query.where(*given).order_by(lab_property.c.id))
    found = results["sample_id"].unique().sort()
    if len(found) > 1:
        raise UsageError(
            f"Several samples fit, with sample_id {listing(found)}. Give one of those."
        )
    if found.is_empty():
        raise PlatctlError(
            "No such sample has a lab result. Take its sample_id from `datasets suspects`."
        )
    return results
