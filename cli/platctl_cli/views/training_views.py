"""How a new model reads in the terminal."""

import platctl
from platctl_cli import output
from platctl_cli.output import Format
from platctl_cli.views import influence_views, model_views


def print_trained(store: "platctl.Store", trained: "platctl.Trained", form: Format) -> None:
    record, metrics = trained.model.record, trained.accuracy
    ranking = platctl.ranking(store, trained.model)
    output.beside("Influence", output.with_messages(ranking, "note"))
    print_warnings(trained)
    model_views.print_default(record, trained.stays_default)
    if form != Format.TABLE:
        output.note(f"Stored model {record}.")
        return
    model_views.print_overview(platctl.show_dataset(store, record.dataset_id))
    output.say(f"Stored model {record}.")
    output.legend(record.recipe)
    model_views.print_accuracy(
        metrics, platctl.accuracy_verdicts(store, trained.model), record.simulated
    )
    influence_views.print_top_three(ranking, record.simulated)


def print_warnings(trained: "platctl.Trained") -> None:
    for warning in trained.warnings:
        output.warn(warning)
