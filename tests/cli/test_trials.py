"""`platctl trials`, as the manual writes it."""

import io

import polars as pl
import pytest

import platctl as api
from fixtures.practice_cases.trials import made_to
from fixtures.use_cases import ROLES


@pytest.mark.parametrize("works", ["paper"], indirect=True)
def test_a_trial_goes_from_its_plan_to_the_ranking(works, platctl):
    def table(*words):
        return pl.read_csv(io.StringIO(platctl("trials", *words, "--format", "csv").out))

    plan = table(
        *["plan", "--grade", "G", "--vary", "C", "--heats", "12", "--name", "N", "--model", "first"]
    )
    assert plan.columns[:2] == ["order", "C"] and len(plan) == 12
    tests = made_to(api.show_trial(works.store, "N"), per_carbon=-300)
    assert "`platctl trials assign`" in platctl("trials", "analyse", "N", status=1).err
    platctl("trials", "assign", "N", *tests["heat"][:12])
    api.ingest_frame(works.store, tests, name="N", **ROLES)
    found = table("analyse", "N")
    assert found.columns[:6] == ["parameter", "property", "effect", "low", "high", "verdict"]
    assert "Refuted: C from" in platctl("trials", "analyse", "N").out
    assert table()["refuted"].item() == "C on Rm" and set(table("show", "N")["state"]) == {"tested"}
    assert "Trial N refuted the influence of C" in platctl("influence", "--model", "first").out
