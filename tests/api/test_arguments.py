"""What the API takes for an argument: a list is a tuple, and a text is one name."""

from pathlib import Path

import numpy as np
import pytest

import platctl
from fixtures.known_answers.matrices import matrix_of, prepared
from platctl import ReadOptions, Request


@pytest.mark.parametrize(
    ("asked", "inputs"),
    [
        ({"parameters": ["C", "Si"]}, ["C", "Si"]),
        ({"parameters": {"Si", "C"}}, ["C", "Si"]),
        ({"parameters": "Nb"}, ["Nb"]),
        ({"exclude": "Nb"}, ["C", "Si", "N", "B"]),
        ({"exclude": ["Nb", "C"], "properties": "Rm"}, ["Si", "N", "B"]),
    ],
)
def test_a_request_takes_the_inputs_that_it_names(asked, inputs):
    rng = np.random.default_rng(0)
    elements = {name: rng.random(60) for name in ("C", "Si", "Nb", "N", "B")}
    found = prepared(matrix_of(elements, {"Rm": rng.normal(900, 9, 60)}), **asked)
    assert [variable.name for variable in found.inputs] == inputs


def test_a_request_is_the_same_however_it_is_written():
    request = Request(properties="Rm", parameters=["C"], exclude=None)
    assert request == Request(properties=("Rm",), parameters=("C",))
    assert Request(**request.record()) == request
    assert Request(parameters=np.int64(5)).record()["parameters"] == 5


@pytest.mark.parametrize("parameters", [0, [], "", 2.5, None])
def test_parameters_that_name_nothing_are_refused(parameters):
    with pytest.raises(platctl.UsageError, match="a number from 1, auto, all, or a list of names"):
        Request(parameters=parameters)


def test_loading_takes_one_name_as_a_text():
    Path("t.csv").write_text("heat,N,oven,note,pull\nH1,3,-77,5,900\nH2,2,7,6,950\n")
    reading = ReadOptions(units="N=ppm", missing="-77")
    platctl.ingest_file("plant.db", "t.csv", properties="Rm=pull", ignore="note", reading=reading)
    query = "SELECT name, value FROM measurement JOIN parameter ON id = parameter_id"
    with platctl.run_query(platctl.open_store("plant.db"), query) as answer:
        stored = sorted((name, round(value, 6)) for name, value in answer.rows)
    assert stored == [("N", 0.0002), ("N", 0.0003), ("oven", 7)]
    assert 'path = "t.csv"' in platctl.draft_mapping("t.csv")
    assert len(platctl.ingest_mapping("other.db", sources="t")) == 1


def test_decisions_take_one_name_as_a_text(small_plant):
    waiting = platctl.predict_pending(small_plant, require="Rm>=900").rows
    assert waiting.equals(platctl.predict_pending(small_plant, require=["Rm>=900"]).rows)
    explained = platctl.explain(small_plant, waiting["heat"][0], properties="Rm")
    assert explained.rows.equals(
        platctl.explain(small_plant, waiting["heat"][0], properties=["Rm"]).rows
    )
    with pytest.raises(platctl.PlatctlError, match="Unobtainium"):
        platctl.optimize(small_plant, grade="51CrV4", vary="Unobtainium", maximize="Rm")
    suspect = platctl.suspects(small_plant, platctl.open_model(small_plant)).filter(property="Rm")
    left = platctl.exclude(small_plant, suspect["sample_id"][0], properties="Rm", reason="slipped")
    assert left["property"].to_list() == ["Rm"]


def test_a_path_is_a_name_and_none_is_an_option_left_out():
    Path("t.csv").write_text("heat,C,Rm\nH1,0.4,900\nH2,0.5,950\n")
    assert 'path = "t.csv"' in platctl.draft_mapping(Path().glob("*.csv"))
    report = platctl.ingest_file("plant.db", "t.csv", replace=None, progress=None)
    assert report.counts.values_new == 4


@pytest.mark.parametrize(("given", "shown"), [(["-1", -999], "-999"), ("\ud800", "ud800")])
def test_a_refusal_shows_the_value_at_fault(given, shown):
    with pytest.raises(platctl.UsageError, match=shown):
        ReadOptions(missing=given)
