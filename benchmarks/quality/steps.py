"""How often a control chart cries wolf on a steady plant, and how well it dates a planted step.

All plants are simulated. Their heats scatter by 1 in all, of which campaigns have a share.
"""

import argparse

import numpy as np

from platctl.analysis.quality.control.limits import SIGMAS, control_limits, ewma
from platctl.analysis.quality.control.readings import Readings
from platctl.analysis.quality.control.signals import tally, tally_of_runs
from platctl.analysis.quality.steps import find_steps

# Heats, the heats of a campaign, the campaigns' share of the variance, and whether lengths vary.
PLANTS = {
    "600 heats, no campaigns": (600, 1, 0.0, False),
    "600 heats, mild campaigns of 30": (600, 30, 0.2, False),
    "600 heats, strong campaigns of 30": (600, 30, 0.7, False),
    "600 heats, campaigns of about 8": (600, 8, 0.5, True),
    "600 heats, strong campaigns of about 30": (600, 30, 0.7, True),
    "200 heats, no campaigns": (200, 1, 0.0, False),
    "200 heats, mild campaigns of 30": (200, 30, 0.2, False),
    "200 heats, strong campaigns of 30": (200, 30, 0.7, False),
}


def steady(seed, heats, length, share, irregular):
    random = np.random.default_rng(seed)
    campaign = (np.arange(heats) + random.integers(length)) // length
    if irregular:
        campaign = np.cumsum(random.random(heats) < 1 / length)
    offsets = random.normal(size=campaign.max() + 1)[campaign]
    return np.sqrt(share) * offsets + np.sqrt(1 - share) * random.normal(size=heats)


def false_alarms(values):
    """A step, the share of later heats that signal, and more signals than chance."""
    heats = np.arange(len(values))
    readings = Readings(values, heats, values * np.nan, heats * 0)
    limits, everyone = control_limits(readings, heats < len(heats) // 2), heats >= 0
    gaps = values - limits.centre
    signals, smooth = (
        abs(gaps) > SIGMAS * limits.sigma,
        abs(ewma(gaps)) > SIGMAS * limits.smooth_sigma,
    )
    tallies = tally(signals, limits, everyone), tally_of_runs(smooth, limits, everyone)
    too_many = any(each.is_beyond_chance for each in tallies)
    return bool(find_steps(values)), signals[len(heats) // 2 :].mean(), too_many


def planted(values, size):
    """For a step before the last fifth: how far off the date is, and whether intervals hold."""
    at = len(values) * 4 // 5
    steps = find_steps(values + size * (np.arange(len(values)) >= at))
    if step := min(steps, key=lambda each: abs(each.at - at), default=None):
        return (
            abs(step.at - at),
            step.earliest <= at <= step.latest,
            abs(step.size - size) < step.margin,
        )
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--size", type=float, default=2.0, help="of the planted step")
    given = parser.parse_args()
    for name, plant in PLANTS.items():
        plants = [steady(seed, *plant) for seed in range(given.seeds)]
        steps, signals, too_many = np.mean(list(map(false_alarms, plants)), axis=0)
        print(f"{name}: false step {steps:.1%}, heats that signal {signals:.2%},", end=" ")
        print(f"called more than chance {too_many:.1%}")
        if found := [each for values in plants if (each := planted(values, given.size))]:
            off, dated, sized = np.array(found).T
            print(
                f"  planted step found {len(found) / len(plants):.0%}; of those, 90% are within"
                f" {np.quantile(off, 0.9):.0f} heats; the 90% intervals hold the date"
                f" {dated.mean():.0%} and the size {sized.mean():.0%}"
            )


if __name__ == "__main__":
    main()
