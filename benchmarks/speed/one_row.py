"""Times one row at a time, for `prediction.py`, with whichever platctl this process imports.

    python -m benchmarks.speed.one_row STORE FILE

The release takes a row by names only as a file. Each is written before the clock starts.
"""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

import platctl

ROWS, ARRAY_REPEATS = 25, 40


def timed(call, arguments, figures_of):
    """The median seconds by the clock and of CPU, and the first answers."""
    answers, times = [figures_of(call(each)) for each in arguments[:ROWS]], []
    for each in arguments:
        start, cpu = time.perf_counter(), time.process_time()
        call(each)
        times.append((time.perf_counter() - start, time.process_time() - cpu))
    return {"seconds": list(map(statistics.median, zip(*times, strict=True))), "answers": answers}


def main(location, path):
    store = platctl.open_store(location)
    model = platctl.open_model(store)
    inputs = [variable.name for variable in model.predictor.model.inputs]
    names = [variable.name for variable in model.predictor.model.properties]
    columns = [name + end for end in ("", "_low", "_high") for name in names]
    rows = pl.read_csv(path).select("heat", "grade", "time", *inputs).drop_nulls().head(ROWS)

    def of_frame(found):
        return found.rows.select(columns).row(0, named=True)

    def of_arrays(found):
        return dict(zip(columns, np.hstack([found.value, found.low, found.high])[0], strict=True))

    arrays = list(rows.select(inputs).to_numpy(order="c")[:, None]) * ARRAY_REPEATS
    found = {"predictor": timed(model.predictor.predict, arrays, of_arrays)}
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder) / f"{at}.csv" for at in range(len(rows))]
        for file, row in zip(files, rows.iter_slices(1), strict=True):
            row.write_csv(file)
        found["predict_file"] = timed(
            lambda file: platctl.predict_file(store, model, file), files, of_frame
        )
    for name, save in (("predict", True), ("unsaved", False)) * hasattr(platctl, "predict"):
        found[name] = timed(
            lambda row, save=save: platctl.predict(store, model=model, rows=[row], save=save),
            rows.to_dicts(),
            of_frame,
        )
    print(json.dumps(found))


if __name__ == "__main__":
    main(*sys.argv[1:])
