"""What became of a frozen dataset's samples, values and parameters."""

from dataclasses import dataclass

import polars as pl

from platctl.datasets.request import Request
from platctl.datasets.screening.rules import RULES
from platctl.datasets.selection.leaks import RESULT_REASONS
from platctl.notebook import as_html
from platctl.plant.catalogue import PARAMETERS
from platctl.store.connection import Connection
from platctl.store.models.datasets import (
    blanked_values,
    dataset_facts,
    parameter_table,
    recorded_parameters,
    sample_fates,
)


@dataclass(frozen=True)
class Summary:
    """What became of a dataset's samples, values and parameters.

    Attributes:
        grouping: What keeps samples on one side of a split: the heat, or what stands for it.
        groups: How many such groups the usable samples have.
        billet_means: Usable samples that are known only by their heat.
        excluded_samples: Samples that met the request, and that screening excluded.
        funnel: stage, meaning, samples (negative where they leave), heats.
        blanked: Each blanked value: its sample, step, parameter, value, rule and meaning.
        parameters: parameter, step, unit, coverage, kept, reason, detail.
    """

    id: int
    request: Request
    digest: str
    simulated: bool
    grouping: str
    groups: int
    billet_means: int
    excluded_samples: int
    funnel: pl.DataFrame
    blanked: pl.DataFrame
    parameters: pl.DataFrame

    @property
    def dropped_results(self) -> list[str]:
        """The parameters that were left out as test results. `keep=` would take them."""
        return self.parameters.filter(pl.col("reason").is_in(RESULT_REASONS))["parameter"].to_list()

    def _repr_html_(self) -> str:
        title = f"Dataset {self.id}{' (simulated data)' * self.simulated}"
        inputs = f"{self.parameters['kept'].sum()} of {len(self.parameters)} parameters stay"
        return as_html(self.funnel, [f"{title}, grouped by {self.grouping}"]) + as_html(
            self.parameters, [f"{len(self.blanked):,} values are blanked, and {inputs}"]
        )


def summarise(connection: Connection, dataset_id: int) -> Summary:
    about = "request", "digest", "simulated", "grouping", "layout"
    facts = dataset_facts(connection, dataset_id, *about)
    samples = sample_fates(connection, dataset_id)
    usable = samples.drop_nulls("split")
    return Summary(
        dataset_id,
        Request.from_record(facts["request"]),
        facts["digest"],
        facts["simulated"],
        facts["grouping"],
        groups=usable["heat_group"].n_unique(),
        billet_means=int(usable["billet_mean"].sum()),
        excluded_samples=len(samples) - len(usable),
        funnel=_funnel(samples, facts["layout"]["passed_over"]),
        blanked=samples.select("sample_id", "heat", "billet", "sample", "source_row")
        .join(blanked_values(connection, dataset_id), on="sample_id")
        .with_columns(meaning=pl.col("rule").replace(RULES))
        .sort("rule", "parameter", "sample_id"),
        parameters=_of_this_plant(
            parameter_table(connection, dataset_id), recorded_parameters(connection, dataset_id)
        ),
    )


def _of_this_plant(parameters: pl.DataFrame, recorded: set[str]) -> pl.DataFrame:
    """Every store knows the catalogue of the paper's bar mill. Where a plant records most of it,
    the rest are gaps worth listing. In any other plant they are parameters that it never had.
    A plant's own name without values is no gap: its column may have been loaded as another."""
    lacking = {quantity.name for quantity in PARAMETERS} - recorded
    gaps = lacking if len(lacking) < len(PARAMETERS) / 2 else set()
    return parameters.filter(pl.col("parameter").is_in(recorded | gaps) | (pl.col("coverage") > 0))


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
