"""Where an optimisation starts: a heat, a sample, a grade, or the typical sample of all."""

from dataclasses import dataclass, replace

import polars as pl

from platctl.analysis.forecast.comparable_heats import FEWEST_HEATS
from platctl.analysis.forecast.tables import input_frame
from platctl.datasets.matrix import Matrix
from platctl.datasets.steels import band_values
from platctl.decisions.adviser import Adviser
from platctl.decisions.model_for_rows import billets_in_condition, in_own_condition, models_for
from platctl.decisions.requests import OptimizeRequest
from platctl.decisions.specs.applied import AppliedLimits
from platctl.decisions.stored_heats import (
    averaged,
    heat_records,
    inputs_at,
    own_samples,
    samples_of,
    ways_to_name,
)
from platctl.decisions.stored_samples import find_sample
from platctl.errors import Code, PlatctlError, UsageError, listing
from platctl.numerics.arrays import Mask
from platctl.plant.spelling import resolve_name
from platctl.registry.default_model import Chooser
from platctl.registry.offsets import Standing
from platctl.registry.records import ModelRecord
from platctl.store.connection import Connection


@dataclass(frozen=True)
class Start:
    """Billets or samples with their inputs. A grade is one row with no input known."""

    adviser: Adviser
    keys: pl.DataFrame  # heat, billet, grade, and for a sample its name
    values: pl.DataFrame
    label: str
    notes: list[str]
    limits: AppliedLimits  # that the proposals must meet; see `in_its_band`
    made: bool = True  # the typical sample never was
    standing: Standing | None = None  # where the steel's own results count
    present: AppliedLimits | None = None  # those of today's values
    within: Mask | None = None  # of a grade: which of its `peers` are in the band

    @property
    def is_steel(self) -> bool:
        """Whether it is one heat or sample, and no practice."""
        return self.made and self.values.width > 0

    @property
    def grade(self) -> str | None:
        grade: str | None = self.keys["grade"][0]
        return grade


def start_of(connection: Connection, request: OptimizeRequest) -> Start:
    start = _asked_for(connection, request)
    adviser, heat = start.adviser, start.adviser.forecaster.words.heat
    if adviser.unseen([start.grade])[0]:
        raise PlatctlError(
            f"Model {adviser.model.record.id} learned from no {heat} of {start.grade}, so it cannot"
            " tell how that grade differs beyond its inputs, nor what to aim for.",
            f"Train again once some {heat}s of it have results.",
            code=Code.NOT_ENOUGH_DATA,
            argument="model",
        )
    return start


def with_own_results(connection: Connection, start: Start, varied: list[int]) -> Start:
    """A heat's results count for its further treatment. To vary what belongs to the heat itself
    is to make another, which will not share its luck."""
    kinship, steel = start.adviser.forecaster.model.kinship, start.adviser.forecaster.words.steel
    if not start.is_steel or not kinship:
        return start
    informed = start.adviser.with_results(connection, start.keys)
    if not (standing := informed.standing(start.values, start.keys).take([0])).has_own.any():
        return start
    inputs = start.adviser.forecaster.model.inputs
    if own := [inputs[at].name for at in varied if kinship.of_heat[at]]:
        note = (
            f"These chances are for a new heat made like this one, since {listing(own)} cannot"
            " change in a heat that is made. They leave out this heat's own lab results, which"
            " `platctl.predict()` counts, so its chance differs."
        )
        return replace(start, notes=[*start.notes, note])
    note = f"The {steel}'s own lab results count, so the chances hold for this {steel} alone."
    return replace(start, standing=standing, notes=[*start.notes, note])


def _asked_for(connection: Connection, request: OptimizeRequest) -> Start:
    chooser = request.chooser(connection)
    if request.names_a_sample:
        return _sample(connection, chooser, request)
    if request.heat is not None:
        return _heat(connection, chooser, request)
    if request.grade is None:
        return _unnamed(connection, Adviser.load(connection, chooser.in_use(), request.require))
    record = chooser.choose(replace(chooser.given, grade=request.grade))
    return _grade(connection, Adviser.load(connection, record, request.require), request.grade)


def _sample(connection: Connection, chooser: Chooser, request: OptimizeRequest) -> Start:
    found = find_sample(connection, request.sample, request.row, request.file, request.heat)
    samples = in_own_condition(chooser, found.matrix.samples)
    record, rows, notes = one_model(chooser, samples, found.label)
    adviser = Adviser.load(connection, record, request.require)
    keys = samples["heat", "billet", "sample", "grade"][rows]
    return _stored(adviser, keys, found.matrix, rows, found.label, found.notes + notes)


def _stored(
    adviser: Adviser,
    keys: pl.DataFrame,
    matrix: Matrix,
    rows: list[int],
    label: str,
    notes: list[str],
) -> Start:
    limits = adviser.limits(matrix.samples[rows], band_values(adviser.specs, matrix, rows))
    return Start(adviser, keys, inputs_at(matrix.inputs, rows), label, notes, limits)


def _heat(connection: Connection, chooser: Chooser, request: OptimizeRequest) -> Start:
    heat = str(request.heat).strip()
    records, matrix = billets_in_condition(connection, chooser, heat_records(connection, heat))
    record, rows, notes = one_model(chooser, matrix.samples, f"heat {heat}")
    adviser = Adviser.load(connection, record, request.require)
    if names := averaged(adviser, matrix, rows):
        notes.append(f"The heat's samples differ in {listing(names)}, so each counts as a billet.")
        billets, matrix = matrix.samples[rows], own_samples(connection, records)
        rows = samples_of(billets, matrix)["sample_row"].unique().sort().to_list()
    keys = matrix.samples["heat", "billet", "grade"][rows]
    return _stored(adviser, keys, matrix, rows, f"heat {heat}", notes)


def one_model(
    chooser: Chooser, billets: pl.DataFrame, label: str
) -> tuple[ModelRecord, list[int], list[str]]:
    models, notes = models_for(chooser, billets)
    if len(models) > 1:
        raise UsageError(
            f"The steel of {label} is for models {listing(record for record, _ in models)}.",
            "Choose one with `dimension=` or `model=`.",
            code=Code.AMBIGUOUS,
            argument="model",
            candidates=[record.id for record, _ in models],
        )
    return *models[0], notes


def _grade(connection: Connection, adviser: Adviser, typed: str) -> Start:
    past = adviser.forecaster.past
    if not past.keys["grade"].count():
        raise PlatctlError(
            f"The samples of model {adviser.model.record.id} have no grades.",
            "Leave out `grade=` to start from their typical sample.",
            code=Code.UNKNOWN_NAME,
            argument="grade",
        )
    known = sorted({*past.keys["grade"].drop_nulls(), *adviser.specs.grades})
    grade = resolve_name(typed, known, "grade", "grade")
    if past.peers(grade).grade is None and not adviser.unseen([grade])[0]:
        raise PlatctlError(
            f"Model {adviser.model.record.id} learned from fewer than {FEWEST_HEATS} heats of"
            f" {grade}, too few to show how that grade scatters.",
            f"Start from one of them in place of the grade. {ways_to_name(connection)}",
            code=Code.NOT_ENOUGH_DATA,
            argument="grade",
        )
    keys = _keys(grade)
    return Start(adviser, keys, pl.DataFrame(), f"grade {grade}", [], adviser.limits(keys, {}))


def _unnamed(connection: Connection, adviser: Adviser) -> Start:
    """The only grade, else the typical sample. Among several grades the user must choose."""
    past = adviser.forecaster.past
    grades = past.training["grade"].drop_nulls().unique().sort().to_list()
    usable = [grade for grade in grades if past.peers(grade).grade]
    if usable and len(grades) == 1:
        return _grade(connection, adviser, usable[0])
    if usable:
        raise UsageError(
            "The model learned from several grades, and each has its own aims.",
            f"Choose `grade=` from {listing(usable)}. {ways_to_name(connection, 'Or name')}",
            code=Code.AMBIGUOUS,
            argument="grade",
            candidates=usable,
        )
    typical, only = adviser.forecaster.typical(None), grades[0] if len(grades) == 1 else None
    notes = [
        typical.origin,
        "The chances hold for steel that is typical in every input that is not varied."
        f" {ways_to_name(connection, 'For real steel, name')}",
    ]
    if len(grades) > 1:
        notes.append(f"No grade has {FEWEST_HEATS} training heats, so no grade's limits apply.")
    values = input_frame(adviser.forecaster.model.inputs, typical.x[None])
    limits = adviser.limits(_keys(only), values)
    return Start(adviser, _keys(only), values, "the typical sample", notes, limits, made=False)


def _keys(grade: str | None) -> pl.DataFrame:
    schema = dict.fromkeys(("heat", "billet", "grade"), str)
    return pl.DataFrame([(None, None, grade)], schema, orient="row")
