"""200 proposals: do they pass a lab test, and what do they cost beside the true optimum?

Cost is the alloy cost of the varied elements. The true optimum knows the plant's formulas and the
lab's scatter, and has the same ranges, the same confidence, the same inputs unknown and the same
scatter around its aims. An element that a proposal leaves as it is keeps the heat's own value.
"""

from dataclasses import replace
from itertools import cycle

import numpy as np
import polars as pl
from scipy.optimize import minimize
from scipy.special import ndtr

from benchmarks.advice.chances import AFTER_CASTING
from platctl import InfeasibleError, optimize
from platctl.simulation import truth
from platctl.simulation.grades import GRADES
from platctl.simulation.heats import aim_misses

PROPOSALS = {"after rolling": 120, "before rolling": 64, "grade": 16}
CONFIDENCE = 0.9
SCENARIOS = 1000
VARIED = {
    "51CrV4": ["V", "Cr", "Mn"],
    "52CrMoV4": ["V", "Cr", "Mo"],
    "55Cr3": ["Mn", "Cr"],
    "54SiCr6": ["Si", "Mn"],
}


def true_chances(inputs, limits):
    """(billets,) from inputs that are each (billets, scenarios), or broadcast to that."""
    true, chance = truth.response(inputs), 1.0
    for name, (low, high) in limits.items():
        spread = truth.LAB_SCATTER[name] * true[name]
        ends = [ndtr((end - true[name]) / spread) for end in (low or -np.inf, high or np.inf)]
        chance = chance * (ends[1] - ends[0])
    return chance.mean(axis=1)


def landed(inputs, setting):
    """The inputs, with each aim missed as the melt shop misses it, and alike in every call."""
    grade, random = next(g for g in GRADES if g.name == inputs["grade"]), np.random.default_rng(0)
    misses = {name: aim_misses(random, grade, name, SCENARIOS)[None] for name in setting}
    return inputs | {name: aim + misses[name] for name, aim in setting.items()}


def true_optimum(inputs, limits, varied, proposed):
    """The least cost at which every billet truly has the confidence; None if no setting has."""
    names, (low, high, prices) = varied["parameter"], varied["low", "high", "price"].to_numpy().T

    def spare(shares):
        setting = dict(zip(names, low + shares * (high - low), strict=True))
        return true_chances(landed(inputs, setting), limits) - CONFIDENCE

    slope = prices * (high - low) / (prices @ (high - low) or 1)
    ends = [
        minimize(
            slope.dot,
            start,
            method="SLSQP",
            bounds=[(0, 1)] * len(low),
            constraints={"type": "ineq", "fun": spare},
        ).x
        for start in ((proposed - low) / (high - low), np.full(len(low), 0.5))
    ]
    costs = [prices @ (low + end * (high - low)) for end in ends if spare(end).min() > -1e-4]
    return min(costs, default=None)


def questions(works, seed):
    """For each stage, the subjects with their grade and their true inputs."""
    made = works.fresh(seed, 2 * sum(PROPOSALS.values()))
    rolled, unrolled = made.heats["heat"][::2], made.heats["heat"][1::2]
    later = [name for name in AFTER_CASTING if name in made.billets.schema]
    hidden = pl.when(pl.col("heat").is_in(rolled.implode())).then(pl.col(later))
    works.record(replace(made, billets=made.billets.with_columns(hidden), samples=made.samples[:0]))
    billets = made.billets.join(made.heats, "heat")
    others = works.fresh(seed, 14 * SCENARIOS).flat().drop_nulls("billet")
    others = others.unique("heat", keep="first", maintain_order=True)

    def of_heat(heat, unknown):
        own = billets.filter(heat=heat)
        inputs = {name: own[name].to_numpy()[:, None] for name in truth.INPUTS}
        inputs |= {name: others[name].to_numpy()[None, :SCENARIOS] for name in unknown}
        inputs |= {"grade": own["grade"][0], "time": own["time"][0]}
        return {"heat": heat}, own["grade"][0], inputs

    def of_grade(grade):
        own = others.filter(grade=grade).head(SCENARIOS)
        inputs = {name: own[name].to_numpy()[None] for name in (*truth.INPUTS, "time")}
        return {"grade": grade}, grade, inputs | {"grade": grade}

    return {
        "after rolling": (of_heat(heat, ()) for heat in rolled),
        "before rolling": (of_heat(heat, set(later) & set(truth.INPUTS)) for heat in unrolled),
        "grade": (of_grade(grade.name) for grade in cycle(GRADES)),
    }


def outcome(works, subject, grade, inputs, random):
    """Ask for about the strength that the subject can already promise, and test the answer."""
    limits = next(known.properties for known in GRADES if known.name == grade)
    today = {name: inputs[name].mean() for name in VARIED[grade]}
    assured = np.quantile(truth.response(landed(inputs, today))["Rm"], 0.1, axis=1).min()
    least = max(round(assured + random.uniform(-35, 0)), limits["Rm"][0])
    limits = limits | {"Rm": (least, None)}
    found = optimize(
        works.store, **subject, vary=VARIED[grade], require=[f"Rm>={least}"], confidence=CONFIDENCE
    )
    setting = found.rows.select(VARIED[grade]).row(0, named=True)
    starts = dict(found.varied["parameter", "start_value"].rows())
    made = landed(inputs, {name: aim for name, aim in setting.items() if aim != starts[name]})
    chances, true = true_chances(made, limits), truth.response(made)
    tested = chances.argmin(), random.integers(true["Rm"].shape[1])
    results = truth.lab_test({name: values[tested] for name, values in true.items()}, random)
    optimum = true_optimum(inputs, limits, found.varied, np.array(list(setting.values())))
    cost, floor = found.rows["cost"][0], found.varied["low"].dot(found.varied["price"])
    return {
        "passed": all((lo or 0) <= results[n] <= (hi or np.inf) for n, (lo, hi) in limits.items()),
        "true_chance": chances.min(),
        "stated_chance": found.rows["chance"][0],
        "true_present": true_chances(inputs, limits).min(),
        "stated_present": found.rows["present_chance"][0],
        "cost_ratio": optimum and cost / optimum,
        "above_floor_ratio": optimum and (cost - floor + 1e-9) / (optimum - floor + 1e-9),
    }


def measure(works, seed):
    random, results = np.random.default_rng(seed), []
    for stage, subjects in questions(works, seed).items():
        wanted = PROPOSALS[stage]
        for subject in subjects:
            try:
                results.append({"stage": stage} | outcome(works, *subject, random))
                wanted -= 1
            except InfeasibleError:
                results.append({"stage": stage})
            if not wanted:
                break
    results = pl.DataFrame(results, infer_schema_length=None)
    figures = (
        pl.col("passed").count().alias("proposals"),
        pl.col("passed").null_count().alias("refused"),
        pl.col("passed", "true_chance", "stated_chance", "true_present", "stated_present").mean(),
        pl.col("cost_ratio", "above_floor_ratio").median(),
        pl.col("cost_ratio").quantile(0.9).alias("cost_ratio_90"),
    )
    print("The test is of the truly riskiest billet. Targets: passed 0.85, cost_ratio 1.10.")
    print("above_floor_ratio counts only the cost above the bottom of every range.")
    print(results.group_by("stage", maintain_order=True).agg(*figures))
    print(results.select(*figures))
