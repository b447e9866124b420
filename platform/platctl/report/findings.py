"""A ranking of influences in the plant's words: what each property goes with, and how surely."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from platctl.analysis.evaluation.skill import skilled_properties
from platctl.analysis.influence.verdicts import lack_of_skill
from platctl.datasets.table import Variable
from platctl.decisions.influence.rankings import leaders, stored_ranking
from platctl.decisions.practice.trials.findings import model_verdicts
from platctl.plant.names import is_chemistry
from platctl.plant.text import number, per_step
from platctl.registry.stored_model import StoredModel
from platctl.report.labels import Row, short, slope_text, spaced, with_interval
from platctl.report.rankings import METHODS, SIGNS, VERDICTS, bar_edge, drawn_rows
from platctl.store.connection import Connection
from platctl.store.models.datasets import names_heats

_LEADING = 3
_NAME = 40
_WAYS = {"rises": "rises with", "falls": "falls with"}
_WORDED = dict.fromkeys(("figure", "slope_text", "reading"), pl.String)


@dataclass(frozen=True)
class Finding:
    """What a ranking says of one property.

    Attributes:
        unit: That of the values, or None where they are shares.
        warning: Why no influence on it can be supported, if that is so.
        summary: What the property goes with, in a few sentences.
        rows: Its rows of the `ranking`. Each has its value and interval as a `figure`, its
            `slope_text`, its verdict and partners as a `reading`, and whether a chart has it
            `drawn`.
        edge: Where the axis of such a chart ends.
    """

    property: str
    unit: str | None
    warning: str | None
    summary: list[str]
    notes: list[str]
    rows: pl.DataFrame
    edge: float


@dataclass(frozen=True)
class Findings:
    """A model's newest ranking by one method. Without a `run_id`, that has not been run."""

    method: str
    name: str
    measure: str
    meaning: str
    run_id: int | None
    properties: dict[str, Finding]
    verdicts: dict[str, tuple[str, str]]  # each one's sign and meaning


def read_findings(connection: Connection, model: StoredModel, method: str) -> Findings:
    ranked = stored_ranking(connection, model, method)
    learned = skilled_properties(model.metrics(connection))
    tried = model_verdicts(connection, model.record.id).filter(pl.col("verdict") != "inconclusive")
    heat = "heat" if names_heats(connection, model.record.dataset_id) else "sample"
    return Findings(
        method,
        *METHODS[method],
        next(iter(ranked["run_id"]), None),
        {
            output.name: _finding(output, own, lack_of_skill(output, learned), tried)
            for output in model.predictor.model.properties
            if len(own := ranked.filter(property=output.name))
        },
        {name: (SIGNS[name], text.format(heat=heat)) for name, text in VERDICTS.items()},
    )


def _finding(
    output: Variable, ranked: pl.DataFrame, warning: str | None, tried: pl.DataFrame
) -> Finding:
    drawn, method = drawn_rows(ranked), ranked["method"][0]
    words = [(with_interval(row), _slope(row), _reading(row)) for row in ranked.to_dicts()]
    subject = short(output.name, _NAME)
    subject = f"The chance that {subject} fails" if method == "failures" else subject
    return Finding(
        output.name,
        None if method in ("sobol", "failures") else output.unit,
        warning,
        ([] if warning else _summary(subject, ranked))
        + tried.filter(property=output.name)["finding"].to_list(),
        [n for n in ranked["note"].drop_nulls().unique(maintain_order=True) if n != warning],
        ranked.hstack(pl.DataFrame(words, _WORDED, orient="row")).with_columns(
            drawn=pl.col("rank").is_in(drawn["rank"].implode())
        ),
        bar_edge(drawn.to_dicts()),
    )


def _slope(row: Row) -> str | None:
    """Such as "+12 MPa per 0.01% C"."""
    if not slope_text(row):
        return None
    is_element = is_chemistry(row["parameter"], row["step"]) and len(row["parameter"]) <= 2
    size = "+" * (row["slope"] > 0) + number(row["slope"])
    parts = size, row["unit"], per_step(row), row["parameter"] if is_element else None
    return " ".join(filter(None, parts))


def _reading(row: Row) -> str:
    if row["trial_verdict"] in ("confirmed", "refuted"):
        return f"{row['trial_verdict'].capitalize()} by a trial"
    verdict = spaced(row["verdict"]).capitalize()
    if not row["partners"]:
        return verdict
    joint = " from" if row["verdict"] == "inseparable" else "; moves with"
    return f"{verdict}{joint} {row['partners']}"


def _summary(subject: str, ranked: pl.DataFrame) -> list[str]:
    """Only what is established is said to go with the property."""
    moving = ranked.filter(pl.col("value") > 0, pl.col("trial_verdict").ne_missing("refuted"))
    established = moving.filter(pl.col("verdict").is_in(["supported", "inseparable"]))
    leading = established.head(_LEADING).to_dicts()
    if leading:
        sentences = [f"{subject} {_ways([row for row in leading if not row['partners']])}."]
        sentences *= any(not row["partners"] for row in leading)
        sentences += _groups(subject, leading, also=bool(sentences))
    else:
        sentences = ["These data establish no influence on it."]
    process = leaders(established).filter("leading_process").drop("leading_process", "top_three")
    sentences += [
        f"Beyond chemistry, it {_ways([row])}{_unless(row)}."
        for row in process.to_dicts()
        if row not in leading
    ]
    untried = pl.col("trial_verdict").ne_missing("confirmed")
    if unsure := moving.head(_LEADING).filter(untried, verdict="uncertain").to_dicts():
        sentences.append(f"The model shows an effect of {_names(unsure)}, but that is uncertain.")
    return sentences


def _groups(subject: str, rows: Sequence[Row], *, also: bool) -> list[str]:
    """A sentence for each group of partners, under the name of its leader."""
    sentences: list[str] = []
    named = ""
    for row in rows:
        if row["partners"] and f", {row['parameter']}," not in named:
            opening = "It also" if also or sentences else subject
            sentences.append(f"{opening} {_ways([row])}{_unless(row)}.")
            named += f", {row['partners']},"
    return sentences


def _unless(row: Row) -> str:
    return f", which cannot be told from {row['partners']}" if row["partners"] else ""


def _ways(rows: Sequence[Row]) -> str:
    by_way: dict[str, list[Row]] = {}
    for row in rows:
        by_way.setdefault(_WAYS.get(row["direction"], "changes with"), []).append(row)
    return _joined([f"{way} {_names(own)}" for way, own in by_way.items()], ", and ")


def _names(rows: Sequence[Row]) -> str:
    return _joined([short(row["parameter"], _NAME) for row in rows], " and ")


def _joined(parts: list[str], last: str) -> str:
    return last.join(filter(None, (", ".join(parts[:-1]), *parts[-1:])))
