"""The report: one page, with no script and nothing to fetch."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

import polars as pl
from jinja2 import Environment
from markupsafe import Markup

from platctl.analysis.evaluation.accuracy_verdicts import SPLITS, Trust, lab_floor_text
from platctl.decisions.influence.rankings import leaders
from platctl.plant.terms import TERMS
from platctl.progress import Progress, silent
from platctl.registry.model import CurvePoint
from platctl.report import labels
from platctl.report.charts import accuracy, influence, training
from platctl.report.charts import sweeps as sweep_charts
from platctl.report.charts.drawing import Chart, inline_svg
from platctl.report.charts.style import STEP_COLOURS
from platctl.report.content import Content
from platctl.report.rankings import METHODS, SIGNS, VERDICTS, drawn_rows
from platctl.report.templating import templates
from platctl.training.convergence import overfit

_MISSES = 3


def render_page(content: Content, progress: Progress = silent) -> str:
    charts = {name: chart for name, chart in _charts(content) if chart}
    footer = "Simulated data" if content.record.simulated else ""
    figures = {}
    for done, (name, chart) in enumerate(charts.items()):
        progress("Drawing", done, len(charts))
        figures[name] = {"chart": chart, "svg": Markup(inline_svg(chart, footer))}
    return _templates().get_template("report.html").render(_facts(content), figures=figures)


def _charts(content: Content) -> Iterable[tuple[object, Chart | None]]:
    held_out = content.held_out
    tested = set(held_out["property"])
    outputs = [p for p in content.model.properties if p.name in tested and p.low < p.high]
    held_out = held_out.filter(pl.col("property").is_in([output.name for output in outputs]))
    yield "steps", training.coverage_by_step(content.dataset.parameters)
    if outputs:
        yield "parity", accuracy.predicted_against_measured(outputs, held_out, content.words.heat)
        yield "grades", accuracy.residuals_by_grade(outputs, held_out)
        yield "time", accuracy.residuals_over_time(outputs, held_out)
        yield "coverage", accuracy.interval_coverage(outputs, content.metrics)
    yield (
        "convergence",
        training.convergence(content.convergence, content.search, content.record.id),
    )
    for part in content.rankings["swing"].partition_by("property"):
        if part["value"].sum():
            yield ("swing", part["property"][0]), influence.ranked_bars(part)
    for name, sweeps in content.what_ifs.items():
        yield ("what_if", name), sweep_charts.curves(sweeps) if sweeps else None


def _facts(content: Content) -> dict[str, Any]:
    names = [output.name for output in content.model.properties]
    funnel = content.dataset.funnel.to_dicts()
    blanked = content.dataset.blanked.group_by("rule", "meaning").agg(
        pl.col("parameter").unique().sort(), count=pl.len()
    )
    return {
        "content": content,
        "record": content.record,
        "dataset": content.dataset,
        "heat": content.words.heat,
        "graded": content.words.graded,
        "mean": content.words.mean,
        "judgements": {judged.output.name: judged for judged in content.judgements},
        "overfit": overfit([CurvePoint(**row) for row in content.convergence.to_dicts()]),
        "funnel": funnel,
        "stages": {stage["stage"]: stage for stage in funnel},
        "blanked": blanked.sort("count", "rule", descending=[True, False]).to_dicts(),
        "parameters": content.dataset.parameters.to_dicts(),
        "inputs": {variable.name: variable for variable in content.model.inputs},
        "metrics": content.metrics.to_dicts(),
        "lab_floor": lab_floor_text(content.metrics),
        "misses": _largest_misses(content),
        "swings": {
            part["property"][0]: _ranked(part)
            for part in content.rankings["swing"].partition_by("property")
        },
        "opinions": {name: _opinions(content, name) for name in names},
        "written": datetime.now(UTC),
        "version": version("platctl"),
    }


def _largest_misses(content: Content) -> list[dict[str, Any]]:
    miss = (pl.col("measured") - pl.col("predicted")).abs()
    worst = content.held_out.sort(miss, "sample_id", descending=[True, False])
    return [
        row | {"unit": output.unit}
        for output in content.model.properties
        if output.low < output.high
        for row in worst.filter(property=output.name).head(_MISSES).to_dicts()
    ]


def _ranked(ranking: pl.DataFrame) -> dict[str, Any]:
    """One property's ranking: its leaders, and the inputs that its chart omits."""
    drawn, leading = drawn_rows(ranking), leaders(ranking)
    return {
        "top": leading.filter("top_three").to_dicts(),
        "process": leading.filter("leading_process").to_dicts(),
        "supported": ranking.filter(
            pl.col("value") > 0, pl.col("trial_verdict").ne_missing("refuted"), verdict="supported"
        )["parameter"].to_list(),
        "partnered": drawn.drop_nulls("partners").to_dicts(),
        "sloped": [row for row in drawn.to_dicts() if labels.slope_text(row)],
        "omitted": ranking.join(drawn, "rank", "anti", maintain_order="left").to_dicts(),
        "note": ranking["note"][0],
    }


def _opinions(content: Content, name: str) -> dict[str, dict[str, Any]]:
    """For each input that some method puts forward, its row in every stored ranking."""
    parts = [ranking.filter(property=name) for ranking in content.rankings.values()]
    drawn = pl.concat(drawn_rows(part) for part in parts)
    named = set(drawn.filter(pl.col("value") > 0)["parameter"])
    rows: dict[str, dict[str, Any]] = defaultdict(dict)
    for row in pl.concat(parts).to_dicts():
        if row["parameter"] in named:
            rows[row["parameter"]][row["method"]] = row
    return rows


def _templates() -> Environment:
    made = templates()
    made.globals |= {
        "SPLITS": SPLITS,
        "METHODS": METHODS,
        "STEP_COLOURS": STEP_COLOURS,
        "SIGNS": SIGNS,
        "VERDICTS": VERDICTS,
        "TERMS": TERMS,
        "Trust": Trust,
    }
    return made
