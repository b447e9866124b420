"""Do plant trials find the truth where the records mislead, and nothing where there is nothing?

    python -m benchmarks.practice.trials

Every trial is planned, assigned, loaded and analysed through the API, on simulated plants.
"""

import time
from collections import defaultdict
from statistics import median

import numpy as np
import polars as pl

import platctl
from benchmarks.practice.plants import parser_for, trained_plant
from platctl.simulation.hard.habits import LAB_SCATTER
from platctl.simulation.hard.inputs import INPUTS

HEATS, GRADE = 24, "A"
INERT = "Cu", "casting_speed", "reheating_time", "mould_level"
TIMED = ["V"], ["V", "Cr"], ["V", "Cr", "Mn", "C"]


def true_effect(plant, name, low, high):
    usual = plant.later(500, grade=GRADE, complete=True)
    ends = (usual.with_columns(pl.col(name) + aim - plant.aims()[name]) for aim in (low, high))
    return float(np.diff([plant.mean(rows)["Rm"].mean() for rows in ends]).item())


def unswayed(plant, heats, stream, aims):
    """The same heats, had the operators left V alone: its miss then tells nothing of the unseen
    cause, which still weakens the steel."""
    other = plant.later(len(heats), stream=stream + 10**6, grade=GRADE, aims=aims)
    moved = heats.with_columns(other["V"])
    gain = plant.mean(moved)["Rm"] - plant.mean(heats)["Rm"]
    return moved.with_columns((pl.col("Rm") + gain).round())


def carried_out(plant, store, trials):
    """The analysis of each trial, given its plan's arguments and whether operators still react."""
    made, first = [], len(platctl.list_trials(store))
    for number, (asked, reacts) in enumerate(trials, first):
        plan = platctl.plan_trial(store, name=f"T{number}", grade=GRADE, **asked)
        aims = plan.rows[list(plan.columns)].to_dicts()
        heats = plant.later(len(aims), stream=number, grade=GRADE, aims=aims, complete=True)
        heats = plant.exported(heats if reacts else unswayed(plant, heats, number, aims))
        heats = heats.with_columns(heat=f"T{number}-" + pl.col("heat"))
        platctl.assign_trial(store, plan.name, heats["heat"].to_list())
        made.append((plan, heats))
    platctl.ingest_frame(
        store, pl.concat(heats for _, heats in made), name=f"T{first}", time="time"
    )
    return [(plan, platctl.analyse_trial(store, plan.name, save=False).rows) for plan, _ in made]


def signs(plant, store, count, found):
    aim = plant.aims()["V"]
    half = round(0.01 * LAB_SCATTER["Rm"] / true_effect(plant, "V", aim - 0.005, aim + 0.005), 4)
    stated = f"V={aim - half:.4f}:{aim + half:.4f}"
    kinds = {
        "two lab deviations, operators still react": (stated, True),
        "two lab deviations, operators leave V alone": (stated, False),
        "default levels, operators still react": ("V", True),
    }
    for kind, (vary, reacts) in kinds.items():
        trials = carried_out(plant, store, [({"vary": vary, "heats": HEATS}, reacts)] * count)
        true = true_effect(plant, "V", *trials[0][0].varied["low_level", "high_level"].row(0))
        for _, rows in trials:
            row = rows.row(0, named=True)
            found[kind].append(
                {"true effect": true, "estimate": row["effect"], "model's": row["model_effect"]}
                | {"true sign": row["effect"] > 0, "refuted": row["verdict"] == "refuted"}
                | {"both": row["effect"] > 0 and row["verdict"] == "refuted"}
                | {"excludes 0": row["low"] > 0, "holds truth": row["low"] <= true <= row["high"]}
            )


def inert(plant, store, count, found):
    """Each trial varies one or two inert parameters, in 12 heats."""
    choices = [[name] for name in INERT] + [list(INERT[:2]), list(INERT[2:])]
    asked = [({"vary": choices[number % len(choices)]}, True) for number in range(count)]
    for _, rows in carried_out(plant, store, asked):
        found.append(
            {verdict: verdict in rows["verdict"] for verdict in ("confirmed", "refuted")}
            | {"excludes 0": bool(((rows["low"] > 0) | (rows["high"] < 0)).any())}
        )


def safety_and_speed(plant, store, chances, ratios):
    """With a limit that about nineteen heats in twenty meet today."""
    least = round(plant.tests.filter(grade=GRADE)["Rm"].tail(100).quantile(0.03))
    for vary in TIMED:
        asked, seconds = {"grade": GRADE, "vary": vary, "require": f"Rm>={least}"}, []
        name = f"timed {len(vary)}"
        platctl.plan_trial(store, save=False, confidence=0.5, **asked)  # opens the model for both
        try:
            for function, own in (platctl.optimize, {}), (platctl.plan_trial, {"name": name}):
                start = time.process_time()
                plan = function(store, **asked, **own)
                seconds.append(time.process_time() - start)
        except platctl.InfeasibleError:
            continue
        ratios[len(vary)].append(seconds[1] / seconds[0])
        for run in plan.rows.to_dicts():
            aims = {name: run[name] for name in INPUTS if name in run}
            true = plant.chance({"Rm": (least, None)} | plant.limits(GRADE), GRADE, aims)
            chances.append({"stated": run["chance"], "true": true, "over half": true > 0.5})


def told(rows):
    means = pl.DataFrame(rows).mean().row(0, named=True)
    return ", ".join(f"{name} {mean:.3f}" for name, mean in means.items()) + f" (n = {len(rows)})"


def main():
    parser = parser_for(__doc__)
    parser.add_argument(
        "--trials", type=int, default=40, help="of each kind on a plant; half for inert"
    )
    options = parser.parse_args()
    found, nothing, chances, ratios = defaultdict(list), defaultdict(list), [], defaultdict(list)
    for habits in ("reacting", *options.habits):
        for seed in options.seeds:
            with trained_plant(habits, seed, options.folder) as (plant, store):
                if habits == "reacting":
                    signs(plant, store, options.trials, found)
                else:
                    safety_and_speed(plant, store, chances, ratios)
                inert(plant, store, options.trials // 2, nothing[habits])
    for kind, rows in found.items():
        print(f"{kind}: {told(rows)}")
    nothing["pooled"] = [row for rows in nothing.values() for row in rows]
    for habits, rows in nothing.items():
        print(f"inert, {habits}: {told(rows)}")
    print(f"chances of the runs: {told(chances)}" if chances else "no run had a limit")
    for count, own in ratios.items():
        figures = f"median {median(own):.2f}, most {max(own):.2f} (n = {len(own)})"
        print(f"CPU time of plan ÷ optimize, {count} varied: {figures}")


if __name__ == "__main__":
    main()
