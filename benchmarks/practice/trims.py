"""Ladle trims on simulated plants with known truth: do they pass as stated, and what do they cost?

    python -m benchmarks.practice.trims [--habits none all] [--seeds 0 1] [--heats 8]

Each grade gets limits on C, Mn, Cr and V, 2.5 standard deviations either side of its aims, and the
least Rm that its usual practice meets nine times in ten. Later heats, which the model never saw,
are trimmed as a melt of 50 t:

- `lean`: each of those elements is first lowered by 0 to 3 standard deviations, at random.
- `as made`: the analysis is left as it is, and Rm must be 20 MPa higher.

The true optimum is the cheapest mix that keeps the composition limits and has a true chance of
90%. SLSQP finds it on the plant's own formulas, with a mass balance of this file's own. It is bound
neither by the training range nor by what is established. A second optimum must also lie among
the training heats, as a trim must, with the later steps at their aims.
"""

import time

import numpy as np
import polars as pl
from scipy.optimize import brentq, minimize
from scipy.special import ndtri

import platctl
from benchmarks.practice.plants import parser_for, trained_plant
from platctl.simulation.grades import ADDITIONS, RECOVERIES, limit_lines

WEIGHT, CONFIDENCE = 50_000, 0.9
ALLOYED = ["C", "Mn", "Cr", "V"]
ELEMENTS = [*ALLOYED, "S", "Cu"]
USABLE = [name for name, (_, held) in ADDITIONS.items() if held.keys() & {*ALLOYED}]
PRICES = np.array([ADDITIONS[name][0] for name in USABLE])
BRINGS = np.array(
    [[ADDITIONS[n][1].get(e, 0) * RECOVERIES.get(e, 1) for e in ELEMENTS] for n in USABLE]
)
CASES = {"lean": (3.0, 0), "as made": (0.0, 20)}  # deviations lower at most, and MPa more


def after(analysis, kg):
    return (WEIGHT * analysis + kg @ BRINGS) / (WEIGHT + kg.sum())


def true_chance(plant, grade, limits, analysis):
    aims = dict(zip(ELEMENTS, analysis, strict=True))
    return plant.chance(limits, grade, aims, dict.fromkeys(ELEMENTS, 0.0))


def windows(plant, grade):
    aims = plant.aims(grade)
    return {
        e: tuple(round(aims[e] + s * plant.scatter[e], 4) for s in (-2.5, 2.5)) for e in ALLOYED
    }


def least_strength(plant, grade):
    def surplus(least):
        return plant.chance({"Rm": (least, None)}, grade) - CONFIDENCE

    return round(brentq(surplus, 800, 1400, xtol=0.5))


def optimum(plant, predictor, grade, limits, analysis):
    """The least cost for the composition, with Rm, and inside the data. None if there is none."""
    low, high = np.array([*windows(plant, grade).values()]).T
    unit, size = (
        (high - low) / 5,
        np.array([10 if n in ("carburiser", "FeV") else 50 for n in USABLE]),
    )

    def inside(x):
        landed = after(analysis, x * size)[: len(ALLOYED)]
        return np.r_[(landed - low) / unit, (high - landed) / unit]

    def passes(x):
        chance = true_chance(plant, grade, limits, after(analysis, x * size))
        return ndtri(np.clip(chance, 1e-12, 1 - 1e-12)) - ndtri(CONFIDENCE)

    def known(x):
        values = plant.aims(grade) | dict(zip(ELEMENTS, after(analysis, x * size), strict=True))
        return 1 - predictor.novelty(np.array([[values[v.name] for v in predictor.model.inputs]]))

    costs, start, slope = [], np.zeros(len(USABLE)), PRICES * size / 20
    for rules in ([inside], [inside, passes], [inside, passes, known]):
        if len(costs) == 2 and known(start) >= 0:
            return [*costs, costs[-1]]
        found = minimize(
            lambda x: slope @ x,
            start,
            jac=lambda _: slope,
            method="SLSQP",
            bounds=[(0, 30)] * len(USABLE),
            constraints=[{"type": "ineq", "fun": rule} for rule in rules],
            options={"maxiter": 25, "ftol": 1e-5},
        )
        if min(np.min(rule(found.x)) for rule in rules) < -1e-3:
            return [*costs, None, None, None][:3]
        costs, start = [*costs, round(20 * float(found.fun), 2)], found.x
    return costs


def trims(plant, store, count):
    lines = []
    for grade in plant.grades:
        lines += limit_lines(grade, "composition", windows(plant, grade))
    platctl.load_specs(store, plant.specs_toml().encode())
    platctl.load_specs(store, "\n".join(lines).encode())
    least = {grade: least_strength(plant, grade) for grade in plant.grades}
    rng, predictor = np.random.default_rng(plant.seed), platctl.open_model(store).predictor
    for stream, (case, (leaner, more)) in enumerate(CASES.items()):
        for heat in plant.later(stream=stream, complete=True).head(count).to_dicts():
            grade, limits = heat["grade"], {"Rm": (least[heat["grade"]] + more, None)}
            lower = {e: rng.uniform(0, leaner) * plant.scatter[e] for e in ALLOYED}
            analysis = np.array([round(heat[e] - lower.get(e, 0), 4) for e in ELEMENTS])
            costs = optimum(plant, predictor, grade, limits, analysis)
            row = dict(zip(("plain", "best", "known"), costs, strict=True), case=case)
            start = time.process_time()
            try:
                found = platctl.trim(
                    store,
                    tonnes=WEIGHT / 1000,
                    grade=grade,
                    changes=dict(zip(ELEMENTS, analysis.tolist(), strict=True)),
                    require=f"Rm>={limits['Rm'][0]}",
                    save=False,
                )
            except platctl.InfeasibleError as error:
                yield row | {"refused": "too high" if "too_high" in error.fields else "other"}
                continue
            seconds, weights = (
                time.process_time() - start,
                dict(found.rows["addition", "kg"].rows()),
            )
            landed = after(analysis, np.array([weights[name] for name in USABLE]))
            low, high = np.array([*windows(plant, grade).values()]).T
            yield row | {
                "cost": found.cost,
                "stated": found.chance,
                "true": true_chance(plant, grade, limits, landed),
                "off": bool(((landed[:4] < low - 1e-9) | (landed[:4] > high + 1e-9)).any()),
                "seconds": seconds,
            }


def figures(rows, *keys):
    cost, best, added = pl.col("cost"), pl.col("best"), pl.col("cost") > 0
    ratio, binds = cost / best, best > 1.001 * pl.col("plain") + 0.01
    return rows.group_by(keys, maintain_order=True).agg(
        heats=pl.len(),
        too_high=(pl.col("refused") == "too high").sum(),
        refused=(pl.col("refused") == "other").sum(),
        of_those_possible=((pl.col("refused") == "other") & best.is_not_null()).sum(),
        trims=added.sum(),
        stated=pl.col("stated").filter(added).mean(),
        true=pl.col("true").filter(added).mean(),
        apart=(pl.col("true") - pl.col("stated")).filter(added).abs().mean(),
        costed=ratio.filter(best > 0).count(),
        cost_ratio=ratio.filter(best > 0).median(),
        binding=ratio.filter(binds).count(),
        binding_ratio=ratio.filter(binds).median(),
        in_data_ratio=(cost / pl.col("known")).filter(pl.col("known") > 0).median(),
        needless=(added & (best == 0)).sum(),
        off_limits=pl.col("off").sum(),
        seconds=pl.col("seconds").median(),
    )


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--heats", type=int, default=10, help="for each plant and case")
    options, found = parser.parse_args(), []
    for habits in options.habits:
        for seed in options.seeds:
            with trained_plant(habits, seed, options.folder) as (plant, store):
                own = trims(plant, store, options.heats)
                found += [{"habits": habits, "refused": ""} | row for row in own]
    rows = pl.DataFrame(found, infer_schema_length=None).with_columns(all=pl.lit("pooled"))
    print(f"Simulated data, with the seeds {', '.join(map(str, options.seeds))}.")
    with pl.Config(tbl_cols=-1, tbl_rows=-1, tbl_width_chars=250, float_precision=3) as shown:
        shown.set_tbl_formatting("ASCII_MARKDOWN").set_tbl_hide_column_data_types()
        shown.set_tbl_hide_dataframe_shape()
        for keys in ("habits", "case", "all"):
            print(figures(rows, keys), end="\n\n")
    print("stated, true: the mean chance of the trims that add something. Target: within 0.03.")
    print("cost_ratio: the median of cost ÷ the true optimum's, over the answered heats whose")
    print("optimum adds something. Target: within 0.05 of 1.")
    print("binding_ratio: the same where Rm makes the optimum dearer than the composition alone.")
    print("in_data_ratio: the same as cost_ratio, against the optimum inside the data.")


if __name__ == "__main__":
    main()
