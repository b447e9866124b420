"""`platctl tune`"""

from typing import Annotated

import typer

import platctl
from platctl_cli import output, requests
from platctl_cli.options import FormatOption, given, option, store_of
from platctl_cli.output import Format
from platctl_cli.views import training_views
from platctl_cli.views.model_views import heading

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
    request, settings = requests.request_of(context), requests.settings_of(context)
    store = store_of(context)
    with output.progress() as progress:
        tuned = platctl.tune(
            store,
            request,
            settings=settings,
            name=name,
            jobs=jobs,
            progress=progress,
            **given(recipe=recipe and recipe.value, trials=trials),
        )
    output.fact("Model", str(tuned.model.record))
    output.answer(tuned.frame(), form, "Trials")
    output.beside("Accuracy", tuned.trained.accuracy if tuned.trained else None)
    _print_trials(tuned, form)
    if tuned.trained and form == Format.TABLE:
        output.say()
        training_views.print_trained(store, tuned.trained, form)
    elif tuned.trained:
        training_views.print_warnings(tuned.trained)
        output.note(f"Stored model {tuned.model.record}.")
    else:
        output.say(f"Its model is stored already: {tuned.model.record}.", form=form)


def _print_trials(tuned: "platctl.Tuned", form: Format) -> None:
    title = f"Search {tuned.search_id}, scored on {tuned.scored_heats} training heats set aside"
    if form == Format.TABLE:
        output.table(tuned.frame(), title=heading(title, tuned.model.record.simulated))
        output.legend("score", *(name.partition("_")[0] for name in tuned.varied))
    output.say(
        f"The best is trial {tuned.best.number}. Trial 1 has the default settings.", form=form
    )
