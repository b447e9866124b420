"""The steel that a profile starts from, as `predict` would take it."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from platctl.analysis.forecast.tables import input_frame
from platctl.datasets.matrix import Matrix, encode
from platctl.datasets.steels import band_values
from platctl.decisions.adviser import Adviser
from platctl.decisions.influence.sweep_starts import Starts
from platctl.decisions.model_for_rows import billets_in_condition, in_own_condition, models_for
from platctl.decisions.prediction.scored_rows import (
    Scored,
    over_samples,
    score_stored,
    with_known_grades,
)
from platctl.decisions.stored_heats import (
    averaged,
    heat_records,
    inputs_at,
    own_samples,
    samples_of,
)
from platctl.decisions.stored_samples import find_heat_or_sample, sample_with_id
from platctl.errors import listing
from platctl.plant.bands import Spread
from platctl.plant.spelling import resolve_name, spelled
from platctl.plant.steel_limits import Steels
from platctl.progress import silent
from platctl.registry.default_model import Chooser
from platctl.registry.offsets import Standing
from platctl.registry.records import ModelRecord
from platctl.store.connection import Connection
from platctl.store.plant import lookups


@dataclass(frozen=True, eq=False)
class Steel:
    """The first row of `values`, `standing` and `placed` is its own. Any others are those of its
    samples, which differ in the inputs that are `averaged`."""

    label: str
    keys: pl.DataFrame  # one row
    values: pl.DataFrame
    standing: Standing
    placed: Steels  # what picks the limits
    naming: dict[str, Any]  # the arguments by which `optimize` knows it
    notes: list[str]
    averaged: list[str] = field(default_factory=list)
    billets: list[str] = field(default_factory=list)  # all of its heat's, for this model

    def key(self, name: str) -> Any:
        return self.keys[name][0] if name in self.keys.schema else None


@dataclass(frozen=True)
class Stored:
    """A heat's billets or one sample, found before the model that is for them is read."""

    record: ModelRecord
    label: str
    matrix: Matrix
    rows: list[int]
    samples: Matrix | None  # of a heat, and None for a sample
    naming: dict[str, Any]
    notes: list[str]

    def has(self, billet: str) -> bool:
        names = self.matrix.samples["billet"].gather(self.rows).to_list()
        return spelled(billet, names) in names


def typical_steel(starts: Starts, grade: str | None) -> Steel:
    forecaster, keys = starts.adviser.forecaster, pl.DataFrame({"grade": [grade]}, {"grade": str})
    if grade is None:
        x, origin = forecaster.typical(None).x, forecaster.typical(None).origin
        recorded = {column.name: column.median() for column in starts.recorded}
        limits = starts.adviser.limits(keys, {})
    else:
        start = starts.typical(grade)
        x, origin, recorded = start.x, str(start.origin), dict(start.recorded)
        limits = start.limits
    specs, inputs = starts.adviser.specs, input_frame(forecaster.model.inputs, x[None])
    beside = (specs.limited_parameters() | set(specs.prices)) & recorded.keys() - {*inputs.columns}
    values = inputs.hstack([pl.Series(name, [recorded[name]], pl.Float64) for name in beside])
    label = f"the typical {forecaster.words.steel}" + f" of {grade}" * bool(grade)
    standing = starts.adviser.standing(values, keys)
    return Steel(label, keys, values, standing, limits.steels, {"grade": grade}, [origin])


def find_stored(
    connection: Connection, chooser: Chooser, heat: str | None, sample: int | None
) -> list[Stored]:
    """One for each model that some of the heat's billets are for."""
    if heat is not None and lookups.heat_id(connection, heat := heat.strip()) is not None:
        records, matrix = billets_in_condition(connection, chooser, heat_records(connection, heat))
        models, notes = models_for(chooser, matrix.samples)
        if models[1:]:
            names = listing(str(record.id) for record, _ in models)
            notes.append(f"The heat's billets are for the models {names}, and each shows its own.")
        samples, naming = own_samples(connection, records), {"heat": heat}
        return [
            Stored(record, f"heat {heat}", matrix, rows, samples, naming, notes)
            for record, rows in models
        ]
    notes = []
    if sample is None:
        named = find_heat_or_sample(connection, chooser, str(heat))
        sample, notes = named.matrix.samples["sample_id"][0], named.notes * named.is_in_doubt
    found, naming = sample_with_id(connection, sample)
    matrix = replace(found.matrix, samples=in_own_condition(chooser, found.matrix.samples))
    ((record, rows),), _ = models_for(chooser, matrix.samples)
    return [Stored(record, found.label, matrix, rows, None, naming, notes)]


def stored_steel(
    connection: Connection, adviser: Adviser, stored: Stored, billet: str | None
) -> Steel:
    """Of a heat it is one billet, by default the one that is least likely to pass."""
    matrix, rows, samples = stored.matrix, stored.rows, stored.samples
    keys, values = matrix.samples[rows], inputs_at(matrix.inputs, rows)
    keys = with_known_grades(keys, {*adviser.specs.grades, *adviser.forecaster.past.grades})
    adviser, values = adviser.with_results(connection, keys), _of_use(adviser, values)
    if samples is None:
        measured = encode(matrix.results, adviser.forecaster.model.properties, len(keys))
        standing = adviser.standing(values, keys, measured)
        placed = adviser.limits(keys, band_values(adviser.specs, matrix, rows)).steels
        return Steel(stored.label, keys, values, standing, placed, stored.naming, stored.notes)

    names, billets = averaged(adviser, matrix, rows), keys["billet"].to_list()
    named = [name for name in dict.fromkeys(billets) if name]
    if billet is not None:
        at = billets.index(resolve_name(billet, named, f"billet of {stored.label} named", "billet"))
    else:
        at = (
            0
            if len(rows) == 1
            else _riskiest(
                score_stored(adviser, keys, matrix, rows, {}, 0.9, silent), samples, names
            )
        )
    keys, values = keys[[at]], inputs_at(values, [at])
    banded = band_values(adviser.specs, matrix, [rows[at]])
    if names:
        own = samples_of(keys, samples)["sample_row"].to_list()
        theirs = band_values(adviser.specs, samples, own)
        banded = {name: _joined(banded.get(name, [None]), each) for name, each in theirs.items()}
        values = pl.concat(
            [values, _of_use(adviser, inputs_at(samples.inputs, own))], how="diagonal_relaxed"
        )
    each = keys[[0] * max(len(values), 1)]
    standing, placed = adviser.standing(values, each), adviser.limits(each, banded).steels
    label = stored.label + f", billet {billets[at]}" * (len(rows) > 1 and bool(billets[at]))
    return Steel(label, keys, values, standing, placed, stored.naming, stored.notes, names, named)


def _joined(first: Any, others: Any) -> Any:
    """Two of `band_values`, end to end."""
    if isinstance(others, Spread):
        return Spread(*np.hstack([np.broadcast_to(np.array(first, float), (2, 1)), others]))
    return np.concatenate([first, others])


def _of_use(adviser: Adviser, values: pl.DataFrame) -> pl.DataFrame:
    """Without the many parameters that play no part, which every move would carry along."""
    inputs = {variable.name for variable in adviser.forecaster.model.inputs}
    wanted = inputs | adviser.checked_beside_inputs() | adviser.specs.prices.keys()
    return pl.DataFrame([column for column in values if column.name in wanted])


def _riskiest(billets: Scored, samples: Matrix, averaged: list[str]) -> int:
    chances = over_samples(billets, samples, averaged, 0.9, silent).found.chance
    return int(np.nan_to_num(chances, nan=1.0).argmin())
