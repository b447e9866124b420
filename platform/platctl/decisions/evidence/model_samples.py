"""The samples behind a model, each with its result and the prediction made without its heat."""

from dataclasses import dataclass

import polars as pl

from platctl.analysis.evaluation.misses import (
    MISS,
    errors_by_grade,
    in_drawing_order,
    period_means,
)
from platctl.datasets.screening.rules import RULES
from platctl.plant.quantities import Step
from platctl.registry.stored_model import StoredModel
from platctl.store.connection import Connection
from platctl.store.models.datasets import (
    blanked_values,
    dataset_facts,
    left_out_samples,
    loads_behind,
)
from platctl.store.models.trained import read_held_out

KEYS = "sample_id", "heat", "billet", "sample", "source_row", "grade", "time"


@dataclass(frozen=True)
class ModelSamples:
    """A model's samples, with their results for one property.

    Attributes:
        samples: Every lab sample that met the model's filter, with its `split` or why it was
            `left_out`. `note` says why one that stayed has no `measured` result. `predicted`,
            `low`, `high` and `miss` (measured minus predicted) come from a fit that never saw the
            sample's heat, and `held_out_in` names the split of `model_accuracy` that counts them.
        passed_over: How many of the store's other samples did not meet the filter, by cause.
        loads: Those that gave the model a value, each with how many it `used`.
        later_loads: How many loads came after the model's data were frozen.
    """

    property: str
    unit: str | None
    samples: pl.DataFrame
    passed_over: dict[str, int]
    loads: pl.DataFrame
    later_loads: int
    notes: list[str]

    def held_out(self) -> pl.DataFrame:
        """The samples with such a prediction: the largest misses, and then the rest at random."""
        return in_drawing_order(self.samples.drop_nulls("held_out_in"))

    def by_grade(self) -> pl.DataFrame:
        """Each grade's `mae`, `bias` and `coverage`, on all held-out results."""
        return errors_by_grade(self.samples.drop_nulls("held_out_in"))

    def by_period(self) -> pl.DataFrame:
        """The mean `time` and `miss` of periods with equally many held-out results."""
        return period_means(self.samples.drop_nulls("held_out_in"))


def read_model_samples(
    connection: Connection, model: StoredModel, typed: str | None
) -> ModelSamples:
    at = 0 if typed is None else model.property_position(typed, "property")
    output, key = model.predictor.model.properties[at], model.record.dataset_id
    matrix = model.screened(connection)
    held_out = read_held_out(connection, model.record.id, output.name).select(
        "sample_id", "predicted", "low", "high", held_out_in="split", tested="measured"
    )
    blanked = blanked_values(connection, key).filter(step=Step.LAB.value, parameter=output.name)
    bounds = matrix.bounds.filter(property=output.name)
    bounded = matrix.samples["sample_id"].gather(bounds["row"])
    causes = {
        owner: f"given as a bound, {qualifier}{value:.12g}"
        for owner, (qualifier, value) in zip(
            bounded, bounds["qualifier", "value"].rows(), strict=True
        )
    } | {
        owner: f"{value:.12g} was blanked: {RULES[rule]}"
        for owner, value, rule in blanked["sample_id", "value", "rule"].rows()
    }
    cause = pl.col("sample_id").replace_strict(causes, default=None, return_dtype=pl.String)
    lacking = pl.when(pl.col("measured").is_null() & pl.col("left_out").is_null())
    samples = (
        with_fates(connection, key, matrix.samples)
        .with_columns(measured=matrix.results.get_column(output.name))
        .join(held_out, "sample_id", "left", maintain_order="left")
        # The verified fit was screened without the newest heats, and so may have kept a result.
        .with_columns(measured=pl.coalesce("tested", "measured"))
        .with_columns(miss=MISS, note=cause.fill_null(lacking.then(pl.lit("not tested for it"))))
        .select(
            *(*KEYS, "heat_group", "split", "left_out", "measured", "note", "held_out_in"),
            *("predicted", "low", "high", "miss"),
        )
    )
    passed_over = dataset_facts(connection, key, "layout")["layout"]["passed_over"]
    loads, later_loads = loads_behind(connection, key)
    return ModelSamples(
        output.name,
        output.unit,
        samples,
        {RULES[rule]: count for rule, count in passed_over.items() if count},
        loads,
        later_loads,
        model.withdrawals(connection),
    )


def with_fates(connection: Connection, dataset_id: int, samples: pl.DataFrame) -> pl.DataFrame:
    """A frozen matrix's samples, with the `split` of each or why it was `left_out`."""
    causes = left_out_samples(connection, dataset_id).select(
        "sample_id", left_out=pl.col("rule").replace(RULES)
    )
    joined = samples.join(causes, "sample_id", "left", maintain_order="left")
    return joined.with_columns(split=pl.when(pl.col("left_out").is_null()).then("split"))
