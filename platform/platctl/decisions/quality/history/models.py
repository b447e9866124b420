"""The models that can say why, for the rows of a plant's history that they fit."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from platctl.analysis.forecast.predictions import model_inputs
from platctl.datasets.request import NO_CONDITION
from platctl.decisions.adviser import Adviser
from platctl.decisions.model_for_rows import fit_rows, stated_conditions
from platctl.decisions.quality.history.plant_history import PlantHistory
from platctl.errors import Code, UsageError
from platctl.numerics.arrays import Floats, Integers
from platctl.registry.default_model import Chooser, ModelChoice, Scope
from platctl.registry.records import model_records
from platctl.store.connection import Connection


@dataclass(frozen=True, eq=False)
class Modelled:
    """A model, and the positions in a history of the rows that it is for."""

    adviser: Adviser
    at: Integers
    x: Floats  # (rows, inputs), NaN for a blank


def models_of(connection: Connection, history: PlantHistory, model: ModelChoice) -> list[Modelled]:
    """Each row takes the named model if that fits it, else the default one for its steel.

    The model with the most rows comes first. A store without models gives none.
    """
    if not (stored := model_records(connection)) and model is None:
        return []
    chooser = Chooser(connection, model, Scope(), stored)
    samples = history.samples.with_row_index("at")
    if any(record.dimension for record in chooser.records):
        samples = samples.drop_nulls("dimension")
    # A test without a condition is of none, and a heat that awaits the lab could be of any.
    newest = pl.lit(chooser.records[-1].tested_in)
    blank = pl.when("tested").then(pl.lit(NO_CONDITION)).otherwise(newest)
    keys = samples.select("dimension", "grade", pl.col("condition").fill_null(blank))
    keys = keys.with_columns(stated_conditions(chooser, keys["condition"]))
    found = []
    for record, rows in fit_rows(chooser, keys).models:
        at = samples["at"].gather(rows).to_numpy().astype(np.int64)
        if record.grade is not None:
            at = at[history.samples["grade"].gather(at).eq_missing(record.grade).to_numpy()]
        if len(at):
            adviser = Adviser.load(connection, record, ())
            x = model_inputs(adviser.forecaster.model.inputs, history.inputs, len(history))
            found.append(Modelled(adviser, at, x[at]))
    return sorted(found, key=lambda each: -len(each.at))


def models_if_clear(
    connection: Connection, history: PlantHistory, model: ModelChoice
) -> tuple[list[Modelled], str | None]:
    """For an answer that can do without. Where the user would be asked to choose, it gives no
    model, and a note that says so."""
    try:
        return models_of(connection, history, model), None
    except UsageError as error:
        if model is not None or error.code != Code.AMBIGUOUS:
            raise
        return [], f"No model is used, since none is the default. {error}"
