"""How long a ladle waits: stored trims over HTTP, from a real `platctl serve` on the demo.

python -m benchmarks.practice.trim_time [--store demo/plant.db]
"""

import argparse
import os
from collections import defaultdict

import numpy as np

import platctl
from benchmarks.workbench.served_demo import Client, add_store_option, served_demo, timed

ANALYSES = {
    "as stored": {},
    "low in C": {"C": 0.45},
    "low in C, Mn, Cr and Si": {"C": 0.45, "Mn": 0.5, "Cr": 0.5, "Si": 0.15},
    "high in Mn": {"Mn": 1.05},
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_store_option(parser)
    with served_demo(parser.parse_args().store) as demo:
        client = Client(demo.port, platctl.add_token(demo.store, "benchmark", "read"))
        waiting = platctl.predict(demo.store, pending=True, save=False).rows.drop_nulls("chance")
        asked = [
            (name, {"heat": heat, "changes": changes, "tonnes": 50})
            for name, changes in ANALYSES.items()
            for heat in waiting["heat"]
        ]
        _, first = timed(client.post, "/api/trim", asked[len(waiting)][1])
        times = defaultdict(list)
        for name, body in asked:
            answer, seconds = timed(client.post, "/api/trim", body)
            assert answer.get("stored") or answer["code"] == "infeasible", answer
            times[name, "a trim" if answer.get("stored") else "no trim"].append(seconds)
    every = np.concatenate([*times.values()])
    print(f"{os.cpu_count()} cores; the {len(waiting)} heats that await the lab; simulated data")
    for (name, outcome), own in {**times, ("all", "either"): every}.items():
        print(
            f"{name}, {outcome}: median {np.median(own):.2f} s of {len(own)}, most {max(own):.2f}"
        )
    print(f"The server's very first answer: {first:.2f} s")


if __name__ == "__main__":
    main()
