"""The report on a model, and single figures. Neither changes the store."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from sqlalchemy import Connection, select

from platctl.analysis.evaluation.accuracy import near_copies
from platctl.analysis.influence import curves
from platctl.analysis.influence.methods import SETTINGS
from platctl.api.datasets import show_dataset
from platctl.api.models import model_accuracy
from platctl.api.sweeps import Sweep
from platctl.api.tuning import model_trials
from platctl.decisions.influence.rankings import stored_ranking
from platctl.files import write_whole
from platctl.numerics.threads import one_blas_thread
from platctl.progress import Progress, silent
from platctl.registry.stored_model import StoredModel, TrainingData
from platctl.report.charts.drawing import Chart, figure_file
from platctl.report.charts.influence import ranked_bars
from platctl.report.charts.sweeps import sweep_chart
from platctl.report.content import Memo, Search, WhatIf
from platctl.report.files import checked_path
from platctl.report.labels import sample_name, short
from platctl.report.page import render_page
from platctl.report.trust import Trust, judge
from platctl.store.connection import Store
from platctl.store.frames import read_frame
from platctl.store.loads.history import loads_overview
from platctl.store.plant.current_values import read_properties
from platctl.store.tables import models as stored
from platctl.store.tables.datasets import dataset, dataset_load
from platctl.store.tables.plant import load

_LEADERS, _POINTS = 3, 5
_KEYS = "sample_id", "heat", "sample", "source_row", "grade", "time"


def write_report(
    store: Store, model: StoredModel, path: str | Path, progress: Progress = silent
) -> Path:
    """Write the model's report as one HTML file."""
    path = checked_path(path, (".html", ".htm"), store.path)
    progress("Reading the model's records", 0, None)
    write_whole({path: render_page(_memo(store, model), progress).encode()})
    return path


def figure_path(store: Store, path: str | Path) -> Path:
    """Refuse a path that no figure can be written to. Call it before the work."""
    return checked_path(path, (".png", ".svg", ".pdf"), store.path)


def draw_influence(
    store: Store, model: StoredModel, ranked: pl.DataFrame, path: str | Path
) -> list[str]:
    """Write a ranking's bars, for all properties that it holds. Returns warnings."""
    return _write_figure(model, ranked_bars(ranked), figure_path(store, path))


def draw_sweep(store: Store, model: StoredModel, found: Sweep, path: str | Path) -> list[str]:
    """Write a sweep's curves, map or line. Returns warnings."""
    path = figure_path(store, path)
    if found.moved:
        with store.reading() as connection:
            data = model.training_data(connection)
        ids = data.samples["sample_id"].gather(data.training.rows).to_list()
        rows = [ids.index(key) for key in found.bases["sample_id"].unique(maintain_order=True)]
        columns = [data.training.inputs.index(variable) for variable in found.moved]
        what_if = _what_if(
            data, model.property_position(found.output.name), columns, rows, found.curves
        )
    else:
        names, nothing = [f"heat {found.settings[end]}" for end in ("from", "to")], np.empty((0, 0))
        what_if = WhatIf(found.output, (), found.curves, names, nothing, nothing)
    chart, notes = sweep_chart(what_if), list(found.notes)
    judged = judge(found.output, model_accuracy(store, model), [], graded=False)
    if judged.trust == Trust.NONE:
        notes += [f"Do not act on this figure of {short(found.output.name)}.", *judged.reasons]
    return _write_figure(model, replace(chart, caption=" ".join([chart.caption, *notes])), path)


def _write_figure(model: StoredModel, chart: Chart, path: Path) -> list[str]:
    record = model.record
    drawn = figure_file(chart, path.suffix[1:].lower(), f"Model {record}.", record.simulated)
    write_whole({path: drawn.content})
    warning = (
        f"No installed font has all the letters in {path}, so some show as boxes. Write an .svg"
        " file, or install a Noto font for that script."
    )
    return [warning] if drawn.lacks_letters else []


def _memo(store: Store, model: StoredModel) -> Memo:
    record, results, points = model.record, stored.held_out_prediction, stored.convergence
    with store.reading() as connection:
        data = model.training_data(connection)
        held_out = read_frame(connection, select(results).filter_by(model_id=record.id))
        convergence = read_frame(connection, select(points).filter_by(model_id=record.id))
        descriptions = {p.name: p.description for p in read_properties(connection).values()}
        loads, later_loads = _loads(connection, record.dataset_id)
        rankings = {method: stored_ranking(connection, model, method) for method in SETTINGS}
    return Memo(
        record=record,
        model=model.predictor.model,
        descriptions=descriptions,
        dataset=show_dataset(store, record.dataset_id),
        metrics=model_accuracy(store, model),
        held_out=held_out.join(data.samples[_KEYS], "sample_id").sort("sample_id", "property"),
        near_copies=near_copies(data.training),
        convergence=convergence.drop("model_id").sort("epoch"),
        search=_search(store, model),
        rankings={method: ranked for method, ranked in rankings.items() if len(ranked)},
        centre=_names(data, [curves.central_row(data.training)])[0],
        what_ifs=_leading_curves(model, data, rankings["swing"]),
        loads=loads,
        later_loads=later_loads,
    )


def _loads(connection: Connection, dataset_id: int) -> tuple[pl.DataFrame, int]:
    """The loads that gave the dataset its values, and how many came after it."""
    query = (
        select(*load.c["id", "digest", "cursor"], dataset_load.c.value_count.label("used"))
        .join_from(load, dataset_load)
        .where(dataset_load.c.dataset_id == dataset_id)
    )
    used = read_frame(connection, query).group_by("id", "digest", "cursor").sum()
    overview = loads_overview(connection)["id", "created_at", "source", "simulated", "undone_by"]
    last = connection.scalar(select(dataset.c.last_load_id).filter_by(id=dataset_id))
    return overview.join(used, "id").sort("id"), len(overview.filter(pl.col("id") > last))


def _search(store: Store, model: StoredModel) -> Search | None:
    found = model_trials(store, model)
    if found is None:
        return None
    chosen = next(trial for trial in found.trials if trial.model_id == model.record.id)
    return Search(found.trials, found.curves, chosen.number)


def _leading_curves(
    model: StoredModel, data: TrainingData, swings: pl.DataFrame
) -> dict[str, list[WhatIf]]:
    """For each property, what `sweep` gives for the inputs with the largest swings."""
    table = data.training
    inputs, rows = [v.name for v in table.inputs], curves.random_rows(table, _POINTS, 0).tolist()
    found: dict[str, list[WhatIf]] = {output.name: [] for output in table.properties}
    leaders = swings.filter(pl.col("value") > 0, pl.col("rank") <= _LEADERS)
    for name, parameter in leaders["property", "parameter"].iter_rows():
        output, column = list(found).index(name), inputs.index(parameter)
        with one_blas_thread():
            drawn = curves.sweep(model.predictor, table.x[rows], column, output)
        found[name].append(_what_if(data, output, [column], rows, drawn))
    return found


def _what_if(
    data: TrainingData, output: int, columns: list[int], rows: list[int], drawn: pl.DataFrame
) -> WhatIf:
    table = data.training
    moved, seen = tuple(table.inputs[column] for column in columns), table.x[:, columns]
    return WhatIf(table.properties[output], moved, drawn, _names(data, rows), seen[rows], seen)


def _names(data: TrainingData, rows: list[int]) -> list[str]:
    return [sample_name(sample) for sample in data.samples[data.training.rows[rows]].to_dicts()]
