"""What a store has ordered of its plant: the trials' heats, and the adopted aims."""

from collections.abc import Iterator
from datetime import date

from platctl.decisions.practice.proposals.in_practice import in_practice
from platctl.decisions.practice.trials.stored_trial import read_trial
from platctl.store.analyses.plant_trials import read_trials
from platctl.store.connection import Connection

Aims = dict[str, float]


def trial_orders(connection: Connection) -> Iterator[tuple[str, str | None, float | None, Aims]]:
    """Each assigned heat, with its grade, dimension and settings."""
    for name in read_trials(connection)["name"]:
        trial = read_trial(connection, name)
        for heat, run in zip(trial.heats["heat"], trial.rows.to_dicts(), strict=True):
            if heat is not None:
                aims = {parameter: run[column] for parameter, column in trial.columns.items()}
                yield heat, trial.grade, trial.model.dimension, aims


def adopted_orders(
    connection: Connection,
) -> Iterator[tuple[str | None, float | None, date, date | None, Aims]]:
    """Each adopted proposal's grade, dimension, first and last day, and aims; oldest first."""
    for each in in_practice(connection):
        proposal = each.proposal
        aims = dict(proposal.moves["parameter", "value"].rows())
        yield proposal.grade, proposal.model.dimension, each.adoption.since, each.last_day, aims
