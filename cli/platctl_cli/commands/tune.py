"""`platctl tune`"""

from typing import TYPE_CHECKING, Annotated

import typer

from platctl_cli import output, requests
from platctl_cli.commands.train import print_trained, print_warnings
from platctl_cli.options import FormatOption, given, option, store_of
from platctl_cli.output import Format
from platctl_cli.views.model_views import heading

if TYPE_CHECKING:
    from platctl import Tuned

app = typer.Typer()

Trials = Annotated[
    int | None,
    option(
        "--trials N", "How many settings to try. A higher number continues a search.", default="15"
    ),
]
Jobs = Annotated[int | None, option("--jobs N", "Trials to run at once.", default="one per core")]


@app.command()
def tune(
    context: typer.Context,
    trials: Trials = None,
    jobs: Jobs = None,
    dimension: requests.Dimension = None,
    grade: requests.Grade = None,
    condition: requests.Condition = None,
    properties: requests.Properties = None,
    since: requests.Since = None,
    until: requests.Until = None,
    parameters: requests.Parameters = None,
    exclude: requests.Exclude = None,
    keep: requests.Keep = None,
    verification: requests.Verification = None,
    split: requests.SplitOption = None,
    seed: requests.Seed = None,
    name: requests.Name = None,
    recipe: requests.RecipeOption = None,
    steps: requests.Steps = None,
    epochs: requests.Epochs = None,
    hidden: requests.Hidden = None,
    learning_rate: requests.LearningRate = None,
    momentum: requests.Momentum = None,
    alpha: requests.Alpha = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Try several training settings, and store a model with the best.

    Each trial is scored on training heats that it has not seen. A setting that you give is held
    fixed. The same command resumes an interrupted search, and with a PostgreSQL store it joins the
    search from any machine.

    platctl tune --dimension 140 --trials 5
    """
    from platctl.api import tuning

    request, settings = requests.request_of(context), requests.settings_of(context)
    store = store_of(context)
    with output.progress() as progress:
        tuned = tuning.tune(
            store,
            request,
            settings=settings,
            name=name,
            jobs=jobs,
            progress=progress,
            **given(recipe=recipe and recipe.value, trials=trials),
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
    output.table(tuned.frame(), form, heading(title, tuned.model.record.simulated))
    output.say(
        "The score is the mean absolute error over the properties, where guessing the median"
        " gives about 1. Trial 1 has the default settings.",
        "dim",
        form=form,
    )
    output.say(f"The best is trial {tuned.best.number}.", form=form)
