"""A simulated spring-steel plant: its heats, billets and lab samples."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
import polars as pl
from numpy.typing import NDArray

from platctl.errors import Code, UsageError
from platctl.plant.catalogue import PARAMETERS, PROPERTIES
from platctl.plant.quantities import Step
from platctl.simulation import truth
from platctl.simulation.billets import Billets, draw_billets
from platctl.simulation.campaigns import input_shifts
from platctl.simulation.corruption import CORRUPT_SCHEMA, corrupt_records
from platctl.simulation.heats import Aims, draw_heats
from platctl.simulation.orders import Orders, as_ordered

DEMO_HEATS = 740

_FIRST_NUMBER = 100_001
_FIRST_CAST = datetime(2024, 1, 1, 6)
_TWO_YEARS = timedelta(days=730)
_PROPERTIES = [quantity.name for quantity in PROPERTIES]
_DECIMALS = {"A": 1, "Rm": 0, "Rp": 0, "HB": 0, "Z": 1}
_UNTESTED_SHARE = {"A": 0.01, "Rp": 0.02, "HB": 0.08, "Z": 0.05}


@dataclass(frozen=True)
class CasterChange:
    """A shift in Rm, in lab standard deviations, that no recorded parameter explains.

    It starts at the heat with index `from_heat`, counted from 0 among those being simulated.
    """

    from_heat: int
    shift: float


@dataclass(frozen=True)
class SimulatedPlant:
    """The plant's records, corrupt ones included, in catalogue names and units.

    heats: heat, grade, time, parameters.
    billets: heat, billet, dimension, parameters (null after casting until it is rolled).
    samples: heat, billet (null if untraced), sample, dimension (null if the records leave it
        ambiguous), condition, tested, retest, void, properties. A retest repeats a sample's name.
    corrupt: heat, billet, sample (null below the value's level), parameter, kind, value,
        true_value, within_limits.
    """

    heats: pl.DataFrame
    billets: pl.DataFrame
    samples: pl.DataFrame
    corrupt: pl.DataFrame

    @property
    def recorded(self) -> list[str]:
        """The parameters that this plant records, in catalogue order."""
        columns = {*self.heats.columns, *self.billets.columns}
        return [parameter.name for parameter in PARAMETERS if parameter.name in columns]

    @property
    def pending(self) -> list[str]:
        """The heats that await the lab, oldest first."""
        return sorted(set(self.heats["heat"]) - set(self.samples["heat"]))

    def flat(self, dimension: int = 140) -> pl.DataFrame:
        """One row per valid test of that dimension, oldest first, with all that was recorded.

        A sample known only by heat takes the mean of the heat's billets.
        """
        billets = self.billets.filter(dimension=dimension).drop("dimension")
        means = billets.drop("billet").group_by("heat").mean()
        keys = ["heat", "billet", "sample", "grade", "dimension", "time", "retest"]
        return (
            self.samples.filter(dimension=dimension, void=False)
            .join(self.heats, on="heat", maintain_order="left")
            .join(
                pl.concat([billets, means], how="diagonal"),
                on=["heat", "billet"],
                nulls_equal=True,
                maintain_order="left",
            )
            .select(*keys, *self.recorded, *_PROPERTIES)
        )


def simulate(
    seed: int = 0,
    heats: int = DEMO_HEATS,
    *,
    pending: int = 12,
    corrupt: bool = True,
    caster_change: CasterChange | None = None,
    after: SimulatedPlant | None = None,
    aims: Aims | None = None,
    orders: Orders | None = None,
) -> SimulatedPlant:
    """Draws heats from the one plant: the seed changes the heats, never the truth.

    The newest `pending` of the heats await the lab, and a third of those are not yet rolled.
    With `after`, the heats are fresh ones whose numbers and times follow that plant's.
    `aims`, such as {"51CrV4": {"V": 0.15}}, are hit with the melt shop's usual scatter, and so
    are those of the `orders`.
    `corrupt` and `caster_change` alter nothing but the values that they plant.
    """
    if seed < 0 or not 0 <= pending < heats:
        raise UsageError(
            f"Cannot simulate {heats} heats, {pending} of them awaiting the lab, with seed {seed}.",
            "Ask for more heats than await the lab, and use no negative number.",
            code=Code.INVALID_ARGUMENT,
        )
    calendar = calendar_of(heats, after)
    rng = np.random.default_rng([seed, _number(calendar["heat"][0])])
    orders = orders or Orders()
    grades, sizes = (orders.for_heats(calendar["heat"], each) for each in ("grade", "dimension"))
    heat_rows = _dated(calendar.hstack(draw_heats(rng, heats, aims or {}, grades)), calendar)
    billets = _dated(_billets(rng, heat_rows, sizes), calendar)
    ordered = as_ordered(heat_rows, billets)
    heat_rows, billets = (orders.followed(rows, ordered) for rows in (heat_rows, billets))
    tested = heat_rows.with_row_index().head(heats - pending)
    specimens = billets.join(tested, on="heat", maintain_order="left")
    frames = {
        "heats": heat_rows,
        "billets": _not_yet_rolled(billets, heat_rows["heat"].tail(pending // 3)),
        "samples": _samples(rng, specimens, caster_change),
    }
    planted = pl.DataFrame(schema=CORRUPT_SCHEMA)
    if corrupt:
        frames, planted = corrupt_records(rng, frames)
    return SimulatedPlant(**frames, corrupt=planted)


def _number(heat: str) -> int:
    return int(heat.removeprefix("H"))


def calendar_of(count: int, after: SimulatedPlant | None) -> pl.DataFrame:
    """Heat numbers and cast times: about one a day, or as many as fit `count` into two years."""
    pace = timedelta(minutes=_TWO_YEARS / max(count, DEMO_HEATS) // timedelta(minutes=1))
    number, start = _FIRST_NUMBER, _FIRST_CAST
    if after is not None:
        number, start = _number(after.heats["heat"][-1]) + 1, after.heats["time"][-1] + pace
    return pl.DataFrame(
        {
            "heat": [f"H{number + index}" for index in range(count)],
            "time": [start + index * pace for index in range(count)],
        }
    )


def _dated(rows: pl.DataFrame, calendar: pl.DataFrame) -> pl.DataFrame:
    """The rows with what campaign and season add to their parameters."""
    times = rows.select("heat").join(calendar, "heat", maintain_order="left")["time"]
    shifts = input_shifts(times).items()
    return rows.with_columns(
        (rows[name] + pl.Series(by)).round(1) for name, by in shifts if name in rows
    )


def _some(rng: np.random.Generator, count: int, share: float) -> NDArray[np.bool_]:
    """A mask that picks this share of `count` rows at random."""
    return rng.permutation(count) < round(count * share)


def _billets(
    rng: np.random.Generator, heats: pl.DataFrame, ordered: Mapping[int, str | float]
) -> pl.DataFrame:
    """Of a heat's fifty or so billets, the two to four that the lab samples."""
    per_heat = rng.choice([2, 3, 4], heats.height, p=[0.2, 0.46, 0.34])
    heat = np.repeat(np.arange(heats.height), per_heat)
    position = np.arange(len(heat)) - np.searchsorted(heat, heat) + 1
    # A few heats are cast to both dimensions.
    switched = _some(rng, heats.height, 0.008)[heat] & (position == 2)
    dimension = np.where(_some(rng, heats.height, 0.18)[heat] ^ switched, 180, 140)
    for at, size in ordered.items():
        dimension[heat == at] = size
    keys = pl.DataFrame({"heat": heats["heat"][heat], "billet": position, "dimension": dimension})
    return keys.with_columns(billet=pl.format("B{}", "billet")).hstack(
        draw_billets(Billets(rng, heat, dimension), heats["superheat"].to_numpy()[heat])
    )


def _not_yet_rolled(billets: pl.DataFrame, heats: pl.Series) -> pl.DataFrame:
    later = [p.name for p in PARAMETERS if p.step != Step.CASTING and p.name in billets.columns]
    return billets.with_columns(pl.when(~pl.col("heat").is_in(heats.to_list())).then(pl.col(later)))


def _samples(
    rng: np.random.Generator, specimens: pl.DataFrame, change: CasterChange | None
) -> pl.DataFrame:
    """One test of each billet, and a few retests, which are drawn whatever the first result."""
    both_dimensions = pl.col("dimension").n_unique().over("heat") > 1
    ambiguous = both_dimensions & (pl.col("billet") == "B1")
    untraced = ambiguous | (~both_dimensions & pl.Series(_some(rng, specimens.height, 0.03)))
    first = specimens.with_columns(
        sample=pl.col("billet").str.replace("B", "S"),
        billet=pl.when(~untraced).then("billet"),
        dimension=pl.when(~ambiguous).then("dimension"),
        condition=pl.lit("as rolled"),
        tested=pl.col("time") + timedelta(days=3),
        retest=False,
        void=pl.Series(_some(rng, specimens.height, 0.008)),
    )
    again = first.filter(pl.Series(_some(rng, first.height, 0.01)) & ~pl.col("void"))
    again = again.with_columns(retest=True, tested=pl.col("tested") + timedelta(hours=1))
    tests = pl.concat([first, again]).sort("index", "sample", "retest")
    keys = tests.select(
        "heat", "billet", "sample", "dimension", "condition", "tested", "retest", "void"
    )
    return keys.hstack(_results(rng, tests, change))


def _results(
    rng: np.random.Generator, tests: pl.DataFrame, change: CasterChange | None
) -> pl.DataFrame:
    true = truth.response(tests)
    if change is not None:
        changed = tests["index"].to_numpy() >= change.from_heat
        true["Rm"] = true["Rm"] * (1 + changed * change.shift * truth.LAB_SCATTER["Rm"])
    results = truth.lab_test(true, rng)
    # A void specimen broke early, at the grips.
    for name, share_reached in (("A", 0.5), ("Z", 0.5), ("Rm", 0.92)):
        results[name][tests["void"].to_numpy()] *= share_reached
    for name, share in _UNTESTED_SHARE.items():
        results[name][_some(rng, tests.height, share)] = np.nan
    rounded = {name: values.round(_DECIMALS[name]) for name, values in results.items()}
    return pl.DataFrame(rounded, nan_to_null=True)
