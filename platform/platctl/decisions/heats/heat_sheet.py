"""All that the store holds on one heat. It needs no model."""

from dataclasses import dataclass
from datetime import datetime

import polars as pl

from platctl.decisions.heats.composition import composition
from platctl.decisions.heats.heat_list import heat_list
from platctl.decisions.heats.route import FEWEST_PEERS, RARE, RouteStep, peers_of, route
from platctl.decisions.heats.verdicts import judged_results, owned_samples
from platctl.decisions.stored_heats import heat_records
from platctl.errors import Code, PlatctlError
from platctl.notebook import as_html
from platctl.plant.text import counted
from platctl.store.connection import Connection
from platctl.store.plant.lookups import sample_with_id
from platctl.store.plant.samples import Records, lab_results, lone_records, read_records
from platctl.store.plant.samples import tested_samples as source_rows
from platctl.store.plant.specs import read_specs


@dataclass(frozen=True, eq=False)
class HeatSheet:
    """A heat, or a sample that has no heat.

    Attributes:
        sample_id: That of a sample without a heat, else None.
        verdict: As in a `HeatList`, like `failed`, `open`, `lacking` and `unplaced`.
        billets: Their `id`, `name` and `dimension`.
        samples: Every test, void ones too.
        results: Each result with its `minimum`, `maximum` and `verdict`: passed, failed, no_limit,
            void, excluded, open for a bound that settles nothing, or unplaced where it hangs on an
            unknown band. `band` names the limit's. Where `doubt` says why that is not known, the
            ends are the strictest that may apply.
        composition: Each limited element and formula, with its `lowest` and `highest` value, its
            limits, `band` and `doubt`, and its `verdict`: inside, outside, unplaced or unrecorded.
        route: The process steps, in order.
        usual: A sentence on where the route's usual ranges come from.
    """

    name: str
    sample_id: int | None
    grade: str | None
    cast_at: datetime | None
    verdict: str
    failed: list[str]
    open: list[str]
    lacking: list[str]
    unplaced: list[str]
    billets: pl.DataFrame
    samples: pl.DataFrame
    results: pl.DataFrame
    composition: pl.DataFrame
    route: list[RouteStep]
    usual: str

    @property
    def noun(self) -> str:
        return "heat" if self.sample_id is None else "sample"

    def _repr_html_(self) -> str:
        return as_html(self.results, [f"{self.noun} {self.name}: {self.verdict}"])


def heat_sheet(connection: Connection, heat: str | None, sample_id: int | None) -> HeatSheet:
    """A sample that has a heat gives that heat's sheet."""
    records = _records(connection, heat, sample_id)
    listed, specs, is_heat = heat_list(connection), read_specs(connection), len(records.heats) > 0
    key, wanted = ("heat_id", records.heats["id"][0]) if is_heat else ("sample_id", sample_id)
    position = (listed.rows[key] == wanted).arg_true()[0]
    row, peers = listed.rows.row(position, named=True), peers_of(listed.rows, position)
    samples = _samples(connection, records)
    results = lab_results(connection, samples["sample_id"])
    return HeatSheet(
        row["name"],
        row["sample_id"],
        row["grade"],
        records.heats["cast_at"][0] if is_heat else None,
        row["verdict"],
        row["failed"] or [],
        row["open"] or [],
        row["lacking"] or [],
        row["unplaced"] or [],
        records.billets.drop("heat_id").sort("id"),
        samples.drop("owner"),
        judged_results(connection, specs, samples, results, records)
        .sort("id", "sample_id")
        .drop("id", "owner"),
        composition(connection, specs, records),
        route(connection, records, peers),
        _usual(len(peers), listed.noun, row["grade"], row["time"] is not None),
    )


def _records(connection: Connection, heat: str | None, sample_id: int | None) -> Records:
    if sample_id is None:
        return heat_records(connection, str(heat), "Name a sample with `sample_id=`.")
    if (found := sample_with_id(connection, sample_id)).is_empty():
        cause, remedy = f"The store has no sample {sample_id}.", "Look for its heat or name."
        raise PlatctlError(cause, remedy, code=Code.UNKNOWN_NAME, argument="sample_id")
    if (key := found["heat_id"][0]) is None:
        return lone_records(connection, found["sample_id"])
    return read_records(connection, [key])


def _samples(connection: Connection, records: Records) -> pl.DataFrame:
    """Each with its billet's name and, as in a dataset, the dimension that it is known to have."""
    billets = records.billets.select(billet_id="id", billet="name", size="dimension")
    sizes = records.billets["dimension"].drop_nulls().unique()
    samples = owned_samples(records.heats, records.samples).join(billets, "billet_id", "left")
    samples = samples.join(source_rows(connection, samples["sample_id"]), "sample_id", "left")
    return samples.sort("sample_id").select(
        *("owner", "sample_id", "billet"),
        pl.coalesce("name", pl.format("row {}", "source_row")).alias("sample"),
        *("retest", "grade"),
        pl.coalesce("dimension", "size", pl.lit(sizes[0] if len(sizes) == 1 else None, pl.Float64)),
        *("condition", "void", "tested_at"),
    )


def _usual(peers: int, noun: str, grade: str | None, is_dated: bool) -> str:
    others = counted(peers, f"other {noun}") + (f" of {grade}" if grade else "")
    if peers < FEWEST_PEERS:
        return f"No value is judged: the store has {others}, and that needs {FEWEST_PEERS}."
    nearest = "nearest in time" if is_dated else "loaded nearest to this one"
    return f"The usual range holds {1 - 2 * RARE:.0%} of the values of the {others} {nearest}."
