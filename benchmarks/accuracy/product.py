"""The product as a user runs it: ingest a file into a new store, train, predict a file."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

from platctl.api.loading import ingest_file
from platctl.api.predicting import predict_file
from platctl.api.training import Request, train
from platctl.store.schema.revisions import open_store


@contextmanager
def trained_on(table, seed=0):
    """Yields the store, its model, and a function from a table to the model's predictions."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        store = open_store(str(folder / "plant.db"), create=True)
        table.write_csv(folder / "learn.csv")
        ignore, time = ["fold"] if "fold" in table else [], "time" if "time" in table else None
        ingest_file(store, folder / "learn.csv", ignore=ignore, time=time)
        model = train(store, Request(verification=0, seed=seed)).model

        def predict(rows):
            rows.write_csv(folder / "new.csv")
            return predict_file(store, model, folder / "new.csv").rows

        yield store, model, predict
