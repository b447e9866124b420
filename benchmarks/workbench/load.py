"""Many clients predict without a pause, while other processes load data and train a model."""

import argparse
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle

import numpy as np
import polars as pl

import platctl
from benchmarks.workbench.served_demo import Client, add_store_option, served_demo, timed
from platctl.simulation.plant import simulate


def ask(client, rows, ended):
    answers, errors = [], []
    for row in cycle(rows):
        if ended.is_set():
            break
        try:
            answer, seconds = timed(client.predict, row)
            answers.append((answer["run_ids"][0], answer["rows"][0]["Rm"], seconds))
        except Exception as error:
            errors.append(repr(error)[:200])
            client.connection.close()
    return answers, errors


def write_new_heats(path, heats, condition):
    table = simulate(seed=7, heats=heats).flat().drop("retest")
    table.with_columns(heat="N" + pl.col("heat"), condition=pl.lit(condition)).write_csv(path)


def lost(demo, answers):
    """How many answers the store lacks, or holds with another number."""
    query = "SELECT analysis_run_id, predicted FROM prediction WHERE property = 'Rm'"
    with platctl.run_query(demo.store, query) as found:
        stored = set(found.rows)
    return sum((run, value) not in stored for run, value, _ in answers)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_store_option(parser)
    parser.add_argument("--seconds", type=float, default=300, help="at least; the work ends first")
    parser.add_argument("--clients", type=int, default=20)
    parser.add_argument("--heats", type=int, default=1000, help="how many the ingest brings")
    parser.add_argument("--train", default="", help='more options, like "--steps 20"')
    options, ended = parser.parse_args(), threading.Event()
    with served_demo(options.store) as demo, ThreadPoolExecutor(options.clients) as threads:
        token = platctl.add_token(demo.store, "benchmark", "predict")
        rows, model = demo.rows(500).to_dicts(), platctl.open_model(demo.store).record
        steel = "--dimension", model.dimension, "--condition", model.tested_in
        write_new_heats(demo.folder / "new.csv", options.heats, model.condition)
        start = time.monotonic()
        clients = [Client(demo.port, token) for _ in range(options.clients)]
        asking = [threads.submit(ask, each, rows[n:], ended) for n, each in enumerate(clients)]
        try:
            time.sleep(options.seconds / 10)
            _, loading = timed(demo.run, "ingest", "new.csv")
            _, training = timed(demo.run, "train", *steel, *options.train.split())
            time.sleep(max(options.seconds / 10, start + options.seconds - time.monotonic()))
        finally:
            ended.set()
        answers = [answer for each in asking for answer in each.result()[0]]
        errors = Counter(error for each in asking for error in each.result()[1])
        seconds, own = time.monotonic() - start, "analysis_run WHERE author = 'benchmark'"
        stored, missing = demo.count(own), lost(demo, answers)
        models = demo.count(f"(SELECT DISTINCT model_id FROM {own}) AS used")
    times = 1e3 * np.quantile([answer[2] for answer in answers], [0.5, 0.95, 0.99, 1])
    print(f"{options.clients} clients for {seconds:.0f} s; {models} models answered")
    print(f"The ingest took {loading:.0f} s, and the training {training:.0f} s")
    print(f"{len(answers):,} answers ({len(answers) / seconds:.0f}/s), {errors.total()} errors")
    print(f"{stored:,} records stored, {missing} lost")
    print("Median {:.0f} ms, p95 {:.0f} ms, p99 {:.0f} ms, longest {:.0f} ms".format(*times))
    for error, count in errors.most_common(5):
        print(f"{count} times: {error}")
    sys.exit(bool(errors or missing or stored != len(answers)))


if __name__ == "__main__":
    main()
