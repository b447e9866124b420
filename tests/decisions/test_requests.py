"""Requests to predict, explain and optimise, as a program or another front end makes them."""

import json
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from pydantic import TypeAdapter

import platctl as api
from fixtures.plants import SMALL_PLANT
from platctl import Code, ExplainRequest, OptimizeRequest, PredictRequest, UsageError
from platctl.simulation.plant import simulate

ROWS = simulate(**SMALL_PLANT).flat().filter(dimension=140).tail(6)
HEAT = ROWS["heat"][0]
QUESTIONS = {
    "frame": lambda store, **named: api.predict(store, ROWS, **named),
    "heat": lambda store, **named: api.predict_heat(store, HEAT, **named),
    "pending": api.predict_pending,
    "explain": lambda store, **named: api.explain(store, HEAT, **named),
    "optimize": lambda store, **named: api.optimize(
        store, heat=HEAT, vary="V", maximize="Rm", **named
    ),
}


def runs(store):
    with api.run_query(store, "SELECT count(*) FROM analysis_run") as counted:
        return counted.frame().item()


@pytest.mark.parametrize(
    ("kind", "body", "argument"),
    [
        (PredictRequest, {}, "frame"),
        (PredictRequest, {"frame": "plant.db"}, "frame"),
        (PredictRequest, {"heat": "H1", "pending": True}, "frame"),
        (PredictRequest, {"pending": True, "changes": {"C": 0.5}}, "changes"),
        (PredictRequest, {"heat": "H1", "level": 90}, "level"),
        (PredictRequest, {"heat": "H1", "require": ["Rm=5"]}, "require"),
        (ExplainRequest, {"sample": "a", "row": 3}, "row"),
        (ExplainRequest, {"file": "a.csv"}, "row"),
        (ExplainRequest, {"billet": "B1"}, "heat"),
        (ExplainRequest, {"haet": "H1"}, "haet"),
        (OptimizeRequest, {}, "vary"),
        (OptimizeRequest, {"vary": []}, "vary"),
        (OptimizeRequest, {"vary": "V", "heat": "H1", "grade": "X"}, "grade"),
        (OptimizeRequest, {"vary": "V", "costs": {"V": "cheap"}}, "costs"),
        (OptimizeRequest, {"vary": "V", "maximize": ["A", "Z"], "minimize": "HB"}, "maximize"),
    ],
)
def test_a_wrong_body_names_its_argument(kind, body, argument):
    with pytest.raises(UsageError) as caught:
        TypeAdapter(kind).validate_json(json.dumps(body))
    assert caught.value.argument == argument
    assert caught.value.remedy


def test_a_frame_bytes_and_a_body_give_the_table_of_the_file(small_plant, platctl):
    rows = ROWS.with_columns(C=pl.when(pl.int_range(pl.len()) > 0).then("C"))
    rows.write_csv("new.csv")
    rows.write_parquet("new.parquet")
    printed = platctl("predict", "new.parquet", "--require", "Rm>=1100", "--format", "json").out
    asked, before = {"require": "Rm>=1100"}, runs(small_plant)
    body = json.dumps(asked | {"frame": json.loads(rows.write_json())})
    answers = [
        api.predict(small_plant, rows, **asked),
        api.predict(small_plant, rows.to_pandas(), api.open_model(small_plant), **asked),
        api.predict(small_plant, Path("new.parquet").read_bytes(), 1, name="a.parquet", **asked),
        api.predict(small_plant, **vars(TypeAdapter(PredictRequest).validate_json(body))),
    ]
    table = pl.DataFrame(json.loads(printed), answers[0].rows.schema)
    assert list(json.loads(printed)[0]) == table.columns
    assert "C" in table["filled"][0].split(", ")
    for found in answers:
        assert_frame_equal(found.rows, table, check_exact=True)
    assert runs(small_plant) == before + len(answers)
    below_header = table.with_columns(pl.col("row") + 1)
    assert_frame_equal(
        api.predict(small_plant, "new.csv", **asked).rows, below_header, check_exact=True
    )


def test_among_several_grades_or_heats_the_user_chooses(small_plant):
    with pytest.raises(UsageError) as grades:
        api.optimize(small_plant, vary="V", maximize="Rm")
    assert (grades.value.code, grades.value.argument) == (Code.AMBIGUOUS, "grade")
    assert "51CrV4" in grades.value.candidates
    with pytest.raises(UsageError) as heats:
        api.explain(small_plant, sample=ROWS["sample"][0])
    assert HEAT in heats.value.candidates


@pytest.mark.parametrize("question", QUESTIONS)
def test_an_answer_can_be_cancelled_while_it_waits_for_the_store(small_plant, question):
    tasks, before = [], runs(small_plant)

    def progress(task, done, total):
        tasks.append(task)
        if task.startswith("Waiting"):
            raise api.Cancelled

    with small_plant.writing(), pytest.raises(api.Cancelled):
        QUESTIONS[question](small_plant, progress=progress)
    assert len(set(tasks)) > 1
    assert runs(small_plant) == before
    assert "<table" in QUESTIONS[question](small_plant)._repr_html_()


def test_a_search_stops_at_the_report_that_cancels_it(small_plant):
    reports, before = [], runs(small_plant)

    def progress(task, done, total):
        reports.append(task)
        if len(reports) == 20:
            raise api.Cancelled

    with pytest.raises(api.Cancelled):
        QUESTIONS["optimize"](small_plant, progress=progress)
    assert reports == ["Searching"] * 20
    assert runs(small_plant) == before
