"""What a model says of the scatter, and how far that can be trusted."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from platctl.analysis.evaluation.hidden_results import chance_cautions
from platctl.decisions.cautions import how_to_set_limits
from platctl.decisions.quality.scatter.by_input import UNEXPLAINED, Part
from platctl.decisions.quality.scatter.findings import amount, share_text
from platctl.decisions.quality.scatter.sources import Sources
from platctl.numerics.arrays import Floats, Integers
from platctl.plant.formulas import DECIMALS
from platctl.plant.text import counted, number

_STEPS_NAMED, _WORTH_NAMING = 3, 0.02
_SLIGHT_GAIN = 0.03  # of the standard deviation
_RARE = 0.001
_APART = 1.5  # times as many failures as expected, or as few


def failure_text(chance: float) -> str:
    """A share of failing tests as it reads. No model is sure of none."""
    return "under 0.1%" if chance < _RARE else f"{chance:.{1 + (chance < 0.01)}%}"


def input_findings(sources: Sources, steps: pl.DataFrame, inputs: pl.DataFrame) -> list[str]:
    measure, explained = sources.measure, steps.remove(step=UNEXPLAINED)
    named = explained.filter(pl.col("share") >= _WORTH_NAMING).head(_STEPS_NAMED).rows()
    shares = ", ".join(f"{step.replace('_', ' ')} {share_text(share)}" for step, share in named)
    shares = shares.replace("other ", "parameters of no named step ")
    subject = measure.name + " within a grade" * bool(sources.tests.samples["grade"].count())
    found = [
        f"The model's inputs explain {share_text(float(explained['share'].sum()))} of the variance"
        f" of {subject}{f': {shares}' * bool(shares)}."
    ]
    if (halved := inputs.drop_nulls("halved_sd")).is_empty():
        return found
    best = halved.sort("halved_sd").row(0, named=True)
    if best["halved_sd"] > (1 - _SLIGHT_GAIN) * best["sd"]:
        found.append(f"Halving the scatter of any one input would hardly narrow {measure.name}.")
    else:
        found.append(_halving(best, measure.unit))
    if (best["failure_chance"] or 0) >= _RARE:
        safest = halved.sort("halved_failure_chance").row(0, named=True)
        enough = safest["halved_failure_chance"] < 0.9 * safest["failure_chance"]
        if enough and (safest != best or "hardly" in found[-1]):
            found.append(_halving(safest, measure.unit))
    return found


def input_step(sources: Sources, inputs: pl.DataFrame) -> str:
    """What to do, where the model knows better than the sources alone."""
    gains = pl.col("halved_sd") < (1 - _SLIGHT_GAIN) * pl.col("sd")
    sure = inputs.filter(gains, verdict="supported").sort("halved_sd")
    # The two that the findings name: what narrows it most, and what saves most failures.
    safest = sure.sort("halved_failure_chance", maintain_order=True, nulls_last=True)
    named = dict.fromkeys([*sure["parameter"][:1], *safest["parameter"][:2]])
    has_aims = sources.tests.samples["grade"].count()
    if sources.largest not in ("heat", None) or not (has_aims and len(sure) and sources.next_step):
        return ""
    return f"Ask whether {' or '.join([*named][:2])} can be held closer to its aim."


def _halving(row: dict[str, Any], unit: str | None) -> str:
    text = (
        f"Halving the scatter of {row['parameter']} would take the sd from {number(row['sd'])} to"
        f" {amount(row['halved_sd'], unit)}"
    )
    if (row["failure_chance"] or 0) >= _RARE:
        chances = map(failure_text, (row["failure_chance"], row["halved_failure_chance"]))
        text += ", and failures from {} to {} of the tests".format(*chances)
    if row["verdict"] == "supported":
        return f"{text}."
    if row["verdict"] == "inseparable":
        return f"{text}. That is no promise: the effect may belong to {row['partners']}."
    return f"{text}. That is no promise: the data do not establish this influence."


def input_notes(
    sources: Sources, parts: Sequence[Part], inputs: pl.DataFrame, limits: Floats
) -> list[str]:
    tests, name = sources.tests, sources.measure.name
    advisers, at = [p.modelled.adviser for p in parts], [p.modelled.at for p in parts]
    rows = np.concatenate(at)
    models = " and ".join(f"model {adviser.model.record}" for adviser in advisers)
    among = f"{len(rows):,} of the" if len(rows) < len(tests) else "all"
    notes = [f"The steps and inputs are by {models}, for {among} {counted(len(tests), 'test')}."]
    if np.mean(np.concatenate([~part.tests.judges.any(axis=0) for part in parts])) > 0.1:
        notes.append(
            "The model is judged on tests that it learned from, so it seems to explain more than it"
            " would on new steel, and halving seems to gain more."
        )
    mean = "its grade's mean" if tests.samples["grade"].count() else "the mean of all steels"
    notes.append(
        f"Halving moves an input halfway to {mean} in every test, and keeps all else. It shows"
        " association, and does not apply to what differs by design, such as a thickness."
    )
    if inputs["failure_chance"].count():
        notes += _failures(sources, inputs["failure_chance"][0], rows, limits)
        edges = (e for each in advisers for e in each.forecaster.past.table.edges)
        notes += chance_cautions([edge for edge in edges if edge.property == name])
    elif np.isfinite(limits[rows]).any():
        notes.append("The model has too few results to give a chance of failing.")
    else:
        how = how_to_set_limits(tests.samples["grade"].unique())
        notes.append(f"{name} has no limit, so halving shows the sd alone. For failures, {how}.")
    return list(dict.fromkeys([*notes, *(text for a in advisers for text in a.withdrawals)]))


def _failures(sources: Sources, chance: float, rows: Integers, limits: Floats) -> list[str]:
    results, (low, high) = sources.tests.values(sources.measure)[rows], limits[rows].T
    results, limited = results.round(DECIMALS), int((np.isfinite(low) | np.isfinite(high)).sum())
    failed, due = int(((results < low) | (results > high)).sum()), chance * limited
    text = (
        f"Of {counted(limited, 'test')} with a limit, {failed:,} failed, and the model expects"
        f" {due:,.0f}."
    )
    least, most = sorted((failed, due))
    is_apart = most > _APART * least and most - least > 3 * most**0.5
    return [text + " These disagree, so take its failures only as a comparison." * is_apart]
