"""The lab floor, and the words on it."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

import platctl as api
from platctl.analysis.evaluation.accuracy_verdicts import lab_floor_text


def test_the_floor_is_rough_if_any_property_has_it_from_few_sets():
    def text(floors, sets):
        return lab_floor_text(pl.DataFrame({"replicate_mae": floors, "replicates": sets}))

    assert "99 to 400 sets" in text([9.0, 1.0], [400, 99]) and "rough" in text(
        [9.0, 1.0], [400, 99]
    )
    assert "rough" not in text([9.0, None], [100, 3])
    assert text([None], [3]) == ""


def test_tests_that_name_no_billet_do_not_pass_for_repeats():
    """Each heat has four billets. One is tested twice, and two tests do not name theirs."""
    random, store = np.random.default_rng(0), api.open_store("plant.db", create=True)
    billets = pl.DataFrame({"heat": np.arange(600) // 4, "billet": np.arange(600) % 4})
    billets = billets.with_columns(finish_temp=random.normal(850, 20, 600))
    tests = billets[np.arange(0, 600, 4).repeat(5) + np.tile([0, 0, 1, 2, 3], 150)].select(
        "heat",
        billet=pl.when(pl.col("billet") < 2).then("billet"),
        sample=pl.format("S{}", pl.int_range(750)),
        Rm=2 * pl.col("finish_temp") - 1000 + random.normal(0, 5, 750),
    )
    for name, frame in ("mill", billets), ("lab", tests):
        frame.write_csv(f"{name}.csv")
    source = '[[source]]\nname = "{0}"\npath = "{0}.csv"\nheat = "heat"\nbillet = "billet"\n'
    Path("plant.toml").write_text(
        source.format("mill")
        + 'parameters = { finish_temp = "finish_temp" }\n'
        + source.format("lab")
        + 'sample = "sample"\nproperties = { Rm = "Rm" }\n'
    )
    api.ingest_mapping(store, "plant.toml")
    floor = api.train(store, settings={"steps": 10}).accuracy["replicate_mae"][0]
    assert floor == pytest.approx(5 * np.sqrt(2 / np.pi), rel=0.2)
    assert api.variance(store, "Rm").sources.within.equal.variance == pytest.approx(25, rel=0.3)
