"""Advice on simulated plants with the habits of real ones, against their known truth.

    python -m benchmarks.advice.hard_plants [--habits grades step+wander all] [--seeds 0 1 2]

Each plant is loaded, trained and asked through the public API. Its store and its rows in
results.jsonl are kept in a folder, and a second run does only what is missing there.
"""

import argparse
import hashlib
import json
import os
import sys
import time
import traceback
import zlib
from concurrent.futures import ProcessPoolExecutor, as_completed
from multiprocessing import get_context
from pathlib import Path

import polars as pl

import platctl
from benchmarks import ROOT
from benchmarks.advice.hard_plants_measures import QUESTIONS
from platctl.simulation.hard.habits import Habit, habits_named
from platctl.simulation.hard.plant import HardPlant

OVERALL = "(pooled)"
SHARE, RATIO, POINTS = "{:.1%}", "{:.2f}", "{:+.1%}"
# Each measure's format, its meaning, and the least and most that meet its target.
TARGETS = {
    "inert supported": (SHARE, "`supported` verdicts that are on inert inputs", 0, 0.03),
    "top three": (SHARE, "true top three that are `supported` or `inseparable`", 0.85, 1),
    "coverage": (SHARE, "dated later heats inside their 90% interval", 0.87, 0.94),
    "grade coverage": (SHARE, "the same in each grade of 25 heats or more", 0.84, 1),
    "reported error": (RATIO, "reported mean absolute error ÷ that on later heats", 0.85, 1.15),
    "swings held": (SHARE, "real inputs' true swings inside their 90% interval", 0.88, 1),
    "proposal": (POINTS, "a proposal's true chance less its stated one", -0.03, 0.03),
    "false alarms": (SHARE, "`drift` alarms on 120 unchanged heats", 0, 0.03),
    "shifts found": (SHARE, "`drift` alarms on 120 heats shifted by 20 MPa", 0.85, 1),
}
FAILURES = {
    f"{group}: {kind}": (SHARE, f"the {kind} share of later heats {meaning}")
    for group, meaning in (
        ("high Rm", "above the bound or limit"),
        ("low A, high S", "that fail in A, in the fifth with the most S"),
        ("low A, other S", "that fail in A, in the rest"),
    )
    for kind in ("stated", "true")
}
FAILURES["S leads failures"] = SHARE, "plants where S is first and `supported` among A's failures"
OTHERS = {
    "only passes said": (SHARE, "plants where the export is said to hold only passes"),
    "error": ("{:.1f}", "mean absolute error on later heats, in the property's unit"),
    "swing size": (RATIO, "real inputs' swings ÷ their true ones"),
    "extrapolation": (SHARE, "later heats that are flagged"),
    "unseen flagged": (SHARE, "heats of a grade never made that are flagged"),
    "unseen coverage": (SHARE, "those heats inside their 90% interval"),
    "refused": (SHARE, "requests that got no proposal"),
    "proposal apart": (SHARE, "the mean distance between a proposal's true and stated chance"),
    "present chance": (POINTS, "the true chance of today's aims less the stated one"),
    "trial advised": (SHARE, "proposals with a move that is marked `trial_first`"),
}


def plant_of(habits, seed):
    """Each habit gets heats of its own, or one seed's luck would show in every line."""
    return HardPlant(
        habits, 1000 * zlib.crc32(" ".join(sorted(habits_named(habits))).encode()) + seed
    )


def trained_store(plant, path, steps):
    if not path.exists():
        draft = path.with_suffix(".part")
        for left in path.parent.glob(f"{draft.name}*"):
            left.unlink()
        platctl.ingest_frame(draft, plant.past, time="time")
        store, specs = platctl.open_store(draft), path.with_suffix(".toml")
        specs.write_text(plant.specs_toml(), "utf-8")
        platctl.load_specs(store, specs)
        platctl.train(store, settings={"steps": steps} if steps else None)
        platctl.back_up_store(store, path)
        for left in path.parent.glob(f"{draft.name}*"):
            left.unlink()
    return platctl.open_store(path)


def answers(habits, seed, questions, steps, folder):
    """A record for each question. One that fails is shown, and is asked again by the next run."""
    plant, records, start = plant_of(habits, seed), [], time.process_time()
    for question in questions:
        try:
            store = trained_store(plant, folder / f"{habits}-{seed}-{steps or 'full'}.db", steps)
            rows = [
                (*names, float(a), float(b)) for *names, a, b in QUESTIONS[question](plant, store)
            ]
        except Exception:
            print(f"{habits}, seed {seed}, {question}:", traceback.format_exc(), file=sys.stderr)
            continue
        seconds, start = time.process_time() - start, time.process_time()
        key = {"habits": habits, "seed": seed, "steps": steps, "question": question}
        records.append(key | {"seconds": round(seconds, 2), "rows": rows})
    return records


def wanted_records(path, options):
    lines = path.read_text("utf-8").splitlines() if path.exists() else []
    return {
        (record["habits"], record["seed"], record["question"]): record
        for record in map(json.loads, lines)
        if record["habits"] in options.habits and record["seed"] in options.seeds
        if record["question"] in options.only and record["steps"] == options.steps
    }


def run_missing(path, options):
    """Seed by seed, so that a run which is cut short has some of every habit."""
    done = wanted_records(path, options)
    os.environ |= dict.fromkeys(
        ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"), "1"
    )
    with ProcessPoolExecutor(options.jobs, get_context("spawn")) as pool:
        asked = {
            pool.submit(answers, habits, seed, missing, options.steps, path.parent): (habits, seed)
            for seed in options.seeds
            for habits in options.habits
            if (missing := [q for q in options.only if (habits, seed, q) not in done])
        }
        for count, answered in enumerate(as_completed(asked), 1):
            with path.open("a", encoding="utf-8") as file:
                file.writelines(json.dumps(record) + "\n" for record in answered.result())
            print(f"{count} of {len(asked)}:", *asked[answered], file=sys.stderr, flush=True)


def pooled(records):
    """By habits and measure: the value of each part, and the largest standard error between plants.

    The habits OVERALL hold the plants of all that can be mended, which evens out their luck.
    """
    rows = [(r["habits"], f"{r['habits']} {r['seed']}", *row) for r in records for row in r["rows"]]
    mendable = [row for row in rows if row[2] in TARGETS and not reacts(row[0])]
    if len({row[0] for row in mendable}) > 1:
        rows += [(OVERALL, *row[1:]) for row in mendable]
    frame = pl.DataFrame(rows, ["habits", "plant", "measure", "part", "sum", "of"], orient="row")
    plants = frame.group_by("habits", "plant", "measure", "part").sum()
    value = pl.col("sum").sum() / pl.col("of").sum()
    error = (pl.col("sum") - value * pl.col("of")).std() * pl.len().sqrt() / pl.col("of").sum()
    parts = plants.group_by("habits", "measure", "part").agg(value=value, error=error).fill_nan(0)
    found = parts.group_by("habits", "measure").agg(pl.col("value").sort(), pl.col("error").max())
    return {(habits, measure): figure for habits, measure, *figure in found.rows()}


def reacts(habits):
    return habits != OVERALL and Habit.REACTING in habits_named(habits)


def misses(habits, measure, values):
    """Records cannot show what reacting operators answer, so no target holds for causes there."""
    is_causal = measure in {"top three", "swings held", "proposal"}
    if measure not in TARGETS or (is_causal and reacts(habits)):
        return False
    *_, least, most = TARGETS[measure]
    return not least <= min(values) <= max(values) <= most


def cell(habits, measure, form, values, error):
    text = " to ".join(dict.fromkeys([form.format(values[0]), form.format(values[-1])]))
    if error and measure in TARGETS:
        text += f" ±{form.format(error).strip('+%')}"
    return text + " MISS" * misses(habits, measure, values)


def print_table(figures, all_habits, measures):
    shown = [name for name in measures if any((habits, name) in figures for habits in all_habits)]
    if not shown:
        return
    lines = [["habits", *shown]]
    for habits in all_habits:
        cells = [
            cell(habits, name, measures[name][0], *figures[habits, name])
            if (habits, name) in figures
            else ""
            for name in shown
        ]
        lines += [[habits, *cells]] * any(cells)
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    print()
    for line in lines:
        print("|", " | ".join(map(str.ljust, line, widths)), "|")
    print()
    for name in shown:
        form, meaning, *target = measures[name]
        aim = f"; target {' to '.join(map(form.format, target))}" if target else ""
        print(f"{name}: {meaning}{aim}")


def source_digest():
    """Results of other code must never be taken for this code's."""
    library = Path(platctl.__file__).parent
    files = sorted([*library.rglob("*.py"), *Path(__file__).parent.glob("hard_plants*.py")])
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:10]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    every = ["none", *map(str, Habit), "all"]
    parser.add_argument("--habits", nargs="+", default=every, help=", ".join(every))
    parser.add_argument("--seeds", type=int, nargs="+", default=range(1000, 1010))
    parser.add_argument("--steps", type=int, help="of training; by default the product's")
    parser.add_argument("--only", nargs="+", choices=QUESTIONS, default=list(QUESTIONS))
    parser.add_argument("--jobs", type=int, default=1, help="plants at a time")
    parser.add_argument("--folder", type=Path, help="by default, one for this state of the code")
    options = parser.parse_args()
    for habits in options.habits:
        try:
            habits_named(habits)
        except platctl.UsageError as error:
            parser.error(str(error))
    path = (options.folder or ROOT / "build" / "hard_plants" / source_digest()) / "results.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    print(f"Each plant's rows go to {path}", file=sys.stderr)
    run_missing(path, options)

    records = wanted_records(path, options).values()
    print(f"Simulated data, pooled over the seeds {', '.join(map(str, options.seeds))}.")
    print("A range spans the properties or grades, and each must meet the target.")
    print("± is the standard error, from the differences between the plants.")
    figures = pooled(records) if any(record["rows"] for record in records) else {}
    for measures in (TARGETS, FAILURES, OTHERS):
        print_table(figures, [*options.habits, OVERALL], measures)
    missed = sum(misses(*key, values) for key, (values, _) in figures.items() if OVERALL not in key)
    seconds = sum(record["seconds"] for record in records)
    print(f"\nTargets missed: {missed}. CPU time: {seconds:.0f} s.")
    if failed := len(options.habits) * len(options.seeds) * len(options.only) - len(records):
        sys.exit(f"{failed} questions ended in an error, and are not in these figures.")


if __name__ == "__main__":
    main()
