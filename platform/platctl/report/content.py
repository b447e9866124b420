"""All that a report says about one model."""

from dataclasses import dataclass

import polars as pl

from platctl.analysis.evaluation.accuracy_basis import Basis, accuracy_basis
from platctl.analysis.evaluation.accuracy_verdicts import AccuracyVerdict, Judgement, judge_trust
from platctl.analysis.influence.curves import central_row
from platctl.analysis.influence.methods import SETTINGS
from platctl.analysis.plant_words import PlantWords
from platctl.datasets.freezing.summary import Summary, summarise
from platctl.decisions.adviser import Adviser
from platctl.decisions.hidden_results import hidden_verdicts
from platctl.decisions.influence.rankings import leaders, stored_ranking
from platctl.decisions.influence.sweep_axes import Axis
from platctl.decisions.influence.sweep_starts import Starts
from platctl.decisions.influence.sweeps import Sweep, Sweeper
from platctl.decisions.practice.trials.findings import model_verdicts
from platctl.plant.text import sample_name
from platctl.progress import Progress, silent
from platctl.registry.model import Model
from platctl.registry.records import ModelRecord
from platctl.registry.stored_model import StoredModel
from platctl.store.connection import Connection
from platctl.store.models.datasets import loads_behind
from platctl.store.models.searches import Trials, trials_of_model
from platctl.store.models.trained import read_convergence, read_held_out
from platctl.store.plant.current_values import read_properties

_KEYS = "sample_id", "heat", "sample", "source_row", "grade", "time"


@dataclass(frozen=True)
class Content:
    record: ModelRecord
    model: Model
    descriptions: dict[str, str]  # of the properties
    dataset: Summary
    metrics: pl.DataFrame
    held_out: pl.DataFrame  # each held-out result, with its sample's keys, grade and time
    judgements: list[Judgement]
    words: PlantWords
    basis: Basis
    hidden: list[AccuracyVerdict]  # on bounds, and on an export that holds only passes
    convergence: pl.DataFrame
    search: Trials | None
    rankings: dict[str, pl.DataFrame]  # by method, for those that are stored
    tried: pl.DataFrame  # the verdicts of plant trials on these influences
    centre: str  # the name of the sample that swings start from
    what_ifs: dict[str, list[Sweep]]  # by property
    loads: pl.DataFrame  # those that gave the dataset a value
    later_loads: int


def read_content(
    connection: Connection, model: StoredModel, progress: Progress = silent
) -> Content:
    progress("Reading the model's records", 0, None)
    record, data = model.record, model.training_data(connection)
    metrics = model.metrics(connection)
    held_out = read_held_out(connection, record.id).join(data.samples[_KEYS], "sample_id")
    rankings = {
        method: stored_ranking(connection, model, method)
        for method in SETTINGS
        if method != "failures"
    }
    centre = int(data.training.rows[central_row(data.training)])
    loads, later_loads = loads_behind(connection, record.dataset_id)
    return Content(
        record=record,
        model=model.predictor.model,
        descriptions={p.name: p.description for p in read_properties(connection).values()},
        dataset=summarise(connection, record.dataset_id),
        metrics=metrics,
        held_out=held_out.sort("sample_id", "property"),
        judgements=judge_trust(metrics, data.training, data.samples),
        words=PlantWords.of(data.samples[data.training.rows]),
        hidden=hidden_verdicts(connection, model),
        basis=accuracy_basis(model.predictor.model, record.request.split, data.samples),
        convergence=read_convergence(connection, record.id),
        search=trials_of_model(connection, record.id),
        rankings={method: ranked for method, ranked in rankings.items() if len(ranked)},
        tried=model_verdicts(connection, record.id),
        centre=sample_name(data.samples.row(centre, named=True)),
        what_ifs=_leading_curves(connection, record, rankings["swing"], progress),
        loads=loads,
        later_loads=later_loads,
    )


def _leading_curves(
    connection: Connection, record: ModelRecord, swings: pl.DataFrame, progress: Progress
) -> dict[str, list[Sweep]]:
    """For each property, the sweeps of the inputs with the largest swings."""
    starts = Starts.of(connection, Adviser.load(connection, record, ()))
    inputs, found = [variable.name for variable in starts.table.inputs], {}
    for at, output in enumerate(starts.table.properties):
        progress("Sweeping the leading inputs", at, len(starts.table.properties))
        names = leaders(swings).filter(property=output.name, top_three=True)["parameter"]
        sweeper, axes = Sweeper(starts, at), (Axis.of_input(starts, inputs.index(n)) for n in names)
        found[output.name] = [sweeper.along(axis, sweeper.samples()) for axis in axes]
    return found
