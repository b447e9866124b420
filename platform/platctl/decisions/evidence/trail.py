"""All that the store holds of one sample or heat, with the load and row of each value."""

from dataclasses import dataclass

import polars as pl

from platctl.datasets.assembly.engine import run_query
from platctl.decisions.stored_heats import heat_records
from platctl.errors import Code, PlatctlError, conflict
from platctl.store.connection import Connection
from platctl.store.plant.exclusions import standing_exclusions
from platctl.store.plant.samples import Records
from platctl.store.plant.trails import (
    load_that_removed,
    records_of_sample,
    replaced_values,
    sourced_values,
)

_WHAT = "kind", "step", "name", "description", "level", "billet", "sample", "sample_id"
_CONTENT = "qualifier", "value", "text_value"
_SOURCE = "source", "load_id", "file", "source_row"


@dataclass(frozen=True)
class Trail:
    """A sample with its billet and heat, or a heat with all of its billets and samples.

    Attributes:
        samples: sample_id, heat, billet, sample, retest, grade, dimension, condition, void, time.
        values: Each stored value, in the order of the process. Its `kind` is parameter, property
            or detail, and its `level` says whether the heat, a billet or a sample has it. It came
            from `source_row` of `source`, or of that source's `file`, in the load `load_id`.
        corrections: Earlier values, each with the load that it was `replaced_by` and with its
            `new_value` or `new_text_value`. One that was removed has neither.
        exclusions: The results that are left out of training, as `list_exclusions` has them.
    """

    heat: str | None
    samples: pl.DataFrame
    values: pl.DataFrame
    corrections: pl.DataFrame
    exclusions: pl.DataFrame
    notes: list[str]


def records_named(connection: Connection, sample_id: int | None, heat: str | None) -> Records:
    """A sample that a load has removed has no record, but it may have a history."""
    if heat is not None and sample_id is None:
        return heat_records(connection, heat, "Open a sample by its ID.")
    if heat is not None or sample_id is None:
        cause = "A trail is of one sample, or of one heat."
        raise conflict(cause, "Give either `sample_id=` or `heat=`.", "sample_id")
    records = records_of_sample(connection, sample_id)
    if records.samples.is_empty() and load_that_removed(connection, sample_id) is None:
        raise PlatctlError(
            f"The store has no sample with the ID {sample_id}.",
            "Take it from the list of a model's samples.",
            code=Code.UNKNOWN_NAME,
            argument="sample_id",
        )
    return records


def samples_and_owners(records: Records) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The samples, tested or not, and whose values may stand for each `row` of them."""
    listed = records.samples.select(sample_id="id", source_row=pl.lit(None, pl.Int64))
    nothing = pl.DataFrame(schema={"sample_id": int, "property": str})
    samples = run_query("samples", **vars(records), results=listed, excluded=nothing)
    subjects = samples.with_row_index("row")
    return samples, run_query("sample_owners", subjects=subjects, billets=records.billets)


def read_trail(connection: Connection, sample_id: int | None, heat: str | None) -> Trail:
    records, notes = records_named(connection, sample_id, heat), []
    samples, standing_for = samples_and_owners(records)
    frames = {"heat": records.heats, "billet": records.billets, "sample": records.samples}
    owners = {level: frame["id"].to_list() for level, frame in frames.items()}
    if sample_id is not None:
        billets = standing_for.filter(level="billet")["owner_id"].to_list()
        owners |= {"billet": billets, "sample": [sample_id]}
        if samples.is_empty():
            notes.append(f"Load {load_that_removed(connection, sample_id)} removed this sample.")
        elif samples["billet"][0] is None and billets[1:]:
            notes.append("This sample names no billet, so a model takes the mean of those below.")
    names = _owner_names(records, samples)

    def owned(values: pl.DataFrame, *more: str) -> pl.DataFrame:
        own = pl.when(pl.col("level") == "sample").then("owner_id")
        named = values.join(names, ["level", "owner_id"], "left", maintain_order="left")
        return named.with_columns(sample_id=own).select(*_WHAT, *_CONTENT, "unit", *_SOURCE, *more)

    about = "sample_id", "heat", "billet", "sample", "retest", "grade", "dimension", "condition"
    replaced = replaced_values(connection, owners).sort(-pl.col("replaced_by"), maintain_order=True)
    return Trail(
        next(iter(records.heats["name"]), None),
        samples.select(*about, "void", "time"),
        owned(sourced_values(connection, owners)),
        owned(replaced, "replaced_by", *(f"new_{name}" for name in _CONTENT)),
        standing_exclusions(connection, owners["sample"]),
        notes,
    )


def _owner_names(records: Records, samples: pl.DataFrame) -> pl.DataFrame:
    billets = records.billets.select(level=pl.lit("billet"), owner_id="id", billet="name")
    own = samples.select("billet", "sample", level=pl.lit("sample"), owner_id="sample_id")
    return pl.concat([billets, own], how="diagonal")
