"""Grade offsets and the level in explanations, in `models show` and in an export."""

import json
from pathlib import Path

import numpy as np
import onnxruntime
import polars as pl
import pytest

import platctl as api
from fixtures.campaign_plant import PLANT, load


def by_kind(found):
    rows = found.rows
    assert rows["contribution"].sum() == pytest.approx((rows["measured"] - rows["typical"])[0])
    return dict(rows.group_by("kind").agg(pl.sum("contribution")).rows())


def test_the_level_has_its_own_row_and_no_input_is_credited_with_it(campaign_plant, platctl):
    tests = PLANT.later(120, shift=-40)
    load(campaign_plant, tests)
    heat = tests["heat"][60]
    before = by_kind(api.explain(campaign_plant, heat))
    api.refresh(campaign_plant)
    after = by_kind(api.explain(campaign_plant, heat))
    true_level = (tests["Rm"] - PLANT.mean(tests)["Rm"])[55:65].mean() - PLANT.level.mean()
    assert after["level"] == pytest.approx(true_level, abs=8)
    assert (after["parameter"], after["grade"]) == pytest.approx((before["parameter"], 0), abs=0.01)
    assert "level of the plant" in platctl("explain", "--heat", heat).out


def test_a_grade_unlike_the_typical_heats_has_its_own_row(campaign_plant):
    weakest, *_, strongest = sorted(PLANT.offsets, key=PLANT.offsets.get)
    tests = pl.concat([PLANT.later(2, grade=weakest)[0], PLANT.later(2, grade=strongest)[1]])
    api.ingest_frame(campaign_plant, tests.drop("grade"), name="ungraded", time="time")
    low, high = (by_kind(api.explain(campaign_plant, heat)) for heat in tests["heat"])
    assert high["grade"] - low["grade"] == pytest.approx(80, abs=20)


def test_show_gives_the_planted_offsets(campaign_plant, platctl):
    offsets = dict(api.open_model(campaign_plant).grades()["grade", "offset"].rows())
    centre = np.mean(list(PLANT.offsets.values()))
    assert offsets == pytest.approx({g: v - centre for g, v in PLANT.offsets.items()}, abs=6)
    printed = platctl("models", "show").out
    assert f"{offsets['A']:+.1f}" in printed
    assert "for an undated heat" in printed


@pytest.mark.parametrize("grade", ["B", "E"])
def test_an_export_gives_a_known_grades_prediction(campaign_plant, grade):
    about = json.loads(api.export_model(1, "model.onnx", store=campaign_plant).read_text("utf-8"))
    rows = PLANT.later(3, grade=grade).drop("time", "Rm")
    x = rows.select(variable["name"] for variable in about["inputs"]).to_numpy()
    session = onnxruntime.InferenceSession(Path("model.onnx"))
    process, noise = session.run(["process", "noise"], {"inputs": x})
    own = about["grades"].get(grade, about["unseen_grade"])
    value = process + own["offset"] + about["level"]
    scale = np.sqrt((noise * own["scatter"]) ** 2 + own["doubt"])
    high = value + scale * about["properties"][0]["half_width_90"]
    stated = api.predict(campaign_plant, rows).rows["Rm", "Rm_high"].to_numpy()
    assert np.hstack([value, high]) == pytest.approx(stated, abs=1e-3)
