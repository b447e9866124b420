"""The reliability table: of the tests given some chance, how many passed?"""

import polars as pl

from platctl.api.models import open_model
from platctl.api.predicting import predict_file
from platctl.plant.catalogue import PARAMETERS
from platctl.plant.quantities import Step
from platctl.simulation.grades import GRADES

HEATS = 3000
EDGES = [0.1, 0.3, 0.5, 0.7, 0.9, 0.97]
AFTER_CASTING = [p.name for p in PARAMETERS if p.step not in (Step.COMPOSITION, Step.CASTING)]
LIMITED = ["A", "Rm", "HB", "Z"]


def scored(works, grade, tests, stage):
    """The grade's limits, with Rm raised to the grade's lowest third so that all chances occur."""
    least = round(works.plant.flat().filter(grade=grade.name)["Rm"].quantile(1 / 3))
    limits = grade.properties | {"Rm": (least, None)}
    path = works.folder / "new.csv"
    unknown = [n for n in AFTER_CASTING if n in tests.schema and stage == "before rolling"]
    tests.with_columns(pl.lit(None).alias(name) for name in unknown).write_csv(path)
    rows = predict_file(works.store, open_model(works.store), path, require=[f"Rm>={least}"]).rows
    met = (pl.col(n).is_between(low or 0, high or 1e9) for n, (low, high) in limits.items())
    held = (pl.col(n).is_between(rows[f"{n}_low"], rows[f"{n}_high"]) for n in LIMITED)
    return tests.select(
        stage=pl.lit(stage),
        chance=rows["chance"],
        passed=pl.all_horizontal(met),
        coverage=pl.mean_horizontal(held),
        Rm_width=rows["Rm_high"] - rows["Rm_low"],
    )


def measure(works, seed):
    tests = works.fresh(seed, HEATS).flat().drop_nulls(LIMITED)
    tests = tests.unique("heat", keep="first", maintain_order=True)
    results = pl.concat(
        scored(works, grade, tests.filter(grade=grade.name), stage)
        for stage in ("after rolling", "before rolling")
        for grade in GRADES
    )
    band = pl.lit(pl.Series(EDGES)).search_sorted(pl.col("chance"))
    starts = dict(enumerate([0.0, *EDGES]))
    means = pl.len().alias("tests"), pl.col("chance", "passed").mean()
    noise = (pl.col("chance") * (1 - pl.col("chance"))).sum().sqrt() / pl.len()
    print("One test of each fresh heat. `noise` is the standard error of `passed`.")
    print(
        results.with_columns(band=band.replace_strict(starts))
        .group_by("stage", "band")
        .agg(*means, noise=noise)
        .sort("stage", "band")
    )
    print(
        results.group_by("stage").agg(*means, pl.col("coverage", "Rm_width").mean()).sort("stage")
    )
