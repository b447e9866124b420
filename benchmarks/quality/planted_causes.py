"""Does `explain --since` put a planted cause first, among 123 simulated parameters?

Each plant trains one model on its first weeks, and then goes on. Every third week, a deciding
parameter moves by two standard deviations for 20 heats. The weeks between are quiet. Near the end,
four weeks make one grade alone, and in the last week Rm steps up for no recorded reason. The time
before a week holds the earlier planted shifts, which makes the later ones harder to find.
"""

import argparse
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import polars as pl

import platctl
from benchmarks.quality.wide_plant import EFFECTS, Shift, days_of, loaded, tests_of

LEARNED_WEEKS = 30
STEP = 45  # MPa, about one and a half standard deviations of the heats of a grade
ROLES = {role: role for role in ("heat", "sample", "grade", "time")}


def within(first, last):
    return pl.col("time").dt.date().is_between(days_of(first)["since"], days_of(last)["until"])


def measure(seed, count, settings, folder):
    """Each figure's outcomes."""
    names = np.resize(np.random.default_rng(seed).permutation([*EFFECTS]), count).tolist()
    shifts = [Shift(name, LEARNED_WEEKS + 3 * at + 2, (-1) ** at) for at, name in enumerate(names)]
    mixed, stepped = shifts[-1].week + 1, shifts[-1].week + 5
    tests = tests_of(seed, stepped + 1, shifts)
    mixing = within(mixed, stepped - 1)
    grade = tests.filter(mixing, pl.col("grade").is_in(["A", "D"]))["grade"].mode().sort().head(1)
    tests = tests.filter(~mixing | pl.col("grade").is_in(grade.implode()))
    tests = tests.with_columns(pl.col("Rm") + STEP * within(stepped, stepped))
    store = loaded(folder, tests.filter(within(0, LEARNED_WEEKS - 1)))
    model = platctl.train(store, settings=settings).model
    platctl.ingest_frame(store, tests.filter(within(LEARNED_WEEKS, stepped)), name="later", **ROLES)
    found = defaultdict(list)

    def explained(first, last, *properties):
        days = {"since": days_of(first)["since"], "until": days_of(last)["until"]}
        return platctl.explain(store, **days, properties=properties, model=model, save=False).rows

    for shift in shifts:
        rows = explained(shift.week, shift.week, "Rm")
        found["planted cause first, Rm named"].append(rows["parameter"][0] == shift.parameter)
        start, first = time.process_time(), explained(shift.week, shift.week)["parameter"][0]
        found["CPU seconds"].append(time.process_time() - start)
        found["planted cause first, no property named"].append(first == shift.parameter)
        true = 2 * shift.sign * EFFECTS[shift.parameter][0] * 20 / 21
        for low, high in rows.filter(parameter=shift.parameter)["low", "high"].rows():
            found["its 90% interval holds the planted effect"].append(low <= true <= high)
        for week in shift.week - 2, shift.week - 1:
            quiet = explained(week, week, "Rm")
            named = quiet.filter(kind="parameter", verdict="clear")
            found["quiet weeks with a clear parameter"].append(len(named) > 0)
            rest = quiet.filter(kind="unexplained")["verdict"][0]
            found["quiet weeks with a clear unexplained part"].append(rest == "clear")
            found["quiet weeks whose unexplained interval holds 0"].append(rest == "chance")
            holds = quiet["same_mix_verdict"][0] == "chance"
            found["quiet weeks whose interval at the same mix holds 0"].append(holds)
    if len(grade):
        found["grade mix first"].append(explained(mixed, stepped - 1, "Rm")["kind"][0] == "grade")
    kind = explained(stepped, stepped, "Rm")["kind"][0]
    found["unrecorded step first, as unexplained"].append(kind == "unexplained")
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--shifts", type=int, default=20, help="in each plant")
    parser.add_argument("--steps", type=int, help="of training; by default the product's")
    given = parser.parse_args()
    settings, found = {"steps": given.steps} if given.steps else {}, defaultdict(list)
    for seed in range(given.first_seed, given.first_seed + given.seeds):
        with tempfile.TemporaryDirectory() as folder:
            for name, outcomes in measure(seed, given.shifts, settings, Path(folder)).items():
                found[name] += outcomes
    for name, outcomes in found.items():
        print(f"{name}: {np.mean(outcomes):.3f} (of {len(outcomes)})")


if __name__ == "__main__":
    main()
