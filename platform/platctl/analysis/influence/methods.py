"""The methods of measuring influence, each run by its name."""

from collections.abc import Mapping
from typing import Any, Literal

import polars as pl

from platctl.analysis.influence import curves
from platctl.analysis.influence.failures.ranking import Limited, failures
from platctl.analysis.influence.model_with_data import ModelWithData
from platctl.analysis.influence.observed import observed
from platctl.analysis.influence.swing import swing
from platctl.datasets.dataset import Tables
from platctl.errors import invalid, suggestion
from platctl.numerics.threads import one_blas_thread
from platctl.progress import Progress, silent
from platctl.registry.predictor import Predictor

Method = Literal["swing", "sobol", "observed", "failures"]
# A run stores its settings, so that it can be repeated when these have changed.
SETTINGS: dict[str, dict[str, Any]] = {
    "swing": {"points": curves.POINTS},
    "sobol": {"samples": 2048, "seed": 0},
    "observed": {"rows": 4000, "seed": 0},
    "failures": {"rows": 200, "seed": 0, "require": [], "spec_version": None},
}
_MOST = 2**20


def checked_settings(method: str, settings: Mapping[str, Any]) -> Mapping[str, Any]:
    for name, value in settings.items():
        if name not in SETTINGS[method]:
            cause, remedy = f"{method} has no setting {name}.", suggestion(name, SETTINGS[method])
        elif isinstance(value, tuple) != (name == "require"):
            cause, remedy = f"The setting {name} is {value}.", "Give it as a stored run has it."
        elif name in ("points", "samples", "rows") and not 2 <= value <= _MOST:
            cause, remedy = f"The setting {name} is {value}.", f"Give 2 to {_MOST}."
        elif name == "samples" and value.bit_count() != 1:
            cause, remedy = f"The setting {name} is {value}.", "Give a power of two."
        else:
            continue
        raise invalid(cause, remedy, "settings")
    return settings


def measure_influence(
    fitted: ModelWithData,
    samples: pl.DataFrame,
    method: str,
    settings: Mapping[str, Any],
    progress: Progress = silent,
    limited: Limited | None = None,
) -> dict[str, pl.DataFrame]:
    """The results, by the name of their table. `samples` are those of the model's dataset, and
    only the ranking of failures has them `limited`."""
    if limited:
        swings = measure_influence(fitted, samples, "swing", SETTINGS["swing"], progress)
        how = settings["rows"], settings["seed"], progress
        with one_blas_thread():
            return {"influence": failures(fitted, limited, swings["influence"], *how)}
    with one_blas_thread():
        if method == "observed":
            return {"influence": observed(fitted, **settings, progress=progress)}
        if method == "sobol":
            from platctl.analysis.influence.sobol import sobol  # SciPy takes a second to import

            return {"influence": sobol(fitted, **settings, progress=progress)}
        table = fitted.training
        row = [curves.central_row(table)]
        influences, drawn = swing(fitted, table.x[row][0], **settings, progress=progress)
    sample_ids = samples["sample_id"].gather(table.rows[row])
    base = curves.point_frame(table.inputs, table.x[row], sample_ids)
    return {"base_point": base, "influence": influences, "curve_point": drawn}


def first_swings(
    predictor: Predictor,
    tables: Tables,
    samples: pl.DataFrame,
    metrics: pl.DataFrame,
    progress: Progress = silent,
) -> dict[str, pl.DataFrame]:
    """The swings of a model that is about to be stored."""
    fates = [(c.parameter.name, c.reason, c.partners) for c in tables.preparation.choices]
    unseen = None if tables.everything else tables.verification
    fitted = ModelWithData.of(predictor, tables.learned, unseen, fates, metrics)
    return measure_influence(fitted, samples, "swing", SETTINGS["swing"], progress)
