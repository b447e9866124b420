"""A simulated, steady plant with 123 parameters, campaigns and four grades.

Forty parameters are set anew in each campaign, five wander, thirteen are skewed, ten are coarsely
rounded, and the others vary from heat to heat. Ten of those decide the two properties, which also
have an unrecorded offset in each campaign.
"""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

import numpy as np
import polars as pl

import platctl

NAMES = [f"p{number:03}" for number in range(1, 124)]
# What one standard deviation of each deciding parameter adds to Rm in MPa, and to A in points.
EFFECTS = {
    name: (strength, -0.03 * strength)
    for name, strength in zip(NAMES, (14, -12, 10, 9, -8, 7, 6, -6, 5, 5), strict=False)
}
HEATS_A_WEEK = 21
_SET_POINTS, _WANDERING, _SKEWED, _ROUNDED = (
    slice(83, 123),
    slice(78, 83),
    slice(65, 78),
    slice(55, 65),
)
_FIRST_CAST = datetime(2024, 1, 1, 6)
_GRADES = {"A": 0, "B": 30, "C": 60, "D": 90}
SPECS = "".join(
    f"[grades.{grade}.properties]\nRm = {{ min = {925 + offset}, max = {1085 + offset} }}\n"
    "A = { min = 11 }\n"
    for grade, offset in _GRADES.items()
)


@dataclass(frozen=True)
class Shift:
    """Two standard deviations of a parameter, in the last 20 heats of a week."""

    parameter: str
    week: int
    sign: int = 1


def days_of(week):
    first = date(2024, 1, 1) + timedelta(weeks=week)
    return {"since": first, "until": first + timedelta(days=6)}


def tests_of(seed, weeks, shifts=()):
    """Two tests of each heat. Odd seeds have campaigns of irregular length, each of one grade."""
    random, count = np.random.default_rng(seed), weeks * HEATS_A_WEEK
    campaign = (np.arange(count) + random.integers(30)) // 30
    grade = random.integers(4, size=count)
    if seed % 2:
        campaign = np.cumsum(random.random(count) < 1 / 20)
        grade = grade[campaign]
    x, shared = random.normal(size=(2, count, len(NAMES)))
    x[:, _SET_POINTS] = 0.3 * x[:, _SET_POINTS] + shared[campaign, _SET_POINTS]
    x[:, _WANDERING] = 0.3 * x[:, _WANDERING] + 0.1 * shared[:, _WANDERING].cumsum(axis=0)
    x[:, _SKEWED] = np.exp(0.6 * x[:, _SKEWED])
    x[:, _ROUNDED] = 2 * (x[:, _ROUNDED] / 2).round()
    for shift in shifts:
        end = (shift.week + 1) * HEATS_A_WEEK
        x[end - 20 : end, NAMES.index(shift.parameter)] += 2 * shift.sign
    results = x[:, : len(EFFECTS)] @ np.array([*EFFECTS.values()]) + [1000, 15]
    results += (random.normal(size=(count, 2))[campaign] + random.normal(size=(count, 2))) * [
        8,
        0.3,
    ]
    results[:, 0] += np.array([*_GRADES.values()])[grade]
    x += random.normal(0, 2, (4, len(NAMES)))[grade] * (np.arange(len(NAMES)) >= 40)
    heat = np.repeat(np.arange(count), 2)
    results = results[heat] + random.normal(size=(len(heat), 2)) * [8, 0.6]
    keys = {
        "heat": [f"H{100_001 + at}" for at in heat],
        "sample": ["S1", "S2"] * count,
        "grade": np.array([*_GRADES])[grade[heat]],
        "time": [_FIRST_CAST + timedelta(hours=8 * int(at)) for at in heat],
    }
    inputs = dict(zip(NAMES, (100 + 3 * x[heat]).round(2).T, strict=True))
    return pl.DataFrame(keys | inputs | {"Rm": results[:, 0].round(), "A": results[:, 1].round(1)})


def loaded(folder, tests):
    store = platctl.open_store(folder / "plant.db", create=True)
    roles = {role: role for role in ("heat", "sample", "grade", "time")}
    platctl.ingest_frame(store, tests, name="simulated", **roles)
    (folder / "specs.toml").write_text(SPECS)
    platctl.load_specs(store, folder / "specs.toml")
    return store
