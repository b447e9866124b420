"""A flat file that names no heats and no grades can be asked every question."""

import json
import shutil

import polars as pl
import pytest

import platctl as api
from fixtures.flat_plant import flat_plant
from fixtures.plants import QUICK, made_once
from platctl import Code, PlatctlError, UsageError

COILS = flat_plant().drop("heat")
WEAKEST = COILS["Rm"].arg_min()
FIRST_ROW = 2  # below the header


@pytest.fixture
def coils(tmp_path_factory, tmp_path):
    def make(folder):
        COILS.write_csv(folder / "coils.csv")
        store = api.open_store(folder / "plant.db", create=True)
        api.ingest_file(store, folder / "coils.csv")
        api.train(store, api.Request(verification=0), settings=QUICK)

    shutil.copytree(made_once(tmp_path_factory, "coils", make), tmp_path, dirs_exist_ok=True)
    return api.open_store("plant.db")


def load(store, name, frame, **options):
    frame.write_csv(name)
    api.ingest_file(store, name, **options)


def refusal(ask, *arguments, **named):
    with pytest.raises(PlatctlError) as caught:
        ask(*arguments, **named)
    return caught.value


def test_a_row_is_explained_and_stored_without_a_heat(coils):
    found = api.explain(coils, row=FIRST_ROW + 10, properties="Rm")
    assert found.rows["measured"][0] == COILS["Rm"][10]
    assert found.rows.filter(parameter="C")["value"][0] == COILS["C"][10]
    assert found.rows.equals(api.explain(coils, sample="row 12", properties="Rm").rows)
    with api.run_query(coils, "SELECT DISTINCT heat, sample FROM explanations") as stored:
        assert stored.frame().rows() == [(None, "row 12")]


def test_with_nothing_named_the_worst_result_is_explained(coils):
    error = refusal(api.explain, coils)
    assert isinstance(error, UsageError)
    assert "`row=`" in error.remedy
    assert "heat" not in error.remedy
    found = api.explain(coils, require="Rm>=950")
    assert found.rows["sample"][0] == f"row {FIRST_ROW + WEAKEST}"
    assert found.failed == {"Rm": "minimum"}
    assert found.notes[0].startswith(f"{(COILS['Rm'] < 950).sum()} of the 240 ")
    assert api.explain(coils, require="Rm>=100").failed == {}


def test_a_row_that_two_files_have_needs_its_file(coils, platctl):
    load(coils, "later.csv", COILS.head(3).with_columns(pl.col("C", "Rm") * 1.01), append=True)
    error = refusal(api.explain, coils, row=FIRST_ROW)
    assert (error.code, error.argument) == (Code.AMBIGUOUS, "file")
    assert error.candidates == ("coils.csv", "later.csv")
    words = "explain", "--row", FIRST_ROW, "--property", "Rm", "--format", "json"
    for file, factor in (("coils.csv", 1), ("later.csv", 1.01)):
        rows = json.loads(platctl(*words, "--file", file).out)
        assert rows[0]["measured"] == pytest.approx(COILS["Rm"][0] * factor)


def test_a_file_that_came_again_with_its_rows_moved_is_pointed_out(coils):
    new = COILS.head(1).with_columns(pl.col("C", "Rm") * 1.01)
    load(coils, "coils.csv", pl.concat([new, COILS]))
    assert "rows have not moved" in api.explain(coils, row=12).notes[0]
    loads = refusal(api.explain, coils, row=FIRST_ROW).candidates
    assert loads == ("coils.csv (load 1)", "coils.csv (load 2)")
    found = api.explain(coils, row=FIRST_ROW, file=loads[1], properties="Rm")
    assert found.rows["measured"][0] == new["Rm"][0]


def test_aims_start_from_the_typical_sample_or_from_a_named_one(coils):
    aim = {"vary": "C", "require": "Rm>=1050"}
    typical = api.optimize(coils, **aim)
    assert typical.start == "the typical sample"
    assert typical.varied["start_value"][0] == pytest.approx(COILS["C"].median(), abs=0.02)
    own = COILS.filter(quench="air").head(1).with_columns(pl.col("Mn") * 1.01)
    load(coils, "named.csv", own.with_columns(sample=pl.lit("K7")))
    best = api.optimize(coils, sample="K7", **aim).rows.row(0, named=True)
    assert best["sample"] == "K7"
    assert 1050 < 500 + 1000 * best["C"] + 100 * own["Mn"][0] < 1100


def test_a_parameter_without_values_is_not_recommended_for_training(coils):
    error = refusal(api.optimize, coils, vary="V", require="Rm>=1050")
    assert error.code == Code.NOT_AN_INPUT
    assert error.remedy.startswith("Choose from C, Mn")


def test_no_remedy_leads_to_a_heat_or_a_grade(coils, platctl, tmp_path):
    aim = "optimize", "--vary", "C"
    assert "--row" in platctl(*aim, "--heat", "H1", status=1).err
    assert "Leave out --grade" in platctl(*aim, "--grade", "X", status=1).err
    assert "specs" not in platctl(*aim, status=2).err
    assert "predict FILE" in platctl("predict", "--heat", "H1", status=1).err
    assert "predict FILE" in platctl("predict", "--pending").err
    (tmp_path / "specs.toml").write_text("grades.X.properties.Rm.min = 950")
    assert "--require" in platctl("specs", "load", "specs.toml").err


def test_no_note_speaks_of_heats(coils):
    odd = COILS.head(2).drop("Rm", "Rp").with_columns(C=pl.Series([None, 0.9]), Mn=0.1)
    predicted = api.predict(coils, odd, level=0.999).notes
    load(coils, "odd.csv", odd)
    explained = api.explain(coils, row=FIRST_ROW, file="odd.csv").notes
    beyond = refusal(api.optimize, coils, vary="C=2:3", require="Rm>=1000")
    unsure = refusal(api.optimize, coils, vary="C", require="Rm>=1000", confidence=0.999)
    said = " ".join([*predicted, *explained, str(beyond), str(unsure)])
    assert "heat" not in said
    for words in ("training groups with a", "comparable samples", "the training samples have"):
        assert words in said


def test_samples_without_results_await_the_lab(coils):
    waiting = COILS.head(4).with_columns(pl.col("C") * 1.01).drop("Rm", "Rp")
    load(coils, "new.csv", waiting)
    pending = api.predict_pending(coils, require="Rm>=1000").rows
    assert pending["chance"].is_sorted()
    direct = api.predict(coils, waiting, require="Rm>=1000").rows
    assert pending.sort("sample")["sample"].to_list() == ["row 2", "row 3", "row 4", "row 5"]
    assert pending.sort("sample")["Rm"].to_list() == pytest.approx(direct["Rm"].to_list())
