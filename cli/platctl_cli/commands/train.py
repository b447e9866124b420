"""`platctl train`"""

import typer

import platctl
from platctl_cli import output, requests
from platctl_cli.options import FormatOption, given, store_of
from platctl_cli.output import Format
from platctl_cli.views import training_views

app = typer.Typer()


@app.command()
def train(
    context: typer.Context,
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
    """Train a model, test it on heats that it has not seen, and store it.

    platctl train --dimension 140
    platctl train --dimension 140 --property Rm --since 2024-01-01
    """
    request, settings = requests.request_of(context), requests.settings_of(context)
    store = store_of(context)
    with output.progress() as progress:
        trained = platctl.train(
            store,
            request,
            settings=settings,
            name=name,
            progress=progress,
            **given(recipe=recipe and recipe.value),
        )
    output.answer(trained.accuracy, form, "Accuracy")
    training_views.print_trained(store, trained, form)
