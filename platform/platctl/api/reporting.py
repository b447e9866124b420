"""The report on a model, and single figures. Neither changes the store."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from platctl.api.influence import Ranking
from platctl.api.use_case import use_case
from platctl.arguments import AS_IT_IS, FilePath
from platctl.decisions.influence.rankings import model_behind
from platctl.decisions.influence.sweeps import Sweep
from platctl.decisions.quality.capability.table import Capability
from platctl.decisions.quality.charting.control_chart import ControlChart
from platctl.files import write_whole
from platctl.progress import Progress, silent
from platctl.registry.default_model import ModelChoice, opened
from platctl.report.charts.influence import ranked_bars
from platctl.report.charts.quality.capability import worst_rows_chart
from platctl.report.charts.quality.control import control_panels
from platctl.report.charts.sweeps import sweep_chart
from platctl.report.content import read_content
from platctl.report.files import FIGURES, PAGES, checked_path, write_chart, write_figure
from platctl.report.page import render_page
from platctl.store.connection import Store


@use_case
def write_report(
    store: Store,
    model: ModelChoice = None,
    path: FilePath = "report.html",
    progress: Progress = silent,
) -> Path:
    """Write a model's data, accuracy, influences and what-if curves as one HTML file.

    The page opens offline. Returns its path.
    """
    path = checked_path(path, PAGES, store.path)
    with store.reading() as connection:
        content = read_content(connection, opened(connection, model), progress)
    write_whole({path: render_page(content, progress).encode()})
    return path


@use_case
def figure_path(store: Store, path: FilePath) -> Path:
    """The path, if a figure can be written there. Call it before long work, to fail early."""
    return checked_path(path, FIGURES, store.path)


@use_case
def draw_influence(store: Store, model: ModelChoice, ranked: Ranking, path: FilePath) -> list[str]:
    """Write a ranking's bars as a .png, .svg or .pdf file. Returns warnings, if any.

    Args:
        model: The model that the ranking is of. None stands for that one.
        ranked: What `influence` or `ranking` gave, or some of its rows.
    """
    with store.reading() as connection:
        record = model_behind(connection, model, ranked.row(0, named=True).get("model_id"))
    return write_figure(ranked_bars(ranked), record, checked_path(path, FIGURES, store.path))


@use_case
def draw_sweep(
    store: Store, model: ModelChoice, found: Annotated[Sweep, AS_IT_IS], path: FilePath
) -> list[str]:
    """Write a sweep's curves, map or line as a .png, .svg or .pdf file. Returns warnings, if any.

    Args:
        model: The model that made the sweep. None stands for that one.
        found: What `sweep`, `sweep_map` or `sweep_line` gave.
    """
    with store.reading() as connection:
        record = model_behind(connection, model, found.model)
    return write_figure(sweep_chart(found), record, checked_path(path, FIGURES, store.path))


@use_case
def draw_chart(store: Store, found: Annotated[ControlChart, AS_IT_IS], path: FilePath) -> list[str]:
    """Write control charts as a .png, .svg or .pdf file. Returns warnings.

    Args:
        found: What `chart` gave.
    """
    source = " ".join(f"Model {record}." for record in found.models)
    path = checked_path(path, FIGURES, store.path)
    return write_chart(control_panels(found), source, found.simulated, path)


@use_case
def draw_capability(
    store: Store, found: Annotated[Capability, AS_IT_IS], path: FilePath
) -> list[str]:
    """Write the histograms of the six worst rows as a .png, .svg or .pdf file. Returns warnings.

    Args:
        found: What `capability` gave.
    """
    path = checked_path(path, FIGURES, store.path)
    return write_chart(worst_rows_chart(found), found.scope, found.simulated, path)
