"""Sweeps on a made-up plant whose grades differ in carbon, and by 80 MPa that no input explains."""

import json
import shutil
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import platctl as api
from fixtures.plants import made_once
from platctl.report.charts.sweeps import sweep_chart

SPECS = """
formulas = { Mn_to_S = "Mn / S", residuals = "Cu + S" }
[grades.soft]
composition = { C = { min = 0.09, max = 0.15 }, CEV = { max = 0.36 } }
properties = { Rm = { min = 590, max = 680 } }
[grades.hard]
properties = { Rm = { min = 700 } }
"""


def heats():
    random, count = np.random.default_rng(0), 240
    grade = np.array(["soft", "hard", "medium"])[np.arange(count) % 3].astype(object)
    grade[[3, 30, 60]] = "rare"
    aim = np.select([grade == "hard", grade == "medium"], [0.18, 0.26], 0.12)
    carbon, manganese = aim + random.uniform(-0.02, 0.02, count), random.uniform(0.9, 1.3, count)
    strength = 400 + 800 * carbon + 100 * manganese + 80 * (grade == "hard")
    return pl.DataFrame(
        {
            "heat": [f"H{heat}" for heat in range(count)],
            "grade": grade.tolist(),
            "date": [date(2024, 1, 1) + timedelta(heat) for heat in range(count)],
            **{"C": carbon, "Mn": manganese, "Cu": 0.15, "S": random.uniform(0.005, 0.02, count)},
            "line": np.where(grade == "soft", "north", random.choice(["north", "south"], count)),
            "Rm": strength - 30 * (np.arange(count) > 150) + random.normal(0, 4, count),
        }
    )


@pytest.fixture
def works(tmp_path_factory):
    def make(folder):
        store = api.open_store(folder / "plant.db", create=True)
        api.ingest_file(store, heats(), time="date")
        (folder / "specs.toml").write_text(SPECS)
        api.load_specs(store, folder / "specs.toml")
        api.train(store, api.Request(parameters=("C", "Mn", "line")), settings={"steps": 100})

    shutil.copytree(made_once(tmp_path_factory, "sweeps", make), ".", dirs_exist_ok=True)
    return api.open_store("plant.db")


def inputs_of(found):
    return dict(found.bases.filter(point=1)["parameter", "value"].rows())


def test_a_curve_keeps_its_grade_where_carbon_says_another(works):
    found = api.sweep(works, None, "C=0.1:0.2", "Rm", grade="SOFT")
    assert found.curves["value"].to_list() == pytest.approx(np.linspace(0.1, 0.2, 101))
    rows = pl.DataFrame({"C": [0.18], "Mn": inputs_of(found)["Mn"], "line": "north"})
    guessed = api.predict(works, rows).rows["Rm"][0]
    stated = api.predict(works, rows.with_columns(grade=pl.lit("soft"))).rows
    assert found.curves["predicted", "low"].row(80) == pytest.approx(stated["Rm", "Rm_low"].row(0))
    assert guessed - stated["Rm"][0] > 50


def test_a_heats_curve_meets_its_own_prediction_on_its_own_date(works):
    curve = api.sweep(works, None, "Mn=1:1.2", "Rm", heat="H1").curves
    changed = api.predict_heat(works, "H1", changes={"Mn": 1.2}).rows
    assert curve["predicted"][-1] == pytest.approx(changed["Rm"][0])
    assert set(curve["heat", "grade", "minimum", "maximum"].rows()) == {("H1", "hard", 700, None)}
    line = api.sweep_line(works, None, "H0", "H199", "Rm")
    ends = [api.predict_heat(works, heat).rows["Rm"][0] for heat in ("H0", "H199")]
    assert line.curves["predicted"][[0, -1]].to_list() == pytest.approx(ends)
    assert line.curves["predicted"].diff().abs().max() < 3
    assert "does not come from the inputs" in line.remarks[0]


def test_values_that_no_grade_had_get_their_own_mark(works, platctl):
    found, carbon = api.sweep(works, None, "C=0.05:0.25", "Rm", grade="soft"), heats()["C"]
    seen = found.curves["value"].round(9).is_between(carbon.min(), carbon.max())
    assert found.curves["outside_training"].equals(~seen)
    assert any("rests on no data" in remark for remark in found.remarks)
    printed = platctl("sweep", "C=0.01:0.05", "Rm", "--grade", "soft").out
    assert "‡ No training sample at all" in printed and "†" not in printed


def test_a_formulas_caption_says_that_its_inputs_move(works):
    for name, opening in (("CEV", "The inputs of CEV move"), ("C", "One parameter moves")):
        found = api.sweep(works, None, name, "Rm", grade="soft")
        assert sweep_chart(found).caption.startswith(opening)


def test_the_grades_data_and_limits_are_marked(works, platctl):
    found, soft = api.sweep(works, None, "C", "Rm", grade="soft"), heats().filter(grade="soft")
    carbon, curve = found.curves["value"], found.curves
    assert carbon[0] == 0.09 and 0.15 < carbon[-1] < 0.17
    assert curve["outside_grade"].equals(~carbon.is_between(soft["C"].min(), soft["C"].max()))
    wide = api.sweep(works, None, "C=0.12:0.22", "Rm", grade="soft").curves
    highest = 0.36 - inputs_of(found)["Mn"] / 6 - 0.15 / 15
    assert wide["off_spec"].is_null().equals(wide["value"] < 0.1501)
    assert wide["off_spec"].str.contains("CEV").fill_null(False).equals(wide["value"] > highest)
    lines = api.sweep(works, None, "line", "Rm", grade="soft").curves
    assert lines["text_value", "outside_grade"].rows() == [("north", False), ("south", True)]

    labels = "Rm min 600", "Rm max 680", "C max 0.15", "CEV max 0.36", "outside the data of soft"
    common = "Rm", "--grade", "soft", "--require", "Rm>=600"
    printed = platctl("sweep", "C=0.05:0.25", *common, "-o", "curve.svg").out
    assert "† No training sample of soft" in printed and "600<=Rm<=680" in printed
    platctl("sweep", "C=0.05:0.3", *common, "--and", "Mn", "-o", "map.svg")
    for name in ("curve.svg", "map.svg"):
        assert [label for label in labels if label not in Path(name).read_text("utf-8")] == []
    query = "SELECT settings FROM analysis_run WHERE method = 'sweep'"
    settings = json.loads(json.loads(platctl("sql", query, "--format", "json").out)[0]["settings"])
    assert (settings["grade"], settings["parameter_range"]) == ("soft", [0.05, 0.25])


def test_points_are_heats_of_the_grade_and_a_rare_grade_is_one_of_its_own(works):
    assert set(api.sweep(works, None, "C", "Rm", grade="hard", points=9).curves["grade"]) == {
        "hard"
    }
    start = inputs_of(api.sweep(works, None, "Mn", "Rm", grade="rare"))
    assert start["C"] in heats().filter(grade="rare")["C"]


def test_a_formula_is_swept_through_its_inputs(works):
    ratio = api.sweep(works, None, "mn_to_s=60:100", "Rm", heat="H0").curves
    changed = api.predict_heat(works, "H0", changes={"Mn": 100 * heats()["S"][0]}).rows
    assert ratio["predicted"][-1] == pytest.approx(changed["Rm"][0])

    curve = api.sweep(works, None, "CEV=0.2805:0.3805", "Rm", grade="soft").curves
    assert curve["off_spec"].str.contains("CEV").fill_null(False).equals(curve["value"] > 0.36)
    # A unit of CEV is worth 800 MPa as carbon, and 600 as manganese.
    assert 550 < (curve["predicted"][60] - curve["predicted"][10]) / 0.05 < 800


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("C Rm --grade sotf", 1, "Did you mean soft?"),
        ("C Rm --heat H999", 1, "no heat or sample H999"),
        ("C Rm --grade soft --heat H1", 2, "--heat or --grade"),
        ("C Rm --points 2 --heat H1", 2, "--heat or --points"),
        ("Rm --from H1 --to H2 --grade soft", 2, "make no sweep"),
        ("C=0.2 Rm", 2, "NAME=LOW:HIGH"),
        ("C=0.2:0.1 Rm", 2, "leaves no range"),
        ("C=0.1:nan Rm", 2, "not a number"),
        ("C=10:20 Rm", 1, "Is the unit right?"),
        ("line=1:2 Rm", 2, "a text has no range"),
        ("CEV Rm --and C", 2, "both move C"),
        ("CEV=-1:0.4 Rm", 1, "CEV of -1"),
        ("residuals Rm", 1, "rests on Cu, S"),
    ],
)
def test_a_wrong_start_or_range_is_refused(works, platctl, arguments, status, message):
    assert message in platctl("sweep", *arguments.split(), status=status).err


def test_slopes_are_shown_and_follow_from_the_stored_curves(works, platctl):
    trail = pl.DataFrame(json.loads(platctl("sql", "slope_trail", "--format", "json").out))
    assert trail["slope"].to_list() == pytest.approx(trail["recomputed"].to_list())
    slopes = dict(trail["parameter", "slope"].rows())
    assert slopes == pytest.approx({"C": 8, "Mn": 10}, rel=0.25)
    assert ") per 0.1%" in platctl("influence").out
    assert "per 0.1%" in api.write_report(works).read_text("utf-8")
