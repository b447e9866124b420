"""How a dataset and a model's accuracy read in the terminal."""

from typing import TYPE_CHECKING

from platctl.errors import listing
from platctl_cli import output

if TYPE_CHECKING:
    import polars as pl

    from platctl.api.datasets import Summary

_SPLITS = {
    "verification": "Verification, on heats held out from all training",
    "cross_validation": "Cross-validation by heat, within the training heats",
    "calibration": "Calibration, on training heats set aside to size the intervals",
}


def heading(text: str, simulated: bool) -> str:
    return f"{text} (simulated data)" if simulated else text


def print_overview(dataset: "Summary") -> None:
    """The dataset in three lines."""
    counts = {stage: (samples, heats) for stage, _, samples, heats in dataset.funnel.iter_rows()}
    excluded = -sum(
        n for stage, (n, _) in counts.items() if n < 0 and not stage.startswith("other")
    )
    output.say(
        f"{heading(f'Dataset {dataset.id}', dataset.simulated)}: {counts['usable'][0]:,} samples"
        f" in {dataset.groups:,} groups, by {dataset.grouping}; {counts['training'][0]:,} to train"
        f" on, {counts['verification'][0]:,} to verify."
    )
    output.say(
        f"Screening excluded {excluded:,} samples and blanked {len(dataset.blanked):,} values."
        f" `platctl datasets show {dataset.id}` lists them."
    )
    print_reduction(dataset)


def print_reduction(dataset: "Summary") -> None:
    parameters = dataset.parameters
    recorded = parameters.filter(parameters["coverage"] > 0)
    dropped = recorded.filter(~recorded["kept"]).partition_by("reason", as_dict=True)
    output.say(
        f"Inputs: {parameters['kept'].sum()} of {len(recorded)} recorded parameters"
        f" ({len(parameters) - len(recorded)} more are unrecorded)."
    )
    for (reason,), part in dropped.items():
        names = listing(part["parameter"], 4)
        if reason in ("copies_result", "measured_on_specimen"):
            names = "; ".join(part["parameter"] + " " + part["detail"])
        output.say(f"  dropped, {reason.replace('_', ' ')}: {names}")
    if recorded["reason"].is_in(["test_result", "copies_result", "measured_on_specimen"]).any():
        output.say("  If a dropped result is known before the test, train with --keep NAME.")


def print_accuracy(metrics: "pl.DataFrame", simulated: bool) -> None:
    for split, title in _SPLITS.items():
        if (part := metrics.filter(split=split)).is_empty():
            continue
        columns = {
            "property": part["property"],
            "unit": part["unit"],
            "samples": part["samples"],
            "model": part["mae"],
            "ridge": part["ridge_mae"],
            "grade mean": part["grade_mean_mae"],
            "lab floor": part["replicate_mae"],
            "R²": part["r2"].round(3),
            "in 90% interval": [None if c is None else f"{c:.0%}" for c in part["coverage"]],
        }
        if part["replicate_mae"].is_null().all():
            del columns["lab floor"]
        if split == "calibration":
            del columns["in 90% interval"]
        output.say()
        title = heading(f"{title}: mean absolute error", simulated)
        output.rows(list(columns), zip(*columns.values(), strict=True), title=title)
    if metrics["replicate_mae"].is_not_null().any():
        output.say(
            "The lab floor is a perfect model's error, estimated from the scatter within"
            f" {metrics['replicates'].max()!s} sets of tests with equal inputs.",
            "dim",
        )
    output.say()
    _print_verdicts(metrics)


def _print_verdicts(metrics: "pl.DataFrame") -> None:
    from platctl.api.models import deciding_metrics, heats_needed, skilled_properties

    judged, better = deciding_metrics(metrics), skilled_properties(metrics)
    if better:
        output.say(f"Better than the mean for {listing(better, 99)}.")
    if weak := [name for name in judged["property"] if name not in better]:
        output.say(
            f"The model is no better than the mean for {listing(weak, 99)}: its gain, resampled by"
            " heat, does not exclude zero. Do not act on those predictions or influences.",
            "yellow",
        )
    if unjudged := sorted(set(metrics["property"]) - set(judged["property"])):
        output.say(
            f"No held-out training heat has {listing(unjudged, 99)}, so there is no interval and"
            " no verdict. Do not act on those predictions or influences.",
            "yellow",
        )
    for name, heats, split in judged["property", "heats", "split"].iter_rows():
        if heats < heats_needed(0.9):
            kind = "calibration" if split == "calibration" else "training"
            output.say(
                f"{name} has no finite 90% interval: that needs {heats_needed(0.9)} {kind} heats,"
                f" and it has {heats}.",
                "yellow",
            )
