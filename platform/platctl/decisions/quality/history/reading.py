"""Reading and screening a plant's whole history, once for each state of its store."""

from dataclasses import replace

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
_SCREENED, _HISTORIES = Memory[tuple[Matrix, pl.DataFrame, Grouping]](1), Memory[PlantHistory](1)


def read_history(connection: Connection, progress: Progress = silent) -> PlantHistory:
    state = read_state(connection)

    def read() -> PlantHistory:
        matrix, corrupt, grouping = _SCREENED.get(
            connection, (state.load, state.exclusion), lambda: _screened(connection, progress)
        )
        specs = read_specs(connection)
        samples = matrix.samples.with_columns(_spelled(matrix.samples["grade"], set(specs.grades)))
        settings = {"spec_version": specs.version, "last_load_id": state.load and state.load[0]}
        none = samples.clear()
        return _without_retests(
            PlantHistory(samples, matrix, corrupt, none, specs, grouping, state.simulated, settings)
        )

    return _HISTORIES.get(connection, (state.load, state.exclusion, state.specs), read)


def _screened(connection: Connection, progress: Progress) -> tuple[Matrix, pl.DataFrame, Grouping]:
    progress("Reading the samples", 0, None)
    records = read_records(connection)
    tests = lab_samples(connection, records).filter(~pl.col("void")).with_columns(tested=True)
    waiting = _untested(connection, records, tests).with_columns(tested=False)
    samples = pl.concat([tests, waiting], how="diagonal_relaxed")
    if samples.is_empty():
        raise PlatctlError(
            "The store holds no heats and no lab results.",
            "Load some with `platctl.ingest_file()`.",
            code=Code.NOT_ENOUGH_DATA,
        )
    matrix, grouping = _grouped(sample_matrix(connection, records, samples, progress)[0])
    matrix = matrix.with_samples(pl.int_range(pl.len()).alias("row"))
    screen = learn_screen(matrix, np.arange(len(samples)), progress)
    return *apply_screen(screen, matrix, progress), grouping


def _untested(connection: Connection, records: Records, tests: pl.DataFrame) -> pl.DataFrame:
    """What awaits the lab: its samples, or else the heat, which takes the mean of its billets."""
    sampled = records.samples.filter(~pl.col("void")).drop_nulls("heat_id")
    sampled = sampled.join(tests, "heat_id", "anti").select(sample_id="id")
    listed = pl.concat([untested_lone_samples(connection), sampled], how="diagonal")
    excluded = excluded_results(connection)
    samples = run_query("samples", **vars(records), results=listed, excluded=excluded)
    billets = run_query("billets", **vars(records))
    heats = billets.join(tests, "heat_id", "anti").join(samples, "heat_id", "anti")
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


def _spelled(grades: pl.Series, specified: set[str | None]) -> pl.Series:
    """One grade is one, whatever its case and spaces: as the limits spell it, else as most do."""
    known, spellings = dict[str, list[str]](), {}
    for name in filter(None, specified):
        known.setdefault(bare_grade(name), []).append(name)
    counts = grades.drop_nulls().value_counts().sort("count", "grade", descending=[True, False])
    for grade in counts["grade"]:
        spellings[grade] = grade_spelled(grade, known.setdefault(bare_grade(grade), [grade]))
    return grades.replace(spellings) if spellings else grades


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
