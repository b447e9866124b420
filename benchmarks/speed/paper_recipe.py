"""How fast is the paper's recipe at the paper's size: 1,879 samples, 34 inputs, 5 properties?

    python -m benchmarks.speed.paper_recipe [--epochs 100000]

The data is made up; speed does not depend on it. The exit status is 1 if a target is missed.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
import torch

from platctl.training.paper.update_rule import Network

SAMPLES, INPUTS, HIDDEN, PROPERTIES = 1879, 34, 25, 5
# A fifth of the heats calibrate the intervals, so this many leave 1,879 to learn from.
LOADED = 2349
RATE, MOMENTUM, ALPHA = 0.4, 0.6, 1.0
LEAST_RATIO, MOST_SECONDS = 300, 180


def made_up(samples):
    random = np.random.default_rng(0)
    x = random.uniform(-1.5, 1.5, (samples, INPUTS))
    signal = x[:, :8] @ random.normal(0, 0.2, (8, PROPERTIES))
    return x, 0.7 * np.tanh(signal + random.normal(0, 0.2, signal.shape))


def torch_epoch(x, y, start):
    """Plain torch: autograd, and one step of SGD after each sample."""
    layers = [torch.nn.Linear(len(weights) - 1, weights.shape[1]) for weights in start]
    for layer, weights in zip(layers, start, strict=True):
        layer.weight.data = torch.tensor(weights[:-1].T.copy(), dtype=torch.float32)
        layer.bias.data = torch.tensor(weights[-1], dtype=torch.float32)
    parameters = [parameter for layer in layers for parameter in layer.parameters()]
    optimiser = torch.optim.SGD(parameters, RATE * (1 - MOMENTUM), momentum=RATE * MOMENTUM)
    samples = list(zip(torch.tensor(x).float(), torch.tensor(y).float(), strict=True))
    started = time.process_time()
    for values, wanted in samples:
        for layer in layers:
            values = torch.tanh(layer(values) * (ALPHA / 2))
        optimiser.zero_grad()
        ((values - wanted).square().sum() / 2).backward()
        optimiser.step()
    return time.process_time() - started, layers[1].weight.detach().numpy().T


def kernel_epoch(x, y, start, epochs=1000):
    network = Network.of(*start)
    network.learn(x, y, 1, RATE, MOMENTUM, ALPHA)
    after_one = network.weights()[1][:-1]
    started = time.process_time()
    network.learn(x, y, epochs, RATE, MOMENTUM, ALPHA)
    return (time.process_time() - started) / epochs, after_one


def kernel_against_torch():
    torch.set_num_threads(1)
    x, y = made_up(SAMPLES)
    random = np.random.default_rng(1)
    start = random.random((INPUTS + 1, HIDDEN)), random.random((HIDDEN + 1, PROPERTIES))
    runs = [(torch_epoch(x, y, start), kernel_epoch(x, y, start)) for _ in range(3)]
    plain, kernel = (np.median([run[side][0] for run in runs]) for side in (0, 1))
    apart = abs(runs[0][0][1] - runs[0][1][1]).max()
    print(f"One epoch, CPU time: plain torch {plain * 1e3:.0f} ms, kernel {kernel * 1e3:.2f} ms")
    print(f"  {plain / kernel:.0f} times as fast (target {LEAST_RATIO})")
    print(f"  after one epoch their output weights differ by at most {apart:.0e}")
    return plain / kernel >= LEAST_RATIO and apart < 1e-3


def whole_process(epochs):
    x, y = made_up(LOADED)
    results = y * [5, 200, 200, 50, 10] + [12, 1200, 800, 320, 40]
    names = [*(f"p{n}" for n in range(INPUTS)), "A", "Rm", "Rp", "HB", "Z"]
    with tempfile.TemporaryDirectory() as folder:

        def platctl(*arguments):
            command = [sys.executable, "-m", "platctl_cli", "--db", f"{folder}/plant.db"]
            # An empty cache, so that the time includes compiling the kernel.
            environment = os.environ | {"NUMBA_CACHE_DIR": folder}
            return subprocess.run(
                [*command, *arguments], env=environment, check=True, capture_output=True, text=True
            ).stdout

        table = Path(folder) / "made-up.csv"
        pl.DataFrame(np.hstack([x, results]), names).write_csv(table)
        platctl("ingest", str(table))
        started, before = time.perf_counter(), os.times()
        platctl("train", "--recipe", "paper", "--verification", "0", "--epochs", str(epochs))
        seconds, cpu = time.perf_counter() - started, sum(os.times()[2:4]) - sum(before[2:4])
        size = (
            "SELECT max(samples), (SELECT count(*) FROM dataset_parameter WHERE kept), count(*)"
            " FROM model_accuracy WHERE split = 'training'"
        )
        learned = platctl("sql", size, "--format", "csv").splitlines()[1].replace(",", " x ")
    print(f"`platctl train --recipe paper`, {epochs:,} epochs on {learned}:")
    print(f"  {seconds:.0f} s (target {MOST_SECONDS} for 100,000 epochs), {cpu:.0f} s of CPU")
    return seconds <= MOST_SECONDS


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--epochs", type=int, default=100_000)
    epochs = parser.parse_args().epochs
    sys.exit(not all([kernel_against_torch(), whole_process(epochs)]))
