"""What a model's dataset holds of a few samples, beside what the store holds of them today."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from platctl.analysis.evaluation.misses import MISS
from platctl.datasets.assembly.todays_samples import same_values
from platctl.datasets.assembly.widening import wide_inputs
from platctl.datasets.freezing.frozen_dataset import thaw
from platctl.datasets.matrix import Matrix
from platctl.datasets.screening.rules import RULES
from platctl.decisions.evidence.model_samples import KEYS, with_fates
from platctl.decisions.evidence.trail import records_named, samples_and_owners
from platctl.plant.quantities import Step
from platctl.progress import silent
from platctl.registry.stored_model import StoredModel
from platctl.store.connection import Connection
from platctl.store.models.datasets import blanked_values
from platctl.store.models.trained import read_held_out
from platctl.store.plant.current_values import read_parameters
from platctl.store.plant.exclusions import results_of

_DETAILS = {"heat": None, "grade": None, "dimension": "mm", "condition": None}
_VALUES = pl.Schema(
    {"sample_id": int, "step": str, "name": str, "unit": str, "used": bool}
    | {"frozen": float, "frozen_text": str, "today": float, "today_text": str}
    | {"differs": bool, "blanked": str}
)
Cells = dict[tuple[int, str | None, str], Any]  # by sample, step and name


@dataclass(frozen=True)
class FrozenValues:
    """Some samples as a model had them. All three tables are empty if it had none of them.

    Attributes:
        samples: Each one's keys, with its `split` or why it was `left_out`.
        held_out: Their results, each with a prediction that was made without its heat.
        values: The inputs and properties, which are marked as `used`, and any other value that
            `differs` today or was `blanked`. A number is in `frozen` and `today`; a text, or a
            result that is a bound, is in `frozen_text` and `today_text`. `blanked` gives the cause.
    """

    samples: pl.DataFrame
    held_out: pl.DataFrame
    values: pl.DataFrame


def read_frozen(
    connection: Connection, model: StoredModel, sample_id: int | None, heat: str | None
) -> FrozenValues:
    records, key = records_named(connection, sample_id, heat), model.record.dataset_id
    matrix, known = thaw(connection, key).matrix, model.predictor.model
    ids = [sample_id] if heat is None else records.samples["id"].to_list()
    wanted = pl.col("sample_id").is_in(ids) | pl.col("heat").is_in([heat and heat.strip()])
    samples = matrix.samples.with_row_index("row").filter(wanted)
    ids = samples["sample_id"].to_list()
    frozen = _frozen_cells(matrix, samples)

    now, owners = samples_and_owners(records)
    parameters = read_parameters(connection)
    steps = {each.name: each.step.value for each in (*matrix.parameters, *parameters.values())}
    today = _details(now)
    if len(now):
        inputs = wide_inputs(connection, parameters, owners, len(now), silent)[0]
        today |= _cells(now["sample_id"], inputs, steps)
    results = results_of(connection, ids, None, None)
    for owner, name, value, qualifier in results[
        "sample_id", "property", "value", "qualifier"
    ].rows():
        today[owner, Step.LAB.value, name] = _bounded(qualifier, value)

    blanked = blanked_values(connection, key).filter(pl.col("sample_id").is_in(ids))
    causes = {(owner, step, name): RULES[rule] for owner, step, name, _, rule in blanked.rows()}
    used = {(False, v.name) for v in known.inputs} | {(True, v.name) for v in known.properties}
    listed: list[tuple[str | None, str, str | None]] = [
        (None, name, unit) for name, unit in _DETAILS.items()
    ]
    listed += [(q.step.value, q.name, q.unit) for q in (*matrix.parameters, *matrix.properties)]
    rows = []
    for owner in ids:
        for step, name, unit in listed:
            cell = owner, step, name
            old, new, cause = frozen.get(cell), today.get(cell), causes.get(cell)
            is_used = step is not None and (step == Step.LAB, name) in used
            # A parameter that has only been added since is of no concern to this model.
            differs = (is_used or old is not None) and not _is_same(old, new)
            if is_used or differs or cause:
                rows.append((*cell, unit, is_used, *_typed(old), *_typed(new), differs, cause))
    held_out = read_held_out(connection, model.record.id, sample_ids=ids).drop("model_id")
    return FrozenValues(
        with_fates(connection, key, samples).select(*KEYS, "split", "left_out"),
        held_out.with_columns(miss=MISS).sort("sample_id", "property"),
        pl.DataFrame(rows, _VALUES, orient="row"),
    )


def _frozen_cells(matrix: Matrix, samples: pl.DataFrame) -> Cells:
    ids, rows = samples["sample_id"], samples["row"].to_list()
    cells = _details(samples)
    for frame, quantities in (
        (matrix.inputs, matrix.parameters),
        (matrix.results, matrix.properties),
    ):
        cells |= _cells(ids, frame[rows], {each.name: each.step.value for each in quantities})
    for row, name, qualifier, value in matrix.bounds.filter(pl.col("row").is_in(rows)).rows():
        cells[ids[rows.index(row)], Step.LAB.value, name] = _bounded(qualifier, value)
    return cells


def _details(samples: pl.DataFrame) -> Cells:
    return _cells(samples["sample_id"], samples.select(*_DETAILS), {})


def _cells(ids: pl.Series, values: pl.DataFrame, steps: dict[str, str]) -> Cells:
    return {
        (owner, steps.get(column.name), column.name): value
        for column in values
        for owner, value in zip(ids, column, strict=True)
    }


def _bounded(qualifier: str | None, value: float) -> float | str:
    return f"{qualifier}{value:.12g}" if qualifier else value


def _typed(value: Any) -> tuple[float | None, str | None]:
    return (None, value) if isinstance(value, str) else (value, None)


def _is_same(old: Any, new: Any) -> bool:
    return old == new or bool(same_values(pl.Series([old]), pl.Series([new]))[0])
