"""Named rules that blank corrupt values, and exclude the samples that nothing can be made of."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from platctl.datasets.matrix import Matrix, numbers
from platctl.datasets.screening.fences import Fence, learn_fence
from platctl.datasets.screening.zeros import dropouts
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.plant.quantities import Quantity, Step
from platctl.progress import Progress, silent

RULES = {
    "other_grade": "of another grade",
    "other_period": "outside the period",
    "other_dimension": "of another dimension",
    "other_condition": "tested in another condition",
    "void": "voided by the lab",
    "ambiguous_dimension": "known only by a heat that was cast in several dimensions",
    "unknown_dimension": "of no known dimension",
    "no_process_data": "with no process data",
    "no_result": "with no sound result for these properties",
    "outside_limits": "outside the physical limits",
    "sensor_code": "a sensor's code for not measured",
    "zero_reading": "a stray zero among readings far from zero",
    "slipped_decimal": "a power of ten away from all other readings",
    "overshoot": "alone, and far beyond all other readings",
    "loose_bound": "a bound far above every measured value",
    "stray_bound": "a result given as a bound, whose number would be corrupt in any result",
    "excluded": "left out by a recorded decision",
    "excluded_bound": "a result given as a bound, left out by a recorded decision",
    "yield_above_tensile": "Rp above Rm; either may be the wrong one",
}

_FINDINGS = pl.Schema({"row": int, "step": str, "parameter": str, "value": float, "rule": str})


@dataclass(frozen=True)
class Screen:
    """The thresholds that some training heats gave."""

    inputs: dict[str, Fence]
    results: dict[str, Fence]


def sample_rules(matrix: Matrix, dimension: float | None, properties: list[str]) -> pl.Series:
    """For each sample, the rule that excludes it whatever the other samples hold."""
    samples = matrix.samples
    breaks: dict[str, pl.Expr | pl.Series] = {
        "void": pl.col("void"),
        "ambiguous_dimension": pl.col("ambiguous_dimension"),
        "unknown_dimension": pl.col("dimension").ne_missing(dimension),
        "no_process_data": pl.Series(~has_any(matrix.inputs, matrix.inputs.columns, len(samples))),
        "no_result": pl.Series(~has_any(matrix.at_face_value(), properties, len(samples))),
    }
    first = pl.coalesce(pl.when(broken).then(pl.lit(rule)) for rule, broken in breaks.items())
    return samples.select(rule=first).to_series()


def has_any(frame: pl.DataFrame, names: list[str], rows: int) -> Mask:
    found = np.zeros(rows, dtype=bool)
    for name in set(names) & set(frame.columns):
        found |= frame[name].is_not_null().to_numpy()
    return found


def grade_codes(matrix: Matrix) -> Integers:
    """A code for each sample's grade, and -1 where that is unknown."""
    return matrix.samples["grade"].rank("dense").cast(int).fill_null(-1).to_numpy()


def learn_screen(matrix: Matrix, rows: Integers, progress: Progress = silent) -> Screen:
    heats = matrix.samples["heat_group"].to_numpy().astype(np.int64)
    grades = grade_codes(matrix)
    learning = np.zeros(len(heats), dtype=bool)
    learning[rows] = True
    failing = dropouts(matrix, rows, grades)

    def fences(
        quantities: tuple[Quantity, ...], frame: pl.DataFrame, marks: dict[str, pl.DataFrame]
    ) -> dict[str, Fence]:
        learned, columns = {}, frame.to_dict()
        for done, quantity in enumerate(quantities):
            progress("Screening", done, len(quantities))
            if quantity.name in columns and not quantity.is_text:
                at, values, bound = _readings(columns[quantity.name], marks.get(quantity.name))
                use = learning[at] & ~bound
                readings = quantity, values[use], heats[at[use]], grades[at[use]]
                drops_out = quantity.step != Step.LAB and quantity.name in failing
                learned[quantity.name] = learn_fence(*readings, drops_out)
        return learned

    return Screen(
        fences(matrix.parameters, matrix.inputs, _marks_by_parameter(matrix)),
        fences(matrix.properties, matrix.at_face_value(), {}),
    )


def apply_screen(
    screen: Screen, matrix: Matrix, progress: Progress = silent
) -> tuple[Matrix, pl.DataFrame]:
    """The matrix with its corrupt values blanked, and a row for each of them."""
    inputs, of_inputs = _blank(screen.inputs, matrix.inputs, _marks_by_parameter(matrix), progress)
    results, findings = _blank(screen.results, matrix.results, {}, progress)

    def blank_results(name: str, rows: Integers, rule: str) -> pl.DataFrame:
        if not len(rows):
            return results
        findings.append(_findings(Step.LAB, name, rows, numbers(results[name])[rows], rule))
        return results.with_columns(results[name].clone().scatter(rows, None))

    for name in results.columns:
        excluded = matrix.samples["excluded"].list.contains(name) & results[name].is_not_null()
        results = blank_results(name, np.flatnonzero(excluded.fill_null(False)), "excluded")
    if "Rm" in results.schema:
        # No specimen has no strength: that row's other zeros stand for a test that was not made.
        untested = numbers(matrix.results["Rm"]) == 0
        for name in (n for n, fence in screen.results.items() if fence.true_from == 0):
            rows = np.flatnonzero(untested & (numbers(results[name]) == 0))
            results = blank_results(name, rows, "zero_reading")
    if "Rp" in results.schema and "Rm" in results.schema:
        rows = np.flatnonzero(numbers(results["Rp"]) > numbers(results["Rm"]))
        for name in ("Rp", "Rm"):
            results = blank_results(name, rows, "yield_above_tensile")
    bounds, of_bounds = _screen_bounds(screen.results, matrix)
    found = pl.concat([pl.DataFrame(schema=_FINDINGS), *of_inputs, *findings, *of_bounds])
    found = found.unique(["row", "step", "parameter"], keep="first", maintain_order=True)
    return replace(matrix, inputs=inputs, results=results, bounds=bounds), found


def _screen_bounds(
    fences: dict[str, Fence], matrix: Matrix
) -> tuple[pl.DataFrame, list[pl.DataFrame]]:
    kept, findings = [matrix.bounds.clear()], []
    for (name,), bounds in matrix.bounds.partition_by("property", as_dict=True).items():
        rows, values = bounds["row"].to_numpy(), numbers(bounds["value"])
        excluded = matrix.samples["excluded"].gather(rows).list.contains(name).fill_null(False)
        stray = np.any(list(fences[name].faults(values).values()), axis=0)
        for rule, found in ("stray_bound", stray), ("excluded_bound", excluded.to_numpy()):
            findings.append(_findings(Step.LAB, name, rows[found], values[found], rule))
        kept.append(bounds.filter(~excluded & pl.Series(~stray)))
    return pl.concat(kept).sort("row", "property"), findings


def _blank(
    fences: dict[str, Fence],
    frame: pl.DataFrame,
    marks: dict[str, pl.DataFrame],
    progress: Progress,
) -> tuple[pl.DataFrame, list[pl.DataFrame]]:
    columns, findings = frame.to_dict(), []
    for done, name in enumerate(filter(fences.__contains__, frame.columns)):
        progress("Blanking corrupt values", done, len(fences))
        fence = fences[name]
        at, values, bound = _readings(columns[name], marks.get(name))
        faults = {rule: found & ~bound for rule, found in fence.faults(values).items()}
        faults["loose_bound"] = bound & (values > fence.high) & (fence.high > 0)
        for rule, found in faults.items():
            if found.any():
                findings.append(
                    _findings(fence.quantity.step, name, at[found], values[found], rule)
                )
                columns[name] = columns[name].clone().scatter(np.unique(at[found]), None)
    return pl.DataFrame(columns), findings


def _readings(column: pl.Series, marks: pl.DataFrame | None) -> tuple[Integers, Floats, Mask]:
    """The row of each reading behind a column, its value, and whether it is an upper bound.

    A mean would hide one corrupt billet, so it stands here as its lowest and its highest part.
    """
    rows, values = np.arange(len(column)), numbers(column)
    bound = np.zeros(len(column), dtype=bool)
    if marks is None:
        return rows, values, bound
    marked, values = marks["row"].to_numpy().astype(np.int64), values.copy()
    values[marked] = numbers(marks["lowest"])
    bound[marked] = marks["bound"].to_numpy()
    return (
        np.concatenate([rows, marked]),
        np.concatenate([values, numbers(marks["highest"])]),
        np.concatenate([bound, bound[marked]]),
    )


def _marks_by_parameter(matrix: Matrix) -> dict[str, pl.DataFrame]:
    parts = matrix.marks.partition_by("parameter", as_dict=True)
    return {name: marks for (name,), marks in parts.items()}


def _findings(step: Step, name: str, rows: Integers, values: Floats, rule: str) -> pl.DataFrame:
    return pl.DataFrame(
        [rows, [step.value] * len(rows), [name] * len(rows), values, [rule] * len(rows)],
        schema=_FINDINGS,
        orient="col",
    )
