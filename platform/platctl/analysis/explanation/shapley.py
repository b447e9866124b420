"""Shapley values: the gap between two points' predictions, shared fairly among the inputs."""

from collections.abc import Callable
from math import comb

import numpy as np

from platctl.numerics.arrays import Floats, Integers, Mask

Function = Callable[[Floats], Floats]  # (rows, inputs) to (rows, outputs)


def shapley(function: Function, base: Floats, x: Floats, orders: int, seed: int) -> Floats:
    """(inputs, outputs), adding up to function(x) − function(base).

    Every mix of the two points is run if that costs no more than `orders` random orders and their
    reverses. Those are exact too where inputs interact only in pairs.
    """
    differing = np.flatnonzero(x != base)
    count = len(differing)

    def mixed(from_x: Mask) -> Floats:
        rows = np.tile(base, (len(from_x), 1))
        rows[:, differing] = np.where(from_x, x[differing], base[differing])
        return function(rows)

    if 2**count <= 2 * orders * (count + 1):
        shares = _of_every_mix(mixed, count)
    else:
        shares = _of_random_orders(mixed, count, orders, np.random.default_rng(seed))
    values = np.zeros((len(x), shares.shape[1]))
    values[differing] = shares
    return values


def _of_every_mix(mixed: Callable[[Mask], Floats], count: int) -> Floats:
    mixes = np.arange(2**count)
    from_x = (mixes[:, None] >> np.arange(count) & 1).astype(bool)
    values = mixed(from_x)
    weights = np.array([1 / (count * comb(count - 1, size)) for size in range(count)])
    shares = np.zeros((count, values.shape[1]))
    for at in range(count):
        without = mixes[~from_x[:, at]]
        gains = values[without + (1 << at)] - values[without]
        shares[at] = weights[from_x[without].sum(axis=1)] @ gains
    return shares


def _of_random_orders(
    mixed: Callable[[Mask], Floats], count: int, orders: int, random: np.random.Generator
) -> Floats:
    turns = random_turns(count, orders, random)
    shares: Floats = gains_along(lambda from_x: mixed(from_x.reshape(-1, count)), turns).mean(0)
    return shares


def random_turns(count: int, orders: int, random: np.random.Generator) -> Integers:
    """(2 × orders, inputs): when each input takes its new value. The reverses come second."""
    turns = random.permuted(np.tile(np.arange(count), (orders, 1)), axis=1)
    return np.vstack([turns, count - 1 - turns])


def gains_along(mixed: Callable[[Mask], Floats], turns: Integers) -> Floats:
    """(orders, inputs, outputs): what each input adds at its turn.

    `mixed` takes (orders, stages, inputs), true for a new value, and gives a row for each stage.
    """
    stages = turns.shape[1] + 1
    values = mixed(turns[:, None] < np.arange(stages)[:, None]).reshape(len(turns), stages, -1)
    return np.take_along_axis(np.diff(values, axis=1), turns[..., None], axis=1)
