"""How a dataset and a model's accuracy read in the terminal."""

from typing import TYPE_CHECKING

import platctl
from platctl import listing
from platctl_cli import output

if TYPE_CHECKING:
    import polars as pl


_SPLITS = {
    "verification": "Verification, on {which} held out from training",
    "cross_validation": "Cross-validation, on training {heat}s left out group by group",
    "calibration": "Calibration, on training {heat}s set aside to size the intervals",
}
_TERMS = {
    "ridge": "ridge",
    "mean": "mean",
    "grade mean": "grade_mean",
    "R²": "r2",
    "in 90% interval": "coverage",
}


def heading(text: str, simulated: bool) -> str:
    return f"{text} (simulated data)" if simulated else text


def print_default(new: "platctl.ModelRecord", stays: "platctl.ModelRecord | None") -> None:
    if stays:
        output.note(
            f"Model {stays} stays the default. To use this one, give --model {new.id}, or run"
            f" `platctl models promote {new.id}`."
        )


def print_overview(dataset: "platctl.Summary") -> None:
    """The dataset in three lines."""
    counts = {stage: (samples, heats) for stage, _, samples, heats in dataset.funnel.iter_rows()}
    output.say(
        f"{heading(f'Dataset {dataset.id}', dataset.simulated)}: {counts['usable'][0]:,} samples"
        f" in {dataset.groups:,} groups, by {dataset.grouping}; {counts['training'][0]:,} to train"
        f" on, {counts['verification'][0]:,} to verify on."
    )
    output.say(
        f"The check for faulty data excluded {dataset.excluded_samples:,} samples and blanked"
        f" {len(dataset.blanked):,} values. `platctl datasets show {dataset.id}` lists them."
    )
    print_reduction(dataset)


def print_reduction(dataset: "platctl.Summary") -> None:
    parameters = dataset.parameters
    recorded = parameters.filter(parameters["coverage"] > 0)
    dropped = recorded.filter(~recorded["kept"]).partition_by("reason", as_dict=True)
    unrecorded = len(parameters) - len(recorded)
    output.say(
        f"Inputs: {parameters['kept'].sum()} of {len(recorded)} recorded parameters"
        + (f" ({unrecorded} more are unrecorded)." if unrecorded else ".")
    )
    for (reason,), part in dropped.items():
        meaning = f" ({platctl.TERMS[reason]})" if reason in platctl.TERMS else ""
        names = listing(part["parameter"], 4) + meaning
        if reason in ("copies_result", "measured_on_specimen"):
            names = "; ".join(part["parameter"] + " " + part["detail"])
        output.say(f"  dropped, {reason.replace('_', ' ')}: {names}")
    if dataset.dropped_results:
        output.say("  If a dropped result is known before the test, train with --keep NAME.")


def print_suspects(ranked: "pl.DataFrame") -> None:
    """A sample's name makes its billet and its row needless."""
    named = ["billet", "source_row"] if ranked["sample"].is_not_null().all() else []
    shown = output.without_unset_flags(ranked, "excluded").drop("model_id", "low", "high", *named)
    columns = shown.to_dict(as_series=False)
    columns["predicted"] = [output.interval(*r) for r in ranked["predicted", "low", "high"].rows()]
    names = ["predicted (90% interval)" if name == "predicted" else name for name in columns]
    output.rows(names, zip(*columns.values(), strict=True))


def print_accuracy(
    metrics: "pl.DataFrame", verdicts: "platctl.AccuracyVerdicts", simulated: bool
) -> None:
    explained, heat = False, verdicts.words.steel
    which = f"the newest {heat}s," if verdicts.basis.kind == "later_heats" else f"{heat}s"
    for split, title in _SPLITS.items():
        if (part := metrics.filter(split=split)).is_empty():
            continue
        columns = {
            "property": part["property"],
            "unit": part["unit"],
            "samples": part["samples"],
            "model": part["mae"],
            "ridge": part["ridge_mae"],
            verdicts.words.mean: part["grade_mean_mae"],
            "lab floor": part["replicate_mae"],
            "R²": part["r2"].round(3),
            "in 90% interval": [None if c is None else f"{c:.0%}" for c in part["coverage"]],
        }
        if split == "calibration":
            del columns["in 90% interval"]
        output.say()
        title = heading(f"{title.format(heat=heat, which=which)}: mean absolute error", simulated)
        output.rows(list(columns), zip(*columns.values(), strict=True), title=title)
        if not explained:
            output.legend(*((name, _TERMS[name]) for name in columns if name in _TERMS))
            explained = True
    if verdicts.lab_floor:
        output.say(verdicts.lab_floor, "dim")
    output.say()
    output.relay(f"{verdicts.basis.text} {verdicts.basis.remedy}".strip())
    for verdict in verdicts:
        output.relay(verdict.text, "yellow" if verdict.is_warning else "")
