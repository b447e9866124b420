"""`platctl tune`"""

from typing import TYPE_CHECKING, Annotated

import typer

from platctl_cli import output, requests
from platctl_cli.commands.train import print_trained, print_warnings
from platctl_cli.options import DimensionOption, FormatOption, store_of
from platctl_cli.output import Format
from platctl_cli.views.model_views import heading

if TYPE_CHECKING:
    from platctl.api.tuning import Tuned

app = typer.Typer()

Trials = Annotated[int, typer.Option(help="Trials in all. A higher number continues the search.")]
Jobs = Annotated[int | None, typer.Option(help="Trials to run at once. Default: one per core.")]


@app.command(rich_help_panel="Models")
def tune(
    context: typer.Context,
    trials: Trials = 15,
    jobs: Jobs = None,
    dimension: DimensionOption = None,
    grade: requests.Grade = None,
    condition: requests.Condition = None,
    properties: requests.Properties = None,
    since: requests.Since = None,
    until: requests.Until = None,
    parameters: requests.Parameters = "34",
    exclude: requests.Exclude = None,
    keep: requests.Keep = None,
    verification: requests.Verification = 0.15,
    split: requests.SplitOption = requests.Split.RANDOM,
    seed: requests.Seed = 0,
    name: requests.Name = None,
    recipe: requests.RecipeOption = requests.Recipe.COMMITTEE,
    steps: requests.Steps = None,
    epochs: requests.Epochs = None,
    hidden: requests.Hidden = None,
    learning_rate: requests.LearningRate = None,
    momentum: requests.Momentum = None,
    alpha: requests.Alpha = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Compare a recipe's settings on inner heats, and register the best.

    A setting that you give is held fixed. The same command resumes an interrupted search, and
    with a PostgreSQL store it joins the search from any machine.
    """
    from platctl.api import tuning

    request, settings = requests.request_of(context), requests.settings_of(context)
    store = store_of(context)
    with output.progress() as progress:
        tuned = tuning.tune(
            store,
            request,
            recipe=recipe.value,
            trials=trials,
            settings=settings,
            name=name,
            jobs=jobs,
            progress=progress,
        )
    _print_trials(tuned, form)
    if tuned.trained and form == Format.TABLE:
        output.say()
        print_trained(store, tuned.trained, form)
    elif tuned.trained:
        print_warnings(tuned.trained)
        output.note(f"Stored model {tuned.model.record}.")
    else:
        output.say(f"Its model is stored already: {tuned.model.record}.", form=form)


def _print_trials(tuned: "Tuned", form: Format) -> None:
    title = f"Search {tuned.search_id}, scored on {tuned.scored_heats} inner heats"
    output.rows(
        ["trial", *tuned.varied, "score", "state", "model_id"],
        [
            (
                trial.number,
                *(trial.settings[name] for name in tuned.varied),
                trial.score,
                "diverged" if trial.score is None else "finished",
                trial.model_id,
            )
            for trial in tuned.trials
        ],
        form,
        title=heading(title, tuned.model.record.simulated),
    )
    output.say(
        "The score is the mean absolute error over the properties, where guessing the median"
        " gives about 1. Trial 1 has the default settings.",
        "dim",
        form=form,
    )
    output.say(f"The best is trial {tuned.best.number}.", form=form)
