"""`trim` as a user meets it: the command, the function, the service and the screen."""

import json
from dataclasses import replace

import polars as pl
import pytest

import platctl as api
from fixtures.aims_plant import true_chance
from fixtures.pages import table_at, text_at
from fixtures.practice_cases.trim import CARBURISER
from fixtures.refuted_plant import refute_vanadium
from platctl.decisions.adviser import Adviser

SPECS = b"""
[grades.X.composition]
C = { min = 0.50, max = 0.54 }
Mn = { min = 0.90, max = 1.00 }
Si = { min = 0.25, max = 0.35 }
Cr = { min = 1.00, max = 1.10 }
[grades.Y.composition]
C = { min = 0.55, max = 0.65 }
[grades.Z.composition]
C.max = 0.3
[additions]
carburiser = { price = 0.9, composition.C = 98, recovery.C = 0.9 }
FeMn = { price = 1.3, composition = { C = 7, Mn = 76 }, recovery = { C = 0.9, Mn = 0.95 } }
SiMn.price = 1.2
SiMn.composition = { C = 2, Mn = 66, Si = 17 }
SiMn.recovery = { C = 0.9, Mn = 0.95, Si = 0.85 }
FeSi = { price = 1.5, composition.Si = 75, recovery.Si = 0.85 }
FeCr = { price = 2.0, composition = { C = 8, Cr = 62 }, recovery = { C = 0.9, Cr = 0.97 } }
"""
MELT = {"C": 0.45, "Mn": 0.70, "Si": 0.20, "Cr": 0.90}
CHEAPEST = {"carburiser": 19.40, "FeMn": 0, "SiMn": 163.42, "FeSi": 3.25, "FeCr": 87.69}
COMMITTEE = pytest.mark.parametrize("works", ["committee"], indirect=True)


@pytest.fixture
def shop():
    store = api.open_store("plant.db", create=True)
    heats = pl.DataFrame([{"heat": "H1", "grade": "X", **MELT, "thickness": 20.0, "Ceq": 0.75}])
    api.ingest_frame(store, heats, heat="heat", grade="grade")
    api.load_specs(store, SPECS)
    return store


def trim(store, grade="X", **changes):
    return api.trim(store, heat="H1", tonnes=50, grade=grade, changes=changes)


def test_the_command_gives_the_check_value_and_stores_it(store, location, platctl):
    api.load_specs(store, SPECS)
    typed = [f"--set={name.lower()}={value}" for name, value in MELT.items()]
    asked = "--db", location, "trim", "--heat=new", "--grade=x", *typed, "--tonnes=50"
    answer = platctl(*asked, "--format=json")
    rows = json.loads(answer.out)
    assert {row["addition"]: row["kg"] for row in rows} == pytest.approx(CHEAPEST, abs=0.0101)
    assert sum(row["cost"] for row in rows) == pytest.approx(393.82, abs=0.03)
    assert "composition alone" in answer.err and "new is not stored" in answer.err

    def stored(query):
        return json.loads(platctl("--db", location, "sql", query, "--format=json").out)

    used = [{"addition": row["addition"], "kg": row["kg"]} for row in rows if row["kg"]]
    assert sorted(stored("SELECT addition, kg FROM trims"), key=str) == sorted(used, key=str)
    analysis = stored("SELECT * FROM trim_analyses")
    assert len(analysis) == 4
    assert all(0 <= row["trimmed"] - row["minimum"] < 1e-4 for row in analysis)


def test_the_check_value_is_exact_where_rounding_hardly_counts(shop):
    assert api.trim(shop, heat="H1", tonnes=1000).cost / 20 == pytest.approx(393.82, abs=0.005)


def test_a_heat_within_its_limits_gets_nothing(shop, platctl):
    found = trim(shop, C=0.54, Mn=0.9, Si=0.3, Cr=1.05)
    assert found.headline.startswith("Add nothing.") and found.rows["kg"].sum() == 0
    assert "kg SiMn" in platctl("trim", "--heat=H1", "--tonnes=50").out


def test_an_element_that_is_too_high_is_not_diluted(shop):
    with pytest.raises(api.InfeasibleError, match=r"C is already too high.*become Y") as refusal:
        trim(shop, C=0.541)
    assert refusal.value.fields["too_high"] == ["C"]
    [other] = refusal.value.fields["grades"]
    assert other["cost"] == pytest.approx(trim(shop, "Y", C=0.541).cost) and other["cost"] > 0
    assert api.show_run(shop, 1).rows["grade"].to_list() == ["Y"]


def test_no_addition_makes_room_for_what_another_brings(shop):
    melt = {"Mn": 0.95, "Si": 0.26, "Cr": 0.9}
    assert trim(shop, **melt, C=0.528).rows.filter(pl.col("kg") > 0)["addition"].item() == "FeCr"
    with pytest.raises(api.InfeasibleError, match="FeCr brings too much C") as refusal:
        trim(shop, **melt, C=0.5292)
    assert refusal.value.fields["blocking"] == ["C<=0.54", "Cr>=1"]


def test_limits_on_formulas_and_bands_hold(shop):
    api.load_specs(
        shop,
        b"""[grades.B.composition]
        Mn = [{ min = 0.8, where = "thickness <= 16" }, { min = 0.9, where = "thickness > 16" }]
        CEV.min = 0.85
        [grades.E.composition]
        C.min = 0.5
        Mn = [{ min = 0.6, where = "C <= 0.48" }, { min = 0.8, where = "C > 0.48" }]
        [grades.F.composition]
        Mn.min = 1.0
        Ceq.max = 0.78
        [grades.M.composition]
        Mo.min = 0.2""",
    )

    def after(*grade, **changes):
        return dict(trim(shop, *grade, **changes).analysis["name", "trimmed"].rows())

    found = after("B")
    assert (found["Mn"], found["CEV"]) == pytest.approx((0.9, 0.85), abs=1e-4)
    assert found["CEV"] == pytest.approx(found["C"] + found["Mn"] / 6 + 0.9 / 5, abs=0.001)
    assert after("B", thickness=10)["Mn"] == pytest.approx(0.8, abs=1e-4)
    assert after("E")["Mn"] == pytest.approx(0.8, abs=1e-4)
    with pytest.raises(api.InfeasibleError, match=r"keeps all of .*Ceq<=0\.78"):
        after("F")
    # Less carbon, more manganese, and the carbon that FeMn brings along.
    assert after("F", C=0.4)["Ceq"] == pytest.approx(0.75 - 0.05 + 0.3 / 6 + 0.026, abs=0.004)
    with pytest.raises(api.InfeasibleError, match="No addition supplies"):
        after("M", Mo=0.01)


def test_a_carbon_equivalent_of_zero_is_not_recorded_and_follows_nothing(shop):
    heats = pl.DataFrame([{"heat": "H0", "grade": "X", **MELT, "Ceq": 0.0}])
    api.ingest_frame(shop, heats, heat="heat", grade="grade", name="zero")
    asked = {"heat": "H0", "tonnes": 50, "changes": {"C": 0.4}}
    found = api.trim(shop, **asked)
    assert "Ceq" not in found.analysis["name"]
    assert api.show_run(shop, found.receipt.run_ids[0]).settings["analysis"]["Ceq"] == 0
    api.load_specs(shop, b"grades.F.composition = { Mn.min = 1.0, Ceq.max = 0.78 }")
    with pytest.raises(api.PlatctlError, match="no analysis of Ceq"):
        api.trim(shop, **asked, grade="F")


def test_a_doubtful_analysis_is_refused(shop):
    for asked, message in (
        ({"changes": {"C": 45}}, "allowed 0 to 7"),
        ({"changes": {"C": -0.1}}, "allowed 0 to 7"),
        ({"changes": {"C": 0.0045}}, "Give mass %"),
        ({"changes": {"C": "0.45%"}}, "Give a number"),
        ({"changes": {"C": 0.4, "c": 0.5}}, "gives C twice"),
        ({"changes": {"Mnn": 1}}, "Did you mean Mn"),
        ({"tonnes": 50_000}, "in tonnes"),
        ({"heat": "H2"}, "has no heat H2"),
        ({"heat": None}, "no analysis to start from"),
        ({"heat": "H2", "changes": MELT}, "which grade"),
        ({"heat": None, "grade": "X", "changes": {"C": 0.45}}, "no analysis of Mn, Si, Cr"),
        ({"require": "Rm>=1000"}, "no model yet"),
    ):
        with pytest.raises(api.PlatctlError, match=message):
            api.trim(shop, **{"heat": "H1", "tonnes": 50} | asked)
    assert api.list_runs(shop).is_empty()


@COMMITTEE
def test_later_steps_and_results_of_a_stored_heat_do_not_count(works, monkeypatch):
    api.load_specs(works.store, CARBURISER)
    asked = {"tonnes": 50, "confidence": 0.8, "model": "first"}
    melt = {"C": 0.35, "Mn": 0.8}
    stored = api.trim(works.store, heat="H3", changes=melt, **asked)
    typed = api.trim(works.store, changes=melt, **asked)
    assert stored.rows.equals(typed.rows) and stored.chance == typed.chance
    assert "left the ladle" in stored.notes[0]
    assert stored.chance < 0.81 and stored.properties["chance"].to_list() == [stored.chance]
    with pytest.raises(api.InfeasibleError, match=r"best chance is .* Rm>=1400"):
        api.trim(works.store, changes=melt, require="Rm>=1400", **asked)
    with pytest.raises(api.InfeasibleError, match="like the training heats, because of Mn"):
        api.trim(works.store, changes=melt | {"Mn": 3}, **asked)

    load = Adviser.load
    monkeypatch.setattr(Adviser, "load", lambda *given: replace(load(*given), unskilled=["Rm"]))
    with pytest.raises(api.PlatctlError, match="no better than the mean for Rm"):
        api.trim(works.store, changes=melt, require="Rm>=1010", **asked)
    with pytest.raises(api.InfeasibleError, match="no skill for Rm") as refusal:
        api.trim(works.store, changes=melt, tonnes=50, model="second")
    assert "confidence" not in refusal.value.remedy
    with pytest.raises(api.PlatctlError, match="no model for condition as-roled"):
        api.trim(works.store, changes=melt, tonnes=50, condition="as-roled")


def test_a_refuted_element_counts_by_the_worse_of_model_and_trial(aims_plant):
    def trimmed(vanadium, **asked):
        melt = {"C": 0.2, "Mn": 0.8, "V": vanadium}
        return api.trim(aims_plant, grade="A", tonnes=50, changes=melt, **asked)

    refute_vanadium(aims_plant)
    usual = trimmed(0.1).properties["predicted"].item()
    for vanadium in (0.085, 0.115):
        found = trimmed(vanadium, confidence=0.5)
        assert usual - found.properties["predicted"].item() == pytest.approx(18, abs=3)
        assert any(note.startswith("Trial T refuted") for note in found.notes)

    forcing = (
        b"\nadditions.FeV = { price = 1, composition.V = 80 }\ngrades.A.composition.V.min=0.12"
    )
    api.load_specs(aims_plant, CARBURISER + forcing + b"\ngrades.A.properties.Rm.min = 672")
    forced = trimmed(0.1)
    after = dict(forced.analysis["name", "trimmed"].rows())
    true = true_chance({"V": 0.08, "C": after["C"]}, scatter={"C": 0, "Mn": 0, "V": 0})
    assert forced.present_chance > forced.chance == pytest.approx(true, abs=0.05)
    assert after["V"] == pytest.approx(0.12, abs=1e-4)
    with pytest.raises(api.InfeasibleError, match="Trial T refuted"):
        trimmed(0.1, require="Rm>=800")


def test_an_unknown_band_gives_no_steel_the_limits_of_another(aims_plant):
    """Hot steel is 10 MPa weaker, and may be so."""
    bands = '[{ min = 695, where = "T <= 820" }, { min = 685, where = "T > 820" }]'
    api.load_specs(aims_plant, CARBURISER + f"\ngrades.A.properties.Rm = {bands}".encode())
    melt = {"C": 0.19, "Mn": 0.8, "V": 0.1}
    found, cold, hot = (
        api.trim(aims_plant, grade="A", tonnes=50, changes=melt | size, save=False)
        for size in ({}, {"T": 809}, {"T": 831})
    )
    assert found.cost == pytest.approx(max(cold.cost, hot.cost), rel=0.12)
    assert any("T <= 820" in note and "T > 820" in note for note in found.notes)

    # One billet is in a band that too few training heats were in, and its limit still holds.
    billets = pl.DataFrame({"heat": "N", "billet": ["N1", "N2"], "T": [785.0, 840.0]} | melt)
    api.ingest_frame(aims_plant, billets, name="N", heat="heat", billet="billet")
    bands = b'[{ min = 690, where = "T <= 786" }, { min = 600 }]'
    api.load_specs(aims_plant, b"grades.A.properties.Rm = " + bands)
    ordered = api.trim(aims_plant, heat="N", grade="A", tonnes=50, save=False)
    assert ordered.properties["minimum"].item() == 690


def test_the_service_stores_a_trim_and_the_page_only_when_asked(shop, serve):
    client, page = serve(shop).client, "/practice/trim?heat=H1&tonnes=50"
    assert {row["addition"] for row in table_at(client, page, "additions")} == {*CHEAPEST} - {
        "FeMn"
    }
    assert "C is already too high" in text_at(client, f"{page}&set.C=0,6")
    assert "is not a number" in text_at(client, f"{page}&set.C=x", 422)
    assert api.list_runs(shop).is_empty()
    assert "163.4" in text_at(client, client.post(page).json()["go"])

    answer = client.post("/api/trim", json={"heat": "H1", "tonnes": 50}).json()
    assert answer["stored"] and answer["cost"] == pytest.approx(393.82, abs=0.03)
    refusal = client.post("/api/trim", json={"heat": "H1", "tonnes": 50, "changes": {"C": 0.6}})
    assert (refusal.json()["code"], refusal.json()["candidates"]) == ("infeasible", ["Y"])
    assert "too high" in text_at(client, "/runs/3")
    assert client.post("/api/trim", json={"heat": "H1"}).json()["argument"] == "tonnes"
