"""Reading and screening a plant's history, once for each state of its store."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from platctl.datasets.assembly.engine import run_query
from platctl.datasets.assembly.joins import lab_samples, sample_matrix
from platctl.datasets.matrix import Matrix, equal_rows
from platctl.datasets.screening.rules import apply_screen, learn_screen
from platctl.datasets.splitting.verification_heats import group_samples
from platctl.decisions.quality.history.limits import verdicts_of
from platctl.decisions.quality.history.plant_history import Grouping, PlantHistory
from platctl.errors import Code, PlatctlError
from platctl.numerics.arrays import Mask
from platctl.plant.spelling import bare_grade, grade_spelled
from platctl.progress import Progress, silent
from platctl.store.connection import Connection
from platctl.store.memory import Memory
from platctl.store.plant.exclusions import excluded_results
from platctl.store.plant.lookups import untested_lone_samples
from platctl.store.plant.samples import Records, read_records
from platctl.store.plant.specs import read_specs
from platctl.store.state import read_state

# Fewer equal settings, such as a thickness alone, do not make two tests the same steel.
_LEAST_SETTINGS = 4
_LISTED = Memory[tuple[Records, pl.DataFrame]](1)
_SCREENED, _HISTORIES = Memory[tuple[Matrix, pl.DataFrame, Grouping]](3), Memory[PlantHistory](3)


def read_history(
    connection: Connection, progress: Progress = silent, among: Mask | None = None
) -> PlantHistory:
    """Of all the `listed_samples`, or of those that `among` marks."""
    state = read_state(connection)
    key = state.load, state.exclusion, None if among is None else np.packbits(among).tobytes()

    def screened() -> tuple[Matrix, pl.DataFrame, Grouping]:
        records, samples = listed_samples(connection, progress)
        samples = samples if among is None else samples.filter(among)
        matrix, grouping = _grouped(sample_matrix(connection, records, samples, progress)[0])
        matrix = matrix.with_samples(pl.int_range(pl.len()).alias("row"))
        screen = learn_screen(matrix, np.arange(len(samples)), progress)
        return *apply_screen(screen, matrix, progress), grouping

    def read() -> PlantHistory:
        return _without_retests(history_of(connection, *_SCREENED.get(connection, key, screened)))

    return _HISTORIES.get(connection, (*key, state.specs), read)


def history_of(
    connection: Connection, matrix: Matrix, corrupt: pl.DataFrame, grouping: Grouping
) -> PlantHistory:
    simulated, specs = read_state(connection).simulated, read_specs(connection)
    spellings = _spellings(listed_samples(connection)[1]["grade"], set(specs.grades))
    samples = matrix.samples.with_columns(pl.col("grade").replace(spellings))
    none, settings = samples.clear(), settings_of(connection)
    return PlantHistory(samples, matrix, corrupt, none, specs, grouping, simulated, settings)


def settings_of(connection: Connection) -> dict[str, Any]:
    load = read_state(connection).load
    return {"spec_version": read_specs(connection).version, "last_load_id": load and load[0]}


def listed_samples(
    connection: Connection, progress: Progress = silent
) -> tuple[Records, pl.DataFrame]:
    """The store's records, and a row without values for each valid test and untested heat."""

    def listed() -> tuple[Records, pl.DataFrame]:
        progress("Reading the samples", 0, None)
        records = read_records(connection)
        tests = lab_samples(connection, records).filter(~pl.col("void")).with_columns(tested=True)
        waiting = _untested(connection, records, tests).with_columns(tested=False)
        if (samples := pl.concat([tests, waiting], how="diagonal_relaxed")).is_empty():
            raise PlatctlError(
                "The store holds no heats and no lab results.",
                "Load some with `platctl.ingest_file()`.",
                code=Code.NOT_ENOUGH_DATA,
            )
        return records, samples

    state = read_state(connection)
    return _LISTED.get(connection, (state.load, state.exclusion), listed)


def _untested(connection: Connection, records: Records, tests: pl.DataFrame) -> pl.DataFrame:
    """What awaits the lab: its samples, or else the heat, which takes the mean of its billets."""
    waiting = records.heats.join(tests.select(id="heat_id"), "id", "anti")
    billets = records.billets.join(waiting.select(heat_id="id"), "heat_id", "semi")
    records = replace(records, heats=waiting, billets=billets)
    sampled = records.samples.filter(~pl.col("void")).drop_nulls("heat_id")
    sampled = sampled.join(tests, "heat_id", "anti").select(sample_id="id")
    listed = pl.concat([untested_lone_samples(connection), sampled], how="diagonal")
    excluded = excluded_results(connection)
    samples = run_query("samples", **vars(records), results=listed, excluded=excluded)
    heats = run_query("billets", **vars(records)).join(samples, "heat_id", "anti")
    heats = heats.drop("billet_id", "billet").unique().sort("heat_id", "dimension", "grade")
    heats = heats.with_columns(ambiguous_dimension=False, void=False, retest=0)
    return pl.concat([samples, heats], how="diagonal_relaxed")


def _grouped(matrix: Matrix) -> tuple[Matrix, Grouping]:
    matrix, way = group_samples(matrix, np.ones(len(matrix.samples), dtype=bool))
    samples, is_named = matrix.samples, way.startswith("heat")
    if not way.endswith("equal inputs"):
        return matrix, "heat" if is_named else "chemistry"
    if matrix.inputs.width >= _LEAST_SETTINGS:
        return matrix, "heat" if is_named else "setting"
    alone = samples.select(pl.when(pl.col("heat").is_null()).then("sample_id")).to_series()
    groups = (
        pl.Series(name, equal_rows([alone, samples[name]]))
        for name in ("heat_group", "replicate_group")
    )
    return matrix.with_samples(*groups), "heat" if is_named else "test"


def _spellings(grades: pl.Series, specified: set[str | None]) -> dict[str, str | None]:
    """One grade is one, whatever its case and spaces: as the limits spell it, else as most do."""
    known, spellings = dict[str, list[str]](), dict[str, str | None]()
    for name in filter(None, specified):
        known.setdefault(bare_grade(name), []).append(name)
    counts = grades.drop_nulls().value_counts().sort("count", "grade", descending=[True, False])
    for grade in counts["grade"]:
        spellings[grade] = grade_spelled(grade, known.setdefault(bare_grade(grade), [grade]))
    return spellings


def _without_retests(history: PlantHistory) -> PlantHistory:
    if not history.samples["retest"].max():
        return history
    failed = np.zeros(len(history), dtype=bool)
    for measure in history.properties:
        failed |= verdicts_of(history, measure).failed
    first_failure = pl.col("retest").filter("failed").min().over("heat_group", "sample")
    marked = history.samples.with_columns(failed=failed)
    brought = marked.select((pl.col("retest") > first_failure).fill_null(False)).to_series()
    retests = history.samples.filter(brought)
    return replace(history.where(~brought.to_numpy()), retests=retests)
