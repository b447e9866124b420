"""How plant trials read in the terminal."""

from typing import TYPE_CHECKING

import platctl
from platctl_cli import output
from platctl_cli.output import Format
from platctl_cli.views.model_views import heading

if TYPE_CHECKING:
    import polars as pl


def print_runs(trial: "platctl.PlantTrial", runs: "pl.DataFrame", form: Format) -> None:
    output.fact("Model", str(trial.model))
    output.answer(runs, form, "Runs")
    if form != Format.TABLE:
        return
    # Settings are shown in full, since the heats are to be made to exactly these.
    shown = runs.to_dict(as_series=False)
    shown |= {name: [f"{value:.10g}" for value in runs[name]] for name in trial.columns.values()}
    shown["chance"] = [chance and platctl.percent(chance) for chance in runs["chance"]]
    title = f"{'Trial ' + trial.name if trial.name else 'A trial'} for {trial.settings['start']}"
    title = heading(f"{title}, to be made in this order", trial.model.simulated)
    output.rows(list(shown), zip(*shown.values(), strict=True), title=title)


def print_plan(trial: "platctl.PlantTrial", runs: "pl.DataFrame", form: Format) -> None:
    print_runs(trial, runs, form)
    output.beside("Varied", trial.varied)
    output.beside("What the heats can show", trial.power)
    if form == Format.TABLE:
        output.say()
        output.table(trial.varied.rename({"start_value": "today"}))
        output.say()
        output.table(trial.power, title="What these heats can show")
        output.legend("model_effect", "detectable", "heats_needed")
        output.say()
    limits = [f"Limits: {trial.settings['limits']}."] * bool(trial.settings["limits"])
    for sentence in filter(None, [*trial.summary, trial.recipe, *limits]):
        output.say(sentence, form=form)
    for note in trial.notes:
        output.note(note)


def print_analysis(found: "platctl.TrialAnalysis", form: Format) -> None:
    trial = found.trial
    output.fact("Model", str(trial.model))
    output.answer(found.rows, form, "Effects")
    output.beside("Heats", found.heats)
    if form == Format.TABLE:
        output.table(found.heats, title=heading(f"Trial {trial.name}", trial.model.simulated))
        names = "parameter", "property", "effect (95% interval)", "model_effect", "unit", "verdict"
        rows = [
            row | {names[2]: output.interval(row["effect"], row["low"], row["high"])}
            for row in found.rows.to_dicts()
        ]
        output.say()
        title = f"From the low level to the high one, beside model {trial.model.id}"
        output.rows(names, ([row[name] for name in names] for row in rows), title=title, keys=2)
        output.legend(*found.rows["verdict"])
        output.say()
    for sentence in found.summary:
        output.say(sentence, form=form)
    for note in found.notes:
        output.note(note)
