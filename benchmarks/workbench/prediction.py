"""One stored prediction over HTTP, against the process `platctl predict FILE` for the same row."""

import argparse
import json
import os

import numpy as np

import platctl
from benchmarks.workbench.served_demo import Client, add_store_option, served_demo, timed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_store_option(parser)
    parser.add_argument("--rounds", type=int, default=7, help="each has a process and 100 requests")
    options, processes, requests, firsts = parser.parse_args(), [], [], []
    with served_demo(options.store) as demo:
        client = Client(demo.port, platctl.add_token(demo.store, "benchmark", "predict"))
        rows = demo.rows(100 * options.rounds)
        _, cold = timed(client.predict, rows.row(0, named=True))
        for part in rows.iter_slices(100):
            part.head(1).write_csv(demo.folder / "row.csv")
            printed, seconds = timed(demo.run, "predict", "row.csv", "--format", "json")
            processes.append(seconds)
            answers, times = zip(*(timed(client.predict, r) for r in part.to_dicts()), strict=True)
            assert answers[0]["rows"] == [json.loads(printed)[0] | {"row": 1}]
            requests += times
            firsts.append(times[0])
        assert demo.count("analysis_run WHERE author = 'benchmark'") == len(requests) + 1
    process, (median, tail) = np.median(processes), np.quantile(requests, [0.5, 0.95])
    print(
        f"{os.cpu_count()} cores; {rows.width - 1} inputs; equal numbers, and every answer stored"
    )
    print(f"predict FILE: median {process:.2f} s of {len(processes)}")
    print(f"HTTP: median {1e3 * median:.1f} ms of {len(requests)}, p95 {1e3 * tail:.1f} ms")
    print(f"After a pause {1e3 * np.median(firsts):.1f} ms; the server's very first {cold:.2f} s")
    print(f"Ratio of the medians: {process / median:.0f}")


if __name__ == "__main__":
    main()
