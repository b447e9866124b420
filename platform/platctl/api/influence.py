"""Which parameters matter, and how far that can be trusted."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Any

import polars as pl
from pydantic import AfterValidator

from platctl.analysis.influence.methods import Method, checked_settings
from platctl.api.use_case import use_case
from platctl.arguments import Names, Seed, give
from platctl.decisions.influence.rankings import (
    checked_ranking,
    influence_run,
    leaders,
    stored_ranking,
)
from platctl.decisions.practice.trials.findings import model_verdicts
from platctl.errors import conflict
from platctl.progress import Progress, silent
from platctl.registry.default_model import ModelChoice, choose_model, opened
from platctl.store.analyses.runs import Run, save_run
from platctl.store.connection import Store

Ranking = Annotated[pl.DataFrame, AfterValidator(checked_ranking)]
Settings = Annotated[Mapping[str, Seed | Names] | None, give("a stored run's settings, as a dict")]


@use_case
def influence(
    store: Store,
    model: ModelChoice = None,
    method: Method = "swing",
    *,
    require: Names = (),
    seed: Seed = 0,
    progress: Progress = silent,
) -> pl.DataFrame:
    """Rank every input by its influence on every property, store that, and return the `ranking`.

    Args:
        method: `swing` is how far a property moves while one input crosses its whole range.
            `sobol` is the input's share of the prediction's variance. `observed` is the accuracy
            lost on unseen heats when the input is shuffled. `failures` is how far the input moves
            the chance of missing a limit, for the properties that have one.
        require: For `failures`, limits like "A>=12", which replace that end of each grade's.
        seed: Decides the random points of all methods but `swing`.
    """
    if require and method != "failures":
        cause = "Limits count only in the ranking of failures."
        raise conflict(cause, "Give `method='failures'`, or leave out `require=`.", "require")
    with store.reading() as connection:
        model = opened(connection, model)
        settings: dict[str, Any] = {} if method == "swing" else {"seed": seed}
        settings |= {"require": list(require)} if require else {}
        run = influence_run(connection, model, method, settings, progress)
    run_id = save_run(store, run, progress)
    with store.reading() as connection:
        return stored_ranking(connection, model, method, run_id)


@use_case
def influence_results(
    store: Store,
    model: ModelChoice = None,
    method: Method = "swing",
    settings: Settings = None,
    progress: Progress = silent,
) -> Run:
    """Compute what `influence` does, and store nothing.

    A stored run's `method` and `settings` give its results again. The ranking is the result's
    `frames["influence"]`.
    """
    settings = checked_settings(method, settings or {})
    with store.reading() as connection:
        return influence_run(connection, opened(connection, model), method, settings, progress)


@use_case
def ranking(store: Store, model: ModelChoice = None, method: Method = "swing") -> pl.DataFrame:
    """A model's newest stored influences: its rows of the `influence_ranking` view.

    There is a row for each property and input, with `rank`, `value`, its 90% interval (`low`,
    `high`), `direction` and `verdict`. A swing also has a `slope`: how far the property moves
    for `slope_per` more of the input. Training stores the swings. The table of another method is
    empty until `influence` has run it. `trial_verdict` is blank unless a plant trial tested it.
    """
    with store.reading() as connection:
        return stored_ranking(connection, opened(connection, model), method)


@use_case
def trial_verdicts(store: Store, model: ModelChoice = None) -> pl.DataFrame:
    """What plant trials say of a model's influences, whichever model they were planned with.

    There is a row for each parameter and property that was tried, with the `verdict`, the `trial`
    that decides it, that trial's `effect`, `low` and `high`, this model's own `model_effect`, and
    the `finding` in a sentence.
    """
    with store.reading() as connection:
        return model_verdicts(connection, choose_model(connection, model).id)


@use_case
def leading_influences(ranked: Ranking) -> pl.DataFrame:
    """The rows of a ranking that a summary shows, with two more columns that say why.

    `top_three` marks each property's three largest influences, as in the paper's Table 4.
    `leading_process` marks its largest one that is not chemistry. An influence of 0 leads nothing.
    """
    return leaders(ranked)
