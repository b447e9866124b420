"""Inputs that the data show to be results, whatever they are called."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from platctl.datasets.matrix import Matrix, numbers
from platctl.datasets.screening.rules import grade_codes
from platctl.datasets.selection.identifiers import MOST_LEVELS, Verdicts
from platctl.datasets.selection.lab_verdicts import MOST_VALUES, sorted_by
from platctl.datasets.selection.result_copies import Copy, Readings, find_copy
from platctl.datasets.selection.specimen_readings import Pair, follows_result
from platctl.errors import listing
from platctl.numerics.arrays import Floats, Integers
from platctl.numerics.correlation import correlations
from platctl.plant.names import is_chemistry
from platctl.plant.quantities import Quantity, Step
from platctl.plant.results import names_a_setting, names_an_aim
from platctl.progress import Progress, silent

RESULT_REASONS = ("test_result", "copies_result", "measured_on_specimen")
# Further from every result than this, a column is not examined as a measurement.
_CLOSE = 0.6
# More rows than this change no verdict, and only cost time.
_MOST_ROWS = 4000

Columns = dict[str, Floats]


def find_leaks(
    matrix: Matrix, rows: Integers, unfit: Verdicts, progress: Progress = silent
) -> Verdicts:
    """Judge the numbers of a screened matrix against every result, also those not to be learned
    and those stored as parameters. `unfit` are the parameters that their names rule out."""
    groups = matrix.samples["heat_group"].to_numpy().astype(np.int64)
    rows = rows[np.isin(groups[rows], np.unique(groups[rows])[:: -(-len(rows) // _MOST_ROWS)])]
    heats = groups[rows]
    amounts = {q.name: q for q in matrix.recorded() if not q.is_text}
    inputs = {name: numbers(matrix.inputs[name])[rows] for name in amounts}
    results = {column.name: numbers(column)[rows] for column in matrix.results}
    named = {n: v for n, v in inputs.items() if n in unfit and unfit[n][0] == "test_result"}
    inputs = {name: values for name, values in inputs.items() if name not in unfit}

    found: Verdicts = {}
    originals = list(_originals(results | named, results, heats))
    for done, (name, values) in enumerate(inputs.items()):
        progress("Looking for results among the inputs", done, len(inputs))
        if detail := _copied(amounts[name], values, originals, heats):
            found[name] = "copies_result", detail
    rest = {name: values for name, values in inputs.items() if name not in found}
    suspects = [n for n, v in rest.items() if _may_be_measured(amounts[n], v, results)]
    grades = grade_codes(matrix)[rows]
    found |= _measured(suspects, rest, results, heats, grades)
    causes = {name: values for name, values in rest.items() if name not in found}
    for quantity in matrix.recorded():
        progress("Looking for results among the inputs", len(inputs), len(inputs))
        column = matrix.inputs[quantity.name].gather(rows)
        is_flag = column.drop_nulls().n_unique() <= MOST_VALUES and not _is_known_input(quantity)
        if is_flag and quantity.name not in unfit | found:
            others = _stacked(causes, sorted(causes.keys() - {column.name}), len(rows))
            if limited := sorted_by(column, results, others, heats, grades):
                detail = f"tells whether {listing(limited)} met a limit"
                found[quantity.name] = "copies_result", detail
    return found


def _originals(
    measured: Columns, results: Columns, heats: Integers
) -> Iterator[tuple[str, Readings]]:
    """What a column could repeat: a result, its mean in a heat, or what labs work out of two."""
    for name, values in measured.items():
        yield name, Readings.of(values)
    for name, values in results.items():
        frame = pl.DataFrame({"value": values, "heat": heats}, nan_to_null=True)
        means = numbers(frame.select(pl.col("value").mean().over("heat")).to_series())
        if not np.array_equal(means, values, equal_nan=True):
            yield f"the heat's mean {name}", Readings(means, 0)
    if "Rm" in results and "Rp" in results:
        yield "Rp / Rm", Readings(results["Rp"] / results["Rm"], 0)
        yield "Rm / Rp", Readings(results["Rm"] / results["Rp"], 0)
        yield "Rm − Rp", Readings.of((results["Rm"] - results["Rp"]).round(9))
    if "Rm" in results and "A" in results:
        yield "Rm × A", Readings(results["Rm"] * results["A"], 0)


def _copied(
    quantity: Quantity, values: Floats, originals: list[tuple[str, Readings]], heats: Integers
) -> str | None:
    # An aim is a round number by choice. A result that comes close to it was not copied.
    column = Readings(values, 0) if names_an_aim(quantity.name) else Readings.of(values)
    any_unit = not is_chemistry(quantity.name, quantity.step)
    for name, original in originals:
        if copy := find_copy(column, original, heats, any_unit):
            return _describe(copy, name)
    return None


def _describe(copy: Copy, name: str) -> str:
    factor = f"{copy.factor:.4g} × " if copy.factor != 1 else ""
    offset = f" {'+' if copy.offset > 0 else '−'} {abs(copy.offset):.5g}" if copy.offset else ""
    where = f" in {copy.share:.0%} of the heats" if copy.share < 1 else ""
    return f"equals {factor}{name}{offset}{where}, but for rounding"


def _is_known_input(quantity: Quantity) -> bool:
    if quantity.step != Step.OTHER or is_chemistry(quantity.name, quantity.step):
        return True
    return names_a_setting(quantity.name, quantity.unit)


def _may_be_measured(quantity: Quantity, values: Floats, results: Columns) -> bool:
    """Whether it is close to a result, and not known as an element, a setting or a condition."""
    if _is_known_input(quantity) or _has_set_points(values):
        return False
    every = np.column_stack(list(results.values()))
    return bool(abs(correlations(values[:, None], every)).max() >= _CLOSE)


def _has_set_points(values: Floats) -> bool:
    """Whether nearly all values are a few levels, and not neighbours on a coarse scale like HRC."""
    levels, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    usual = np.sort(np.argsort(-counts, kind="stable")[:MOST_LEVELS])
    is_scale = len(usual) > MOST_LEVELS // 2 and np.median(np.diff(levels[usual])) in (0.5, 1)
    return bool(counts[usual].sum() >= 0.9 * counts.sum() and not is_scale)


def _measured(
    suspects: list[str], inputs: Columns, results: Columns, heats: Integers, grades: Integers
) -> Verdicts:
    """The closest suspects go first, so that one hardness does not explain another away."""
    causes = sorted(inputs.keys() - set(suspects))
    closeness = sorted(
        (-abs(correlations(inputs[name][:, None], values[:, None])[0, 0]), name, result)
        for name in suspects
        for result, values in results.items()
    )
    found: Verdicts = {}
    for r, name, result in closeness:
        if -r < _CLOSE or name in found:
            continue
        both = ~np.isnan(inputs[name] + results[result])
        values = np.column_stack([inputs[name], results[result]])
        pair = Pair(values[both], heats[both], grades[both])
        rivals = sorted(set(suspects) - {name, *found})
        others = (_stacked(inputs, names, len(heats))[both] for names in (causes, rivals))
        if shown := follows_result(pair, *others):
            effects = listing((causes[at] for at in shown), 3)
            detail = f"moves with {result} (r = {-r:.2f}): with its scatter, and with the effect of"
            found[name] = "measured_on_specimen", f"{detail} {effects}"
    return found


def _stacked(columns: Columns, names: list[str], rows: int) -> Floats:
    return np.array([columns[name] for name in names]).reshape(len(names), rows).T
