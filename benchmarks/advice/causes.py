"""Plant one cause in each fresh heat, and see whether `explain` puts it first."""

from dataclasses import replace

import numpy as np
import polars as pl

from platctl.api.explaining import explain
from platctl.simulation import truth

HEATS = 40
# The parameter, the quantile of its grade that it is moved to, and the property that it harms.
CAUSES = [
    ("V", 0.005, "Rm"),
    ("bed_cooling_rate", 0.005, "Rm"),
    ("C", 0.995, "A"),
    ("S", 0.995, "Z"),
    ("spray_1_flow", 0.995, "Z"),
]


def planted(made, past, random):
    """The heats with their causes and with new lab results, and each heat's cause."""
    heats = made.heats.filter(pl.col("grade").str.contains("V")).head(HEATS)
    billets, samples = (f.join(heats, "heat", "semi") for f in (made.billets, made.samples))
    causes = {heat: CAUSES[at % len(CAUSES)] for at, heat in enumerate(heats["heat"])}
    for heat, grade in heats["heat", "grade"].rows():
        name, quantile, _ = causes[heat]
        value = past.filter(grade=grade)[name].quantile(quantile)
        moved = pl.when(heat=heat).then(value).otherwise(name).alias(name)
        heats, billets = (
            f.with_columns(moved) if name in f.schema else f for f in (heats, billets)
        )
    samples = samples.filter(billet="B1", void=False, retest=False)
    inputs = samples.join(billets, ["heat", "billet"], maintain_order="left")
    inputs = inputs.join(heats, "heat", maintain_order="left")
    samples = samples.with_columns(**truth.lab_test(truth.response(inputs), random))
    causes = {heat: causes[heat] for heat in samples["heat"]}
    return replace(made, heats=heats, billets=billets, samples=samples), causes


def true_effects(rows, name, others):
    """What each parameter truly does when it alone moves from its typical value."""
    typical = others | dict(rows["parameter", "typical_value"].rows())
    base = truth.response(typical)[name]
    moves = rows["parameter", "value"].rows()
    return np.array([truth.response(typical | {p: value})[name] - base for p, value in moves])


def measure(works, seed):
    past = works.plant.flat()
    made, causes = planted(works.fresh(seed, 2 * HEATS), past, np.random.default_rng(seed))
    works.record(made)
    others, results = past.select(truth.INPUTS).median().row(0, named=True), []
    for heat, (cause, _, name) in causes.items():
        rows = explain(works.store, heat, properties=[name]).rows
        gap = rows["measured"][0] - rows["typical"][0]
        parameters = rows.filter(kind="parameter")
        largest = np.abs(true_effects(parameters, name, others)).argmax()
        results.append(
            {
                "cause": f"{cause} on {name}",
                "truly_largest": parameters["parameter"][int(largest)] == cause,
                "first": parameters["parameter"][0] == cause,
                "in_top_three": cause in parameters["parameter"][:3],
                "sum_error": abs(rows["contribution"].sum() - gap),
            }
        )
    results = pl.DataFrame(results)
    counts = (
        pl.len().alias("heats"),
        pl.col("first", "in_top_three", "truly_largest").sum(),
        (pl.col("first") & pl.col("truly_largest")).sum().alias("first_where_largest"),
    )
    print("A heat's ordinary scatter in another parameter may truly outweigh the planted cause.")
    print(results.group_by("cause", maintain_order=True).agg(*counts))
    print(results.select(*counts))
    print(f"The contributions miss their sum by at most {results['sum_error'].max():.1e}.")
