"""A stored heat's billets and samples, and the heats that await the lab."""

import polars as pl

from platctl.datasets.assembly.engine import run_query
from platctl.datasets.assembly.joins import sample_matrix
from platctl.datasets.matrix import Matrix
from platctl.decisions.adviser import Adviser
from platctl.errors import Code, PlatctlError, listing
from platctl.mentions import Argument
from platctl.store.bulk import in_parts
from platctl.store.connection import Connection
from platctl.store.plant import lookups
from platctl.store.plant.exclusions import excluded_results
from platctl.store.plant.samples import Records, read_records


def pending_records(connection: Connection) -> Records:
    """The heats that have no valid lab result."""
    keys = pl.Series([0, *lookups.untested_heats(connection)])
    parts = [read_records(connection, part) for part in in_parts(keys)]
    return Records(
        *(pl.concat(frames) for frames in zip(*(vars(p).values() for p in parts), strict=True))
    )


def heat_records(connection: Connection, heat: str, instead: str | None = None) -> Records:
    """`instead` is the remedy for a store without heats, if naming a sample is none."""
    if (key := lookups.heat_id(connection, heat.strip())) is not None:
        return read_records(connection, [key])
    examples = listing(lookups.newest_heats(connection))
    raise PlatctlError(
        f"The store has no heat {heat}{'' if examples else ': its files name no heats'}.",
        f"Type it exactly as loaded, like {examples}."
        if examples
        else instead or ways_to_name(connection),
        code=Code.UNKNOWN_NAME,
        argument="heat",
    )


def ways_to_name(connection: Connection, opening: str = "Name") -> str:
    """A remedy with only those ways of naming some steel that work in this store."""
    heats, samples = lookups.newest_heats(connection), lookups.newest_samples(connection)
    alone = [n for n in samples if lookups.samples_named(connection, n)["heat_id"].n_unique() == 1]
    named = {"heat": heats, "sample": alone}
    ways = [f"a {k}, like {Argument(k, names[0])}" for k, names in named.items() if names]
    return f"{opening} {'; or '.join([*ways, 'a row of a loaded file with `row=`'])}."


def averaged(adviser: Adviser, billets: Matrix, rows: list[int]) -> list[str]:
    """The inputs and the bands' parameters in which these billets' samples differ, as in a flat
    table they may."""
    means = set(billets.marks.filter(pl.col("row").is_in(rows), ~pl.col("bound"))["parameter"])
    inputs = [variable.name for variable in adviser.forecaster.model.inputs if not variable.levels]
    names = dict.fromkeys([*inputs, *sorted(adviser.specs.band_parameters)])
    return [name for name in names if name in means]


def own_samples(connection: Connection, records: Records) -> Matrix:
    """Every valid sample with its own inputs, tested or not."""
    valid = records.samples.filter(~pl.col("void"))
    listed = valid.select(sample_id="id", source_row=pl.lit(None, pl.Int64))
    samples = run_query(
        "samples", **vars(records), results=listed, excluded=excluded_results(connection)
    )
    return sample_matrix(connection, records, samples)[0]


def samples_of(billets: pl.DataFrame, samples: Matrix) -> pl.DataFrame:
    """Each `billet_row` with the `sample_row` of every sample that may be of that billet."""
    keys = "heat", "billet", "dimension"
    pairs = billets.select(keys).with_row_index("billet_row")
    pairs = pairs.join(samples.samples.select(keys).with_row_index("sample_row"), "heat")
    fits = ((pl.col(key) == pl.col(f"{key}_right")).fill_null(True) for key in keys[1:])
    return pairs.filter(*fits).select("billet_row", "sample_row").sort(pl.all())


def inputs_at(inputs: pl.DataFrame, rows: list[int]) -> pl.DataFrame:
    """Some rows of the inputs, which have no column at all where nothing was recorded."""
    return inputs[rows] if inputs.width else inputs
