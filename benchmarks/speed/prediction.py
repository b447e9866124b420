"""Speed of prediction in process, and a stored model's size, on a simulated plant."""

import json
import statistics
import time

import numpy as np

from benchmarks.accuracy.product import trained_on
from platctl.simulation.plant import simulate


def median_seconds(call, batches):
    seconds = []
    for batch in batches:
        start = time.perf_counter()
        call(batch)
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def main():
    records = simulate().flat().drop("retest", "time")
    with trained_on(records) as (store, stored, _), store.reading() as connection:
        table = stored.training_data(connection).training
    predictor, model = stored.predictor, stored.predictor.model
    print(f"Simulated: {len(table.x)} × {len(table.inputs)} × {len(table.properties)}")
    many = table.x[np.arange(20_000) % len(table.x)]
    for call in (predictor.values, predictor.predict):
        one = median_seconds(call, table.x[:, None])
        rate = len(many) / median_seconds(call, [many] * 5)
        print(f"{call.__name__}: {one * 1e3:.3f} ms for one row, {rate:,.0f} rows/s")
    described = len(json.dumps(model.description()))
    print(f"Size: graph {len(model.graph) / 1e6:.1f} MB, description {described / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
