"""What a stored model's data hid: results behind bounds, and failures that were left out."""

from platctl.analysis.evaluation.accuracy_verdicts import AccuracyVerdict
from platctl.analysis.evaluation.hidden_results import judge_hidden
from platctl.datasets.freezing.frozen_dataset import edges_of
from platctl.registry.stored_model import StoredModel
from platctl.store.connection import Connection
from platctl.store.models.datasets import sample_fates, sound_bounds


def hidden_verdicts(connection: Connection, model: StoredModel) -> list[AccuracyVerdict]:
    key = model.record.dataset_id
    bounds, edges = sound_bounds(connection, key), edges_of(connection, key)
    if bounds.is_empty() and not edges:
        return []
    samples = sample_fates(connection, key)
    return list(judge_hidden(bounds, edges, model.metrics(connection), samples))
