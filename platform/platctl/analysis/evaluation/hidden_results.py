"""What a model's data hid, and what was done about it, in the words that every front end shows."""

from collections.abc import Iterator, Sequence

import polars as pl

from platctl.analysis.evaluation.accuracy_verdicts import SPLITS, AccuracyVerdict
from platctl.datasets.table import Edge
from platctl.errors import listing
from platctl.plant.text import counted, number

_NEARLY_ALL = 0.8  # of a grade's samples
_EDGES_SHOWN = 4
_ALLOWED_FOR = "The chances allow for the missing failures, whose number is an estimate."
_TOO_WEAK = "The evidence is too weak to correct for that, so the chances may be too high."
_BY_BAND = "The model cannot correct for that band by band, so the chances may be too high."


def judge_hidden(
    bounds: pl.DataFrame, edges: Sequence[Edge], metrics: pl.DataFrame, samples: pl.DataFrame
) -> Iterator[AccuracyVerdict]:
    """`bounds` are those of the model's dataset that screening kept, and `samples` all of its."""
    samples = samples.drop_nulls("split").select("sample_id", "grade", size=pl.len().over("grade"))
    bounds = bounds.join(samples, "sample_id")
    for name in metrics["property"].unique(maintain_order=True):
        counting = _counting(metrics.filter(property=name))
        if len(own := bounds.filter(property=name)):
            yield AccuracyVerdict("bounds", (name,), f"{_bounds_text(name, own)} {counting}")
        if cut := [edge for edge in edges if edge.property == name]:
            counting *= any(edge.corrected for edge in cut)
            text = f"{_edges_text(cut)} {counting} Load the failed tests too, and train again."
            yield AccuracyVerdict("only_passes", (name,), " ".join(text.split()))


def chance_cautions(edges: Sequence[Edge]) -> Iterator[str]:
    """For beside a pass chance."""
    for meaning in (_ALLOWED_FOR, _TOO_WEAK, _BY_BAND):
        if names := dict.fromkeys(edge.property for edge in edges if _meaning(edge) == meaning):
            seem = "seem to" if meaning == _ALLOWED_FOR else "may"
            yield f"The model's data {seem} hold only passing tests of {listing(names)}. {meaning}"


def _meaning(edge: Edge) -> str:
    return _ALLOWED_FOR if edge.corrected else _BY_BAND if edge.band else _TOO_WEAK


def _bounds_text(name: str, bounds: pl.DataFrame) -> str:
    kinds = bounds.group_by("qualifier", "value").len().sort("len", "value", "qualifier")
    qualifier, value, _ = kinds.row(-1)
    text = (
        f"{name} has {counted(len(bounds), 'bound')}, such as {qualifier}{value:g}. The model takes"
        " each as a result somewhere beyond that number."
    )
    mostly = bounds.filter(pl.len().over("grade") >= _NEARLY_ALL * pl.col("size"))["grade"]
    if len(mostly):
        which = f" of {listing(sorted(set(mostly.drop_nulls())))}" * bool(mostly.count())
        text += f" Nearly all results{which} are bounds, so how far beyond is a guess."
    return text


def _edges_text(edges: Sequence[Edge]) -> str:
    places = [
        f"{'below' if edge.side == 'minimum' else 'above'} {edge.last_pass:g}"
        + (f" in {edge.grade}" if edge.grade else "")
        + (f" where {edge.band}" if edge.band else "")
        for edge in sorted(edges, key=lambda edge: -edge.due)
    ]
    beyond, due = sum(edge.beyond for edge in edges), round(sum(edge.due for edge in edges))
    lie = f"only {counted(beyond, 'result')} lie{'s' * (beyond == 1)}" if beyond else "none lies"
    found = f"{lie} {listing(places, _EDGES_SHOWN)}, where at least {due:,} were due"
    by_band = f" {_BY_BAND}" * (_BY_BAND in map(_meaning, edges))
    if any(edge.corrected for edge in edges):
        return (
            f"The data seem to hold only passing tests of {edges[0].property}: {found}. The model"
            f" corrects its predictions, intervals and chances for the missing failures.{by_band}"
        )
    if by_band:
        return f"The data may hold only passing tests of {edges[0].property}: {found}.{by_band}"
    return (
        f"The data may hold only passing tests of {edges[0].property}: {found}. The evidence is"
        " too weak to correct for that, so pass chances may be too high."
    )


def _counting(metrics: pl.DataFrame) -> str:
    text = "The accuracy figures count measured results alone"
    for split, words in SPLITS.items():
        for row in metrics.filter(split=split).drop_nulls("estimated_mae").iter_rows(named=True):
            return (
                f"{text}; with the others, the {words} error of {number(row['mae'])} would be about"
                f" {number(row['estimated_mae'])}."
            )
    return f"{text}."
