"""What became of a frozen dataset's samples, values and parameters."""

from dataclasses import dataclass

import polars as pl
from sqlalchemy import Connection, select

from platctl.datasets.request import Request
from platctl.datasets.screening.rules import RULES
from platctl.plant.catalogue import PARAMETERS
from platctl.store.frames import read_frame
from platctl.store.models.datasets import recorded_parameters
from platctl.store.tables.datasets import dataset, dataset_parameter, dataset_sample, screened_value


@dataclass(frozen=True)
class Summary:
    id: int
    request: Request
    digest: str
    simulated: bool
    grouping: str
    groups: int
    billet_means: int  # usable samples that are known only by their heat
    funnel: pl.DataFrame  # stage, meaning, samples (negative where they leave), heats
    blanked: pl.DataFrame  # the keys and source_row; step, parameter, value, rule, meaning
    parameters: pl.DataFrame  # parameter, step, unit, coverage, kept, reason, detail


def summarise(connection: Connection, dataset_id: int) -> Summary:
    about = select(*dataset.c["request", "digest", "simulated", "grouping", "layout"])
    record = connection.execute(about.where(dataset.c.id == dataset_id)).one()
    samples = read_frame(
        connection, select(dataset_sample).where(dataset_sample.c.dataset_id == dataset_id)
    )
    values = select(*screened_value.c["sample_id", "step", "parameter", "value", "rule"]).where(
        screened_value.c.dataset_id == dataset_id
    )
    blanked = (
        samples.select("sample_id", "heat", "billet", "sample", "source_row")
        .join(read_frame(connection, values), on="sample_id")
        .with_columns(meaning=pl.col("rule").replace(RULES))
        .sort("rule", "parameter", "sample_id")
    )
    choices = select(
        *dataset_parameter.c["parameter", "step", "unit", "coverage", "kept", "reason", "detail"]
    ).where(dataset_parameter.c.dataset_id == dataset_id)
    usable = samples.drop_nulls("split")
    return Summary(
        dataset_id,
        Request.from_record(record.request),
        record.digest,
        record.simulated,
        record.grouping,
        usable["heat_group"].n_unique(),
        int(usable["billet_mean"].sum()),
        _funnel(samples, record.layout["passed_over"]),
        blanked,
        _of_this_plant(
            read_frame(connection, choices.order_by(dataset_parameter.c.position)),
            recorded_parameters(connection, dataset_id),
        ),
    )


def _of_this_plant(parameters: pl.DataFrame, recorded: set[str]) -> pl.DataFrame:
    """Every store knows the catalogue of the paper's bar mill. Where a plant records most of it,
    the rest are gaps worth listing. In any other plant they are parameters that it never had."""
    lacking = [quantity.name for quantity in PARAMETERS if quantity.name not in recorded]
    if len(lacking) < len(PARAMETERS) / 2:
        return parameters
    return parameters.filter(~pl.col("parameter").is_in(lacking))


def _funnel(samples: pl.DataFrame, passed_over: dict[str, int]) -> pl.DataFrame:
    lost = passed_over | dict(samples["rule"].drop_nulls().value_counts().iter_rows())
    usable = samples.drop_nulls("split")
    remaining = (
        ("usable", "", usable),
        ("training", "to learn from", usable.filter(split="training")),
        ("verification", "held out, whole heats at a time", usable.filter(split="verification")),
    )
    stages = [
        ("lab_samples", "in the store", len(samples) + sum(passed_over.values()), None),
        *((rule, meaning, -lost[rule], None) for rule, meaning in RULES.items() if rule in lost),
        *((name, why, len(part), part["heat_group"].n_unique()) for name, why, part in remaining),
    ]
    schema = {"stage": str, "meaning": str, "samples": int, "heats": int}
    return pl.DataFrame(stages, schema=schema, orient="row")
