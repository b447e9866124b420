"""What a fitted model's errors show beyond their size: their tails, and what a heat's share."""

from dataclasses import replace

from platctl.analysis.forecast.kinship_fit import learned_kinship
from platctl.analysis.forecast.tail_fit import learned_tails
from platctl.datasets.table import Table
from platctl.numerics.threads import one_blas_thread
from platctl.progress import Progress, silent
from platctl.registry.model import Model
from platctl.registry.predictor import Predictor

_TASK = "Studying the errors"


def with_finer_errors(model: Model, table: Table, progress: Progress = silent) -> Model:
    """For a model of several members, which learned from `table` and is calibrated on it."""
    predictor = Predictor(model)
    with one_blas_thread():
        progress(_TASK, 0, 3)
        unseen = predictor.unseen(table)
        whole = predictor.unseen(predictor.completed(table)) if table.hides_results else unseen
        progress(_TASK, 1, 3)
        tails = learned_tails(table, whole.errors / whole.scale, model.calibration.residuals)
        progress(_TASK, 2, 3)
        return replace(model, tails=tails, kinship=learned_kinship(predictor, table, unseen))
