"""A dataset: a matrix whose heats are split, and the tables that are learned from it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from platctl.datasets.hidden_results.edges import find_edges
from platctl.datasets.matrix import Matrix, encode
from platctl.datasets.request import NO_CONDITION, Request
from platctl.datasets.screening.rules import (
    Screen,
    apply_screen,
    has_any,
    learn_screen,
    sample_rules,
)
from platctl.datasets.selection.choose_inputs import Choice, describe, select_parameters
from platctl.datasets.selection.identifiers import Verdicts, not_settings
from platctl.datasets.selection.leaks import find_leaks
from platctl.datasets.splitting.verification_heats import (
    LEAST_HEATS,
    check_heats,
    fold_numbers,
    group_samples,
    learning_rows,
    verification_mask,
)
from platctl.datasets.steels import band_values, steels_of
from platctl.datasets.table import Fold, Table, Variable, stacked
from platctl.errors import Code, PlatctlError, listing
from platctl.numerics.arrays import Integers
from platctl.numerics.side_by_side import GoOn, side_by_side
from platctl.numerics.threads import one_blas_thread
from platctl.plant.specs import Specs
from platctl.plant.spelling import resolve_name
from platctl.progress import Progress, silent


@dataclass(frozen=True)
class Dataset:
    """Everything that training needs, and nothing learned.

    The matrix is unscreened. Its samples have a `heat_group`, and a `split` or else the `rule`
    that excludes them.
    """

    request: Request  # with its dimension, condition and properties settled
    matrix: Matrix
    grouping: str
    passed_over: dict[str, int]  # lab samples in the store that each filter left out
    unfit: Verdicts  # the parameters that are IDs or results; every fold leaves the same ones out


@dataclass(frozen=True)
class Preparation:
    """What some training rows decided: thresholds, inputs, ranges and fill values."""

    screen: Screen
    screened: Matrix
    findings: pl.DataFrame  # row, step, parameter, value, rule
    choices: list[Choice]
    inputs: tuple[Variable, ...]
    properties: tuple[Variable, ...]


@dataclass(frozen=True)
class Tables:
    """A dataset, ready for a recipe."""

    preparation: Preparation
    training: Table
    verification: Table | None
    # All the heats, where the model in use learns from the verification heats too. `preparation`
    # is then this table's, and the other two have the inputs that the training heats chose.
    everything: Table | None = None

    @property
    def learned(self) -> Table:
        return self.everything or self.training


def split_matrix(
    matrix: Matrix, request: Request, passed_over: dict[str, int], progress: Progress = silent
) -> Dataset:
    progress("Grouping the samples", 0, None)
    request = _with_stored_names(request, matrix)
    wanted = list(request.properties or matrix.results.columns)
    rule = sample_rules(matrix, request.dimension, wanted)
    usable = rule.is_null().to_numpy()
    matrix, grouping = group_samples(matrix, usable)
    check_heats(matrix.samples, usable)
    progress("Grouping the samples", 1, None)
    unfit = not_settings(matrix)
    if leaks := _leaks(matrix, np.flatnonzero(usable), unfit, progress):
        matrix, grouping = group_samples(matrix, usable, leaks)
        check_heats(matrix.samples, usable)
    held_out, request = verification_mask(matrix.samples, usable, request)
    split = pl.when(rule.is_null()).then(pl.Series(np.where(held_out, "verification", "training")))
    matrix = matrix.with_samples(rule, split.alias("split"))
    dataset = Dataset(request, matrix, grouping, passed_over, unfit | leaks)
    return replace(dataset, request=replace(request, properties=_trainable(dataset, wanted)))


def prepare(dataset: Dataset, rows: Integers, progress: Progress = silent) -> Preparation:
    """Screen and select, looking at these rows alone."""
    names = list(dataset.request.properties)
    screen = learn_screen(dataset.matrix, rows, progress)
    screened, findings = apply_screen(screen, dataset.matrix, progress)
    rows = _with_results(screened, rows, names)
    # Many small products: threads only wait on each other, and could change a last digit.
    with one_blas_thread():
        choices = select_parameters(screened, rows, names, dataset.request, dataset.unfit, progress)
    kept = [choice.parameter for choice in choices if choice.kept]
    properties = [quantity for quantity in screened.properties if quantity.name in names]
    return Preparation(
        screen,
        screened,
        findings,
        choices,
        tuple(describe(q, screened.inputs[q.name].gather(rows)) for q in kept),
        tuple(describe(q, screened.results[q.name].gather(rows)) for q in properties),
    )


def tables(dataset: Dataset, progress: Progress = silent) -> Tables:
    preparation = prepare(dataset, dataset.matrix.rows("training"), progress)
    _check_inputs(preparation, dataset.request)
    return Tables(
        preparation, *split_tables(preparation.screened, preparation.inputs, preparation.properties)
    )


def with_edges(dataset: Dataset, first: Tables, specs: Specs) -> tuple[Dataset, Tables]:
    """Look for an export that holds only passes. That is a fact of the export, and not of some
    heats, so it is judged once, on all of them."""
    preparation, table = first.preparation, stacked(first.training, first.verification)
    values = band_values(specs, preparation.screened, table.rows)
    keys, request = dataset.matrix.samples[table.rows], dataset.request
    steels = steels_of(specs, keys, values, request.condition or NO_CONDITION, request.dimension)
    with one_blas_thread():
        edges = find_edges(table, specs, steels)
    screened = replace(preparation.screened, edges=edges)
    return replace(dataset, matrix=replace(dataset.matrix, edges=edges)), Tables(
        replace(preparation, screened=screened),
        replace(first.training, edges=edges),
        first.verification and replace(first.verification, edges=edges),
    )


def with_newest(dataset: Dataset, first: Tables, progress: Progress = silent) -> Tables:
    """The tables for a second fit, which learns from the newest heats too."""
    rows = dataset.matrix.rows("training", "verification")
    preparation = prepare(dataset, rows, progress)
    _check_inputs(preparation, dataset.request)
    screened, training = preparation.screened, first.training
    verification = split_tables(screened, training.inputs, training.properties)[1]
    rows = _with_results(screened, rows, list(dataset.request.properties))
    everything = screened_table(screened, rows, preparation.inputs, preparation.properties)
    return Tables(preparation, training, verification, everything)


def split_tables(
    screened: Matrix, inputs: Sequence[Variable], properties: Sequence[Variable]
) -> tuple[Table, Table | None]:
    """The training table, and the verification table if any heat is held out."""
    names = [variable.name for variable in properties]
    training, verification = (
        screened_table(screened, _with_results(screened, rows, names), inputs, properties)
        for rows in (screened.rows("training"), screened.rows("verification"))
    )
    return training, verification if len(verification.rows) else None


def folds(dataset: Dataset, training: Table, progress: Progress = silent) -> list[Fold]:
    """Cross-validation by blocks of heats, with screening and selection learned in each round."""
    numbers = fold_numbers(training, dataset.request.seed)

    def fold(number: int, go_on: GoOn) -> Fold:
        learn = learning_rows(training, numbers != number, dataset.request.seed)
        test = training.rows[numbers == number]
        preparation = prepare(dataset, learn, go_on)
        # Among a handful of heats nothing may vary. A constant input predicts the mean.
        first = training.inputs[0]
        inputs = preparation.inputs or (replace(first, name="", low=first.fill, high=first.fill),)
        matrix, properties = preparation.screened, preparation.properties
        parts = (screened_table(matrix, rows, inputs, properties) for rows in (learn, test))
        return Fold(*parts)

    rounds = range(int(numbers.max()) + 1)
    return side_by_side(fold, rounds, "Selecting parameters in each fold", progress)


def screened_table(
    matrix: Matrix, rows: Integers, inputs: Sequence[Variable], properties: Sequence[Variable]
) -> Table:
    x = encode(matrix.inputs, inputs, rows)
    np.copyto(x, [variable.fill for variable in inputs], where=np.isnan(x))
    y, above, below = (
        encode(results, properties, rows)
        for results in (matrix.results, matrix.beyond(">"), matrix.beyond("<"))
    )
    heats = matrix.samples["heat_group"].to_numpy()[rows].astype(np.int64)
    grades = matrix.samples["grade"].gather(rows).fill_null("").to_numpy().astype(str)
    times = matrix.times[rows]
    by_sample = x, y, heats, rows, grades, times, above, below
    return Table(tuple(inputs), tuple(properties), *by_sample, matrix.edges)


def _leaks(matrix: Matrix, rows: Integers, unfit: Verdicts, progress: Progress) -> Verdicts:
    screened, _ = apply_screen(learn_screen(matrix, rows, progress=progress), matrix, progress)
    with one_blas_thread():
        return find_leaks(screened, rows, unfit, progress)


def _with_results(matrix: Matrix, rows: Integers, names: list[str]) -> Integers:
    return rows[has_any(matrix.at_face_value(), names, len(matrix.samples))[rows]]


def _with_stored_names(request: Request, matrix: Matrix) -> Request:
    def stored(argument: str, known: list[str], kind: str = "parameter") -> tuple[str, ...]:
        typed = getattr(request, argument)
        return tuple(dict.fromkeys(resolve_name(name, known, kind, argument) for name in typed))

    parameters, named = [quantity.name for quantity in matrix.parameters], request.parameters
    return replace(
        request,
        properties=stored("properties", matrix.results.columns, "measured property"),
        exclude=stored("exclude", parameters),
        keep=stored("keep", parameters),
        parameters=stored("parameters", parameters) if isinstance(named, tuple) else named,
    )


def _trainable(dataset: Dataset, wanted: list[str]) -> tuple[str, ...]:
    """The properties that enough training heats have. One that was asked for by name must."""
    rows, matrix, least = dataset.matrix.rows("training"), dataset.matrix, LEAST_HEATS - 1
    heats = matrix.samples["heat_group"].gather(rows)
    scarce = [
        name
        for name in wanted
        if heats.filter(matrix.results[name].gather(rows).is_not_null()).n_unique() < least
    ]
    if scarce and (dataset.request.properties or scarce == wanted):
        raise PlatctlError(
            f"Too few samples have {listing(scarce)}: a property needs measured results from"
            f" {least} training heats.",
            "Load more results, or choose others with `properties=`.",
            code=Code.NOT_ENOUGH_DATA,
            argument="properties",
            candidates=[name for name in wanted if name not in scarce],
        )
    return tuple(name for name in matrix.results.columns if name in set(wanted) - set(scarce))


def _check_inputs(preparation: Preparation, request: Request) -> None:
    named = request.parameters if isinstance(request.parameters, tuple) else ()
    for choice in preparation.choices:
        name = choice.parameter.name
        if name in (*named, *request.keep) and not choice.kept:
            argument = "parameters" if name in named else "keep"
            raise PlatctlError(
                f"{name} cannot be an input: {choice.detail}.",
                f"Take it out of `{argument}=`.",
                code=Code.NOT_AN_INPUT,
                argument=argument,
            )
    if not preparation.inputs:
        reasons = [f"{c.parameter.name} ({c.reason})" for c in preparation.choices if c.coverage]
        raise PlatctlError(
            f"No parameter is left to learn from: {listing(reasons, 5) or 'none is recorded'}.",
            "Load process data, or name an input with `keep=`.",
            code=Code.NOT_ENOUGH_DATA,
            argument="keep",
            candidates=[c.parameter.name for c in preparation.choices if c.coverage],
        )
