"""Every stored heat with its verdict, newest first."""

from dataclasses import dataclass
from difflib import get_close_matches

import polars as pl

from platctl.decisions.heats.verdicts import COUNTS, heat_verdicts, judged_results, owned_samples
from platctl.decisions.stored_samples import NAME_OR_ROW
from platctl.notebook import as_html
from platctl.plant.quantities import Quantity
from platctl.store.connection import Connection
from platctl.store.memory import Memory
from platctl.store.plant import heat_lists
from platctl.store.plant.current_values import read_properties
from platctl.store.plant.specs import read_specs
from platctl.store.state import read_state

_NEAREST = 5
_MOST_COMPARED = 200  # characters of a typed name


@dataclass(frozen=True, eq=False)
class HeatList:
    """A row for each heat, and for each sample that has no heat. The newest is first.

    Attributes:
        rows: `name`, `heat_id` or else `sample_id`, `grade`, `time`, `tested_at`, the number of
            valid `tests`, and the `verdict`: passed, failed, awaiting, incomplete, no_limits or
            void. Four lists name the properties that `failed`, that a bound leaves `open`, that
            have a limit but are `lacking`, and that are `unplaced`, since their band is not known.
            Each property P has its `lowest P` and `highest P`,
            and its results such as >45 in `bounds P`.
        properties: Those that have any result that counts.
    """

    rows: pl.DataFrame
    properties: tuple[Quantity, ...]

    @property
    def noun(self) -> str:
        """What most rows are: "heat" or "sample"."""
        return "sample" if self.rows["sample_id"].count() > len(self.rows) / 2 else "heat"

    def named(self, typed: str) -> pl.DataFrame:
        """The rows of just this name, else those that differ from it only in case."""
        exact = self.rows.filter(name=typed.strip())
        return exact if len(exact) else self.rows.filter(self._folded == typed.strip().lower())

    def matching(self, typed: str) -> pl.DataFrame:
        """The rows whose name holds this text."""
        return self.rows.filter(self._folded.str.contains(typed.strip().lower(), literal=True))

    def nearest(self, typed: str) -> pl.DataFrame:
        """A few rows whose names this may be a slip for."""
        if len(matching := self.matching(typed)):
            return matching.head(_NEAREST)
        wanted, names = typed.strip().lower()[:_MOST_COMPARED], self._folded.to_list()
        near = get_close_matches(wanted, names, _NEAREST)
        return self.rows[[names.index(name) for name in dict.fromkeys(near)]]

    @property
    def _folded(self) -> pl.Series:
        return self.rows["name"].str.to_lowercase()

    def _repr_html_(self) -> str:
        return as_html(self.rows)


_LISTS = Memory[HeatList](1)


def heat_list(connection: Connection) -> HeatList:
    state = read_state(connection)
    key = state.load, state.specs, state.exclusion
    return _LISTS.get(connection, key, lambda: _listed(connection))


def _listed(connection: Connection) -> HeatList:
    heats, specs = heat_lists.all_heats(connection), read_specs(connection)
    samples = owned_samples(heats, heat_lists.all_samples(connection))
    judged = judged_results(connection, specs, samples, heat_lists.all_results(connection))
    lone = heat_lists.lone_sample_names(connection)
    owners = [
        heats.select("name", heat_id="id", owner="id", heat_grade="grade", time="cast_at"),
        lone.select(NAME_OR_ROW.fill_null("unnamed").alias("name"), "sample_id").with_columns(
            owner=-pl.col("sample_id")
        ),
    ]
    about = samples.group_by("owner").agg(pl.min("grade"), pl.max("tested_at"), pl.all("void"))
    rows = pl.concat(owners, how="diagonal")
    for more in (about, heat_verdicts(specs, judged)):
        rows = rows.join(more, "owner", "left")
    is_void = pl.col("void") & pl.col("heat_id").is_null()
    untested = pl.when(is_void).then(pl.lit("void")).otherwise(pl.lit("awaiting"))
    rows = rows.select(
        *("owner", "name", "heat_id", "sample_id"),
        pl.coalesce("heat_grade", "grade").alias("grade"),
        pl.coalesce("time", "tested_at"),
        "tested_at",
        pl.col("tests").fill_null(0),
        pl.col("verdict").fill_null(untested),
        *("failed", "open", "lacking", "unplaced"),
    )
    counted = judged.filter(COUNTS).select("id", "owner", "value", "qualifier")
    parts = counted.partition_by("id", as_dict=True)
    properties = {key: each for key, each in read_properties(connection).items() if (key,) in parts}
    for key, each in properties.items():
        rows = _with_range(rows, parts[key,], each.name)
    rows = rows.sort("time", pl.col("owner").abs(), descending=True, nulls_last=True)
    return HeatList(rows.drop("owner"), tuple(properties.values()))


def _with_range(rows: pl.DataFrame, results: pl.DataFrame, name: str) -> pl.DataFrame:
    exact = results.filter(pl.col("qualifier").is_null()).group_by("owner")
    ranges = exact.agg(
        pl.min("value").alias(f"lowest {name}"), pl.max("value").alias(f"highest {name}")
    )
    number = pl.col("value").round_sig_figs(6).cast(str).str.strip_suffix(".0")
    bounds = results.drop_nulls("qualifier").select("owner", text=pl.col("qualifier") + number)
    texts = bounds.unique().sort("text").group_by("owner")
    joined = texts.agg(pl.col("text").str.join(", ").alias(f"bounds {name}"))
    return rows.join(ranges, "owner", "left").join(joined, "owner", "left")
