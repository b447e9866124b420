"""One plant that every command is put to. Rp falls with the thickness, to 385 at 10 mm, 355 at 25
and 305 at 50, and its limits are 420, 320 and 340: so only the middle band passes. Width is no
input of the model."""

import shutil

import numpy as np
import polars as pl
import pytest

import platctl
from fixtures.plants import QUICK, made_once
from platctl.decisions.quality.history.limits import failures, limits_of
from platctl.decisions.quality.history.reading import read_history

SPECS = """
[grades.G.composition]
C = [{max = 0.3, where = "thickness <= 16"}, {max = 0.1, where = "40 < thickness"}, {max = 0.25}]
[grades.G.properties]
Rp = [
  { min = 420, where = "thickness <= 16" },
  { min = 320, where = "16 < thickness <= 40" },
  { min = 340, where = "40 < thickness <= 63" },
]
Rm = [{ min = 100, where = "width < 2000" }, { min = 900, where = "width >= 2000" }]
"""
THIN, MIDDLE, THICK = "thickness <= 16", "16 < thickness <= 40", "40 < thickness <= 63"


def plant():
    random, heats = np.random.default_rng(0), 120
    thickness = np.resize([10.0, 25, 25, 50], heats) + random.integers(-2, 3, heats)
    carbon = random.uniform(0.12, 0.2, heats)
    strength = 405 - 2 * thickness + 200 * (carbon - 0.16) + random.normal(0, 3, heats)
    made = {"heat": [f"H{n}" for n in range(heats)], "grade": "G", "thickness": thickness}
    return pl.DataFrame(made | {"C": carbon, "width": 1500.0, "Rp": strength, "Rm": strength + 150})


@pytest.fixture
def store(tmp_path_factory, tmp_path):
    def make(folder):
        made = platctl.open_store(folder / "plant.db", create=True)
        platctl.ingest_frame(made, plant(), name="lab")
        request = platctl.Request(parameters=["C", "thickness"])
        platctl.train(made, request, settings=QUICK)
        platctl.load_specs(made, SPECS.encode())
        odd = {
            "heat": ["BLANK", "SURE", "GAP", "MIXED", "MIXED", "WAITING", "WAITING"],
            "sample": [f"S{n}" for n in range(7)],
            "thickness": [None, None, 70, 10, 50, 10, 38],
            "Rp": [350, 300, 270, 430, 345, None, None],
            "Rm": [500] * 5 + [None] * 2,
        }
        more = pl.DataFrame(odd).with_columns(grade=pl.lit("G"), C=0.15, width=1500)
        platctl.ingest_frame(made, more, name="odd")

    shutil.copytree(made_once(tmp_path_factory, "banded", make), tmp_path, dirs_exist_ok=True)
    return platctl.open_store(tmp_path / "plant.db")


def passes(chances):
    assert all(chance < 0.1 or chance > 0.9 for chance in chances)
    return [chance > 0.9 for chance in chances]


def test_a_window_and_its_past_heats_are_of_one_band(store):
    for start in ({"grade": "G"}, {"heat": "H1"}):
        found = platctl.window(store, vary=["C"], **start)
        assert MIDDLE in found.limits and found.rows["chance"][0] >= 0.9
        assert found.record.filter(among="all")["heats", "failed_heats"].sum().row(0) == (60, 0)


def test_each_predicted_row_has_its_own_band_and_one_in_doubt_says_so(store):
    rows = [
        {"grade": "G", "C": 0.16, "thickness": thickness, "width": width}
        for thickness, width in ((16, 1500), (16.5, 1500), (50, 1500), (25, 2000), (25, None))
    ]
    rows.append(rows[0] | {"thickness": -999})
    for found in (platctl.predict(store, rows=rows), platctl.predict(store, pl.DataFrame(rows))):
        assert passes(found.rows["chance"]) == [False, True, False, False, False, False]
        assert found.rows["band"][1].startswith(f"{MIDDLE} and width < 2000")
        assert "width is not known" in found.rows["band"][4]
        assert "thickness is not known" in found.rows["band"][5]
        assert found.rows["off_spec"].to_list()[1:3] == [None, "C 0.16 (C<=0.1 for thickness > 40)"]
        assert found.rows["off_spec"][5] is None
        assert f"Limits for G ({THIN} and width < 2000): Rm>=100, Rp>=420." in found.limits
        assert any("width is not known in 1 row, the strictest" in note for note in found.notes)


def test_a_setting_moves_the_band_and_a_requirement_replaces_its_end(store):
    def chance(**arguments):
        return passes(platctl.predict(store, heat="H0", **arguments).rows["chance"])[0]

    assert not chance() and chance(require=["Rp>=300"])
    assert chance(changes={"thickness": 25})
    assert not chance(changes={"thickness": 25, "WIDTH": 2500})


def test_a_heat_of_several_thicknesses_is_not_judged_by_their_mean(store):
    (row,) = platctl.predict(store, pending=True).rows.to_dicts()
    assert row["chance"] < 0.1 and row["band"].startswith(THIN)
    setting = platctl.open_profile(store, heat="WAITING").at()
    assert (setting.found.chance[0], setting.limits["Rp"].low) == (row["chance"], 420)
    sheet = platctl.show_heat(store, "MIXED")
    assert sheet.verdict == "passed"
    assert sheet.composition["maximum", "verdict"].rows() == [(0.3, "inside"), (0.1, "outside")]


def test_a_result_is_judged_only_if_every_band_that_it_may_be_in_agrees(store):
    verdicts = dict(platctl.list_heats(store).rows["name", "verdict"].rows())
    assert [verdicts[f"H{n}"] for n in range(120)] == ["failed", "passed", "passed", "failed"] * 30
    assert [verdicts[n] for n in ("BLANK", "SURE", "GAP")] == ["incomplete", "failed", "incomplete"]
    assert platctl.show_heat(store, "GAP").unplaced == ["Rp"]
    for heat, failed in {"H0": True, "H1": False, "BLANK": False, "SURE": True}.items():
        found = platctl.explain(store, heat, properties="Rp")
        assert found.failed == ({"Rp": "minimum"} if failed else {})
    assert any("thickness is not known" in note for note in found.notes)
    notes = " ".join(platctl.explain(store).notes)
    assert "61 of the 125 stored samples" in notes and "2 samples is not judged" in notes
    with store.reading() as connection:
        history = read_history(connection)
    (measure,) = (each for each in history.properties if each.name == "Rp")
    limits = limits_of(history, measure)
    assert (limits.unsettled.sum(), failures(history, measure, limits).sum()) == (3, 60)
    assert set(limits.band) == {"", THIN, MIDDLE, THICK}


def test_loading_tells_of_gaps_and_the_listing_keeps_the_bands(store):
    notes = " ".join(platctl.load_specs(store, SPECS.encode()).notes)
    assert "1 stored sample of G, thickness is in no band" in notes
    assert "2 stored samples of G, thickness is not known" in notes
    version = platctl.show_specs(store)
    assert version.number == platctl.load_specs(store, version.text.encode()).version == 1
    assert version.changes.filter(name="Rp")["band"].to_list() == [THIN, MIDDLE, THICK]
    with platctl.run_query(store, "SELECT band FROM specifications WHERE minimum = 320") as found:
        assert list(map(tuple, found.rows)) == [(MIDDLE,)]


def test_an_optimisation_keeps_to_one_band(store):
    found = platctl.optimize(store, grade="G", vary=["C"], maximize=["Rp"])
    assert f"Rp>=320 ({MIDDLE}" in found.limits and found.rows["present_chance"][0] > 0.9
    assert any(f"This is for {MIDDLE}" in note for note in found.notes)
    with pytest.raises(platctl.PlatctlError, match="Rp>=420 blocks"):
        platctl.optimize(store, heat="H0", vary=["C"])
    with pytest.raises(platctl.UsageError, match="whose limits change at 16"):
        platctl.optimize(store, heat="H0", vary=["thickness=16:30"])
    found = platctl.optimize(store, heat="H0", vary=["thickness=20:30"], scatter={"thickness": 0})
    assert passes(found.rows["present_chance", "chance"].row(0)) == [False, True]


def test_limits_step_along_a_sweep_and_a_profile(store):
    found = platctl.sweep(store, 1, "thickness=10:50", "Rp", grade="G")
    thickness = found.curves["value"].to_numpy()
    wanted = np.select([thickness <= 16, thickness <= 40], [420, 320], 340)
    assert found.curves["minimum"].to_list() == wanted.tolist()
    assert found.curves["off_spec"].is_not_null().to_list() == (thickness > 40).tolist()
    assert f"usual band: {MIDDLE}" in " ".join(found.remarks)
    assert platctl.sweep(store, 1, "C", "Rp", heat="H0").limit.low == 420
    profile = platctl.open_profile(store, grade="G")
    assert profile.at({"thickness": 12}).limits["Rp"].low == 420
    for rough in (False, True):
        (curve,) = profile.at().curves({"thickness": (10, 50)}, 3, rough)
        assert passes(curve.chance) == [False, True, False]
        assert curve.steps.tolist() == [10, 16, 40, 50]
        assert curve.limits[1, :, 0].tolist() == [420, 320, 340]


def test_failures_are_counted_by_band_and_thickness_moves_only_inside_its_own(store):
    ranked = platctl.influence(store, method="failures").filter(property="Rp")
    assert "60 failed" in ranked["note"][0]
    assert ranked.filter(parameter="thickness")["value"][0] < 0.05


def test_a_heat_tested_in_two_directions_has_the_limit_of_each(store):
    both = {"heat": "BOTH", "grade": "G", "sample": ["L1", "T1"], "direction": ["L", "T"]}
    platctl.ingest_frame(store, pl.DataFrame(both | {"thickness": 25, "C": 0.16}), name="both")
    bands = [
        f"{{min = {end}, where = \"direction = '{to}'\"}}" for end, to in ((300, "L"), (310, "T"))
    ]
    text = f"[grades.G.properties]\nRp = [{', '.join(bands)}, {{min = 500}}]"
    platctl.load_specs(store, text.encode())
    assert passes(platctl.predict(store, heat="BOTH").rows["chance"]) == [True]
    assert passes(platctl.open_profile(store, heat="BOTH").at().found.chance[:1]) == [True]


def test_loading_tells_of_bands_in_another_unit_or_on_a_mistyped_text(store):
    def notes(where):
        text = f'[grades.G.properties]\nRp = [{{min = 355, where = "{where}"}}, {{min = 300}}]'
        return " ".join(platctl.load_specs(store, text.encode()).notes)

    assert "lie from 8 to 70. Check that the bands are in" in notes("thickness <= 0.63")
    assert "Check" not in notes("thickness <= 16")
    tested = {"heat": "H", "grade": "G", "direction": ["T"], "Rp": 400}
    platctl.ingest_frame(store, pl.DataFrame(tested), name="across")
    assert "have only T. Check the spelling" in notes("direction = 'Trans'")
    assert "Check" not in notes("direction = 't'")
