import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

import platctl
from platctl.training.paper.update_rule import Network, _tanh


def problem(hidden, samples=12):
    random = np.random.default_rng(hidden)
    x, y = random.uniform(-1.5, 1.5, (samples, 6)), random.uniform(-0.7, 0.7, (samples, 3))
    y[random.random(y.shape) < 0.3] = np.nan
    return x, y, random.normal(0, 0.4, (7, hidden)), random.normal(0, 0.4, (hidden + 1, 3))


def test_one_neuron_takes_the_check_values():
    # The output neuron sees two inputs of 1: its bias, and a hidden unit that is saturated.
    network = Network.of(np.array([[100.0], [0.0]]), np.array([[0.5], [0.5]]))
    for expected in (0.47092552, 0.43559780):
        network.learn(np.ones((1, 1)), np.zeros((1, 1)), 1, 0.4, 0.6, 1.0)
        assert network.weights()[1][:, 0] == pytest.approx([expected] * 2, abs=1e-7)


@pytest.mark.parametrize("hidden", [1, 25, 31, 32, 70])
def test_the_kernel_agrees_with_autograd(hidden):
    x, y, first, second = problem(hidden)
    rate, momentum, alpha = 0.5, 0.7, 1.3
    layers = [torch.tensor(layer, requires_grad=True) for layer in (first, second)]
    changes = [0, 0]
    for values, wanted in list(zip(torch.tensor(x), torch.tensor(y), strict=True)) * 3:
        for layer in layers:
            values = torch.tanh(alpha * (values @ layer[:-1] + layer[-1]) / 2)
        known = ~wanted.isnan()
        gradients = torch.autograd.grad((values[known] - wanted[known]).square().sum() / 2, layers)
        for at, gradient in enumerate(gradients):
            changes[at] = rate * momentum * changes[at] - rate * (1 - momentum) * gradient
            layers[at].data += changes[at]
    network = Network.of(first, second)
    network.learn(x, y, 3, rate, momentum, alpha)
    for found, expected, start in zip(network.weights(), layers, (first, second), strict=True):
        assert found == pytest.approx(expected.detach().numpy(), abs=3e-6)
        assert abs(found - start).max() > 0.01


def test_cutting_the_epochs_into_blocks_changes_no_bit():
    x, y, *start = problem(25)
    whole, blocks = Network.of(*start), Network.of(*start)
    whole.learn(x, y, 50, 0.4, 0.6, 1.0)
    for epochs in (0, 1, 19, 30):
        blocks.learn(x, y, epochs, 0.4, 0.6, 1.0)
    assert np.array_equal(whole.first, blocks.first)
    assert np.array_equal(whole.second, blocks.second)


def test_no_change_decays_into_a_denormal():
    x, y, *start = problem(25, samples=66)
    y[0], y[1:] = 0.5, np.nan
    network = Network.of(*start)
    network.learn(x, y, 1, 0.4, 0.6, 1.0)
    for changes in (network.first_change, network.second_change):
        assert abs(changes[changes != 0]).min() > np.finfo(np.float32).tiny


def test_the_activation_is_tanh():
    z = np.linspace(-20, 20, 20_001, dtype=np.float32)
    found = np.array([_tanh(value) for value in z])
    assert found == pytest.approx(np.tanh(z.astype(float)), abs=5e-7)
    assert abs(found).max() <= 1


def test_an_install_with_nowhere_to_cache_compiles_in_silence(tmp_path):
    package = tmp_path / "platctl"
    shutil.copytree(
        Path(platctl.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__")
    )
    # A file in a folder's place stops even root.
    blocked = package / "training" / "__pycache__"
    blocked.touch()
    places = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "LOCALAPPDATA", "NUMBA_CACHE_DIR"], blocked)
    code = (
        "import numpy, platctl.training.paper.update_rule as k;"
        "print(k.__file__, round(k._tanh(numpy.float32(1)), 4))"
    )
    environment = os.environ | {name: str(path) for name, path in places.items()}
    done = subprocess.run(
        [sys.executable, "-c", code], env=environment, capture_output=True, text=True
    )
    assert (done.stdout, done.stderr) == (
        f"{package / 'training/paper/update_rule.py'} 0.7616\n",
        "",
    )
