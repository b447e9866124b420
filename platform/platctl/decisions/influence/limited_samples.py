"""A model's samples with the limits that they had to meet, for ranking the causes of failures."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from platctl.analysis.forecast.pass_chance import HEATS_FOR_A_CHANCE
from platctl.analysis.influence.failures.ranking import Limited
from platctl.datasets.dataset import screened_table
from platctl.datasets.matrix import Matrix
from platctl.datasets.selection.choose_inputs import LEAST_COVERAGE, describe
from platctl.datasets.selection.identifiers import MOST_LEVELS, not_settings
from platctl.datasets.selection.leaks import find_leaks
from platctl.datasets.steels import band_values
from platctl.datasets.table import Variable
from platctl.decisions.adviser import Adviser
from platctl.decisions.cautions import how_to_set_limits
from platctl.errors import Code, PlatctlError, invalid, listing
from platctl.numerics.arrays import Integers
from platctl.progress import silent
from platctl.registry.stored_model import StoredModel
from platctl.store.connection import Connection
from platctl.store.plant.specs import read_specs


def limited_samples(
    connection: Connection, model: StoredModel, settings: Mapping[str, Any]
) -> Limited:
    """By the limits of `require`, and of the specifications in their `spec_version`."""
    specs = read_specs(connection, settings["spec_version"])
    adviser = replace(Adviser.load(connection, model.record, settings["require"]), specs=specs)
    table, heats = adviser.forecaster.past.table, adviser.forecaster.scatter.heats
    screened, grades = model.screened(connection), table.grades.tolist()
    limits = adviser.limits(screened.samples[table.rows], band_values(specs, screened, table.rows))
    unplaced = np.column_stack([own.doubts != "" for own in limits.properties.values()])
    bounds = np.where(unplaced[..., None], [-np.inf, np.inf], limits.bounds)
    if unplaced.any() and not np.isfinite(bounds).any():
        raise PlatctlError(
            f"No sample of model {model.record.id} has a sure limit, since"
            f" {limits.band(int(unplaced.any(axis=1).argmax()))}.",
            "Give its band a limit with `platctl.load_specs()`, or load the value and train again.",
            code=Code.NOT_ENOUGH_DATA,
        )
    if not np.isfinite(bounds).any():
        raise invalid(
            f"No sample of model {model.record.id} has a limit on {listing(adviser.properties)},"
            " so none can fail.",
            f"To rank the causes of failures, {how_to_set_limits(grades)}.",
            "require",
        )
    bounds[:, heats < HEATS_FOR_A_CHANCE] = -np.inf, np.inf
    if not np.isfinite(bounds).any():
        raise PlatctlError(
            f"A chance of failing needs {HEATS_FOR_A_CHANCE} training heats with a result.",
            "Load more results, and train again.",
            code=Code.NOT_ENOUGH_DATA,
        )
    inputs = [*table.inputs, *_passed_over(screened, table.rows, model.reasons(connection))]
    wide = screened_table(screened, table.rows, inputs, table.properties)
    bands = np.unique(limits.bands().fill_null("").to_numpy(), return_inverse=True)[1]
    return Limited(
        model.predictor, wide, bounds, dict.fromkeys(specs.band_parameters, bands), unplaced
    )


def _passed_over(screened: Matrix, rows: Integers, reasons: Mapping[str, str]) -> list[Variable]:
    """The parameters that could have been inputs."""
    unfit = {}
    if "not_named" in reasons.values():  # that reason hides any other
        unfit = not_settings(screened)
        unfit = unfit | find_leaks(screened, rows, unfit, silent)
    found = [
        describe(quantity, column)
        for quantity in screened.recorded()
        if reasons.get(quantity.name) in ("least_informative", "not_named")
        and quantity.name not in unfit
        and (column := screened.inputs[quantity.name].gather(rows)).count()
        >= LEAST_COVERAGE * len(rows)
    ]
    return [v for v in found if v.low < v.high and len(v.levels) <= MOST_LEVELS]
