"""False alarms of the review in quiet weeks, and how often it finds a planted shift.

    python -m benchmarks.quality.review [PLANTS]

Each simulated plant (see wide_plant.py) has 28 weeks of past and 20 that are reviewed, so the ten
plants give 200 quiet weeks. A second copy of each has a shift of two standard deviations over 20
heats in ten of those weeks, each in another deciding parameter. Every other pair of plants has a
model, trained on its past. Last come quiet weeks of plants that have only six weeks of past.
"""

import sys
import tempfile
from collections import Counter
from datetime import timedelta
from pathlib import Path

from rich.progress import track

import platctl
from benchmarks.quality.wide_plant import EFFECTS, Shift, days_of, loaded, tests_of

PAST, REVIEWED, SHORT_PAST = 28, 20, 6


def store_of(folder, seed, shifts):
    folder.mkdir()
    store = loaded(folder, tests_of(seed, PAST + REVIEWED, shifts))
    if has_model(seed):
        last = days_of(PAST)["since"] - timedelta(days=1)
        platctl.train(store, platctl.Request(until=last))
    return store


def has_model(seed):
    return seed % 4 >= 2


def main():
    plants, counts, alarms = int(sys.argv[1]) if sys.argv[1:] else 10, Counter(), []
    for seed in track(range(plants), "Plants"):
        kind = "with a model" if has_model(seed) else "without a model"
        shifts = [
            Shift(name, PAST + 2 * at + 1, (-1) ** (at + seed)) for at, name in enumerate(EFFECTS)
        ]
        with tempfile.TemporaryDirectory() as scratch:
            quiet = store_of(Path(scratch) / "quiet", seed, ())
            for week in range(PAST, PAST + REVIEWED):
                found = platctl.review(quiet, **days_of(week), save=False)
                counts[kind, "quiet weeks"] += 1
                counts[kind, "of them reporting a change"] += not found.is_quiet
                alarms += [each.title for each in found.findings if each.is_change]
            shifted = store_of(Path(scratch) / "shifted", seed, shifts)
            for shift in shifts:
                found = platctl.review(shifted, **days_of(shift.week), save=False)
                changes = [each.name for each in found.findings if each.is_change]
                counts[kind, "planted shifts"] += 1
                counts[kind, "of them leading a finding"] += shift.parameter in changes
    for seed in track(range(100, 100 + 6 * plants), "Young plants"):
        with tempfile.TemporaryDirectory() as scratch:
            store = loaded(Path(scratch), tests_of(seed, SHORT_PAST + 1))
            found = platctl.review(store, **days_of(SHORT_PAST), save=False)
        counts["with a short past", "quiet weeks"] += 1
        counts["with a short past", "of them reporting a change"] += not found.is_quiet
    for (kind, what), count in counts.items():
        print(f"{kind}: {count} {what}")
    print("Targets: at most 10% of quiet weeks, and at least 90% of planted shifts.")
    print("The false alarms:", *alarms, sep="\n  ")


if __name__ == "__main__":
    main()
