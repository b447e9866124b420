"""`platctl train`"""

from typing import TYPE_CHECKING

import typer

from platctl.errors import listing
from platctl_cli import influence_views, model_views, output, requests
from platctl_cli.options import DimensionOption, FormatOption, store_of
from platctl_cli.output import Format

if TYPE_CHECKING:
    from platctl.api.stores import Store
    from platctl.api.training import Trained

app = typer.Typer()


@app.command(rich_help_panel="Models")
def train(
    context: typer.Context,
    dimension: DimensionOption = None,
    grade: requests.Grade = None,
    condition: requests.Condition = None,
    properties: requests.Properties = None,
    since: requests.Since = None,
    until: requests.Until = None,
    parameters: requests.Parameters = "34",
    exclude: requests.Exclude = None,
    verification: requests.Verification = 0.15,
    split: requests.SplitOption = requests.Split.RANDOM,
    seed: requests.Seed = 0,
    name: requests.Name = None,
    steps: requests.Steps = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Train a model, verify it on held-out heats, and store it with its influences."""
    from platctl.api import training

    request = training.Request(
        dimension=dimension,
        grade=grade,
        condition=condition,
        properties=tuple(properties or ()),
        since=requests.day(since),
        until=requests.day(until),
        parameters=requests.parameters_of(parameters),
        exclude=tuple(exclude or ()),
        verification=verification,
        split=split.value,
        seed=seed,
    )
    store = store_of(context)
    settings = {"steps": steps} if steps else {}
    with output.progress() as progress:
        trained = training.train(store, request, settings=settings, name=name, progress=progress)
    print_trained(store, trained, form)


def print_trained(store: "Store", trained: "Trained", form: Format) -> None:
    from platctl.api.datasets import show_dataset
    from platctl.api.influence import ranking
    from platctl.api.models import model_accuracy

    record, metrics = trained.model.record, model_accuracy(store, trained.model)
    for parameter, name, correlation in trained.near_copies:
        output.warn(
            f"{parameter} alone nearly predicts {name} (r = {correlation:.2f}). If it is known only"
            " after the test, leave it out with --exclude."
        )
    if trained.scarce_properties:
        output.warn(f"Too few heats to learn {listing(trained.scarce_properties)} from.")
    if form != Format.TABLE:
        output.note(f"Stored model {record}.")
        output.table(metrics, form)
        return
    model_views.print_overview(show_dataset(store, record.dataset_id))
    output.say(f"Stored model {record}.")
    model_views.print_accuracy(metrics, record.simulated)
    influence_views.print_top_three(ranking(store, trained.model), record.simulated)
