"""`platctl train`"""

from typing import TYPE_CHECKING

import typer

from platctl_cli import output, requests
from platctl_cli.options import FormatOption, given, store_of
from platctl_cli.output import Format
from platctl_cli.views import influence_views, model_views

if TYPE_CHECKING:
    from platctl import Store, Trained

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
    platctl train --dimension 140 --property Rm --split time
    """
    from platctl.api import training

    request, settings = requests.request_of(context), requests.settings_of(context)
    store = store_of(context)
    with output.progress() as progress:
        trained = training.train(
            store,
            request,
            settings=settings,
            name=name,
            progress=progress,
            **given(recipe=recipe and recipe.value),
        )
    print_trained(store, trained, form)


def print_trained(store: "Store", trained: "Trained", form: Format) -> None:
    from platctl.api.datasets import show_dataset
    from platctl.api.influence import ranking
    from platctl.api.models import accuracy_verdicts

    record, metrics = trained.model.record, trained.accuracy
    print_warnings(trained)
    if default := trained.stays_default:
        output.note(
            f"Model {default} stays the default. To use this one, give --model {record.id}, or run"
            f" `platctl models promote {record.id}`."
        )
    if form != Format.TABLE:
        output.note(f"Stored model {record}.")
        output.table(metrics, form)
        return
    model_views.print_overview(show_dataset(store, record.dataset_id))
    output.say(f"Stored model {record}.")
    model_views.print_accuracy(metrics, accuracy_verdicts(store, trained.model), record.simulated)
    influence_views.print_top_three(ranking(store, trained.model), record.simulated)


def print_warnings(trained: "Trained") -> None:
    for warning in trained.warnings:
        output.warn(warning)
