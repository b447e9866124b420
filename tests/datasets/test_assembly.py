from pathlib import Path

import polars as pl
import pytest

from platctl.api.loading import ingest_mapping
from platctl.datasets.assembly import engine, joins, widening
from platctl.datasets.request import Request, choose_samples
from platctl.datasets.screening.rules import sample_rules
from platctl.errors import PlatctlError, UsageError
from platctl.store.plant.samples import read_records

FILES = {
    "heats.csv": "heat,grade,C,V,oven,line\nH1,55Cr3,0.55,<0.01,1000,a\nH2,51CrV4,0.5,0.15,,b\n",
    "billets.csv": "heat,billet,mm,oven,pit\n"
    "H1,1,140,1100,0.1\nH1,2,140,1200,9999\nH1,3,180,1250,0.7\nH1,4,140,,0.3\n"
    "H2,1,180,1150,0.2\n",
    "lab.csv": "heat,billet,sample,mm,state,void,oven,Rm,HB\n"
    "H1,1,own,,rolled,,1111,1001,\n"
    "H1,2,billet,,rolled,,,1002,302\n"
    "H1,4,heat,,rolled,,,1003,\n"
    "H1,,mean,140,rolled,,,1004,\n"
    "H1,,ambiguous,,rolled,,,1005,\n"
    "H2,,only size,,rolled,,,>1006,306\n"
    "H1,1,voided,,rolled,yes,,1007,\n"
    "H3,,orphan,140,rolled,,,1008,\n"
    "H2,1,tempered,,QT,,,1500,\n",
}
MAPPING = """
[[source]]
name = "melt shop"
path = "heats.csv"
heat = "heat"
grade = "grade"
parameters = { C = "C", V = "V", oven = "oven", line = { column = "line", text = true } }

[[source]]
name = "mill"
path = "billets.csv"
heat = "heat"
billet = "billet"
dimension = "mm"
parameters = { oven = "oven", pit = "pit" }

[[source]]
name = "lab"
path = "lab.csv"
heat = "heat"
billet = "billet"
sample = "sample"
dimension = "mm"
condition = "state"
void = "void"
parameters = { oven = "oven" }
properties = { Rm = "Rm", HB = "HB" }
"""


@pytest.fixture
def plant(store):
    for name, text in (FILES | {"plant.toml": MAPPING}).items():
        Path(name).write_text(text)
    ingest_mapping(store)
    with store.reading() as connection:
        records = read_records(connection)
        yield connection, records, joins.lab_samples(connection, records)


def by_sample(matrix, column):
    return dict(zip(matrix.samples["sample"], column, strict=True))


@pytest.mark.parametrize("chunk", [1, 4000])
def test_the_most_specific_value_wins(plant, chunk, monkeypatch):
    monkeypatch.setattr(widening, "_CELLS_PER_CHUNK", chunk)
    monkeypatch.setattr(engine, "_MOST_FOR_SHARED", chunk)
    matrix, loads = joins.sample_matrix(*plant)
    assert by_sample(matrix, matrix.inputs["oven"]) == {
        "own": 1111,
        "billet": 1200,
        "heat": 1000,
        "mean": 1150,
        "ambiguous": 1000,
        "only size": 1150,
        "voided": 1100,
        "orphan": None,
        "tempered": 1150,
    }
    assert by_sample(matrix, matrix.inputs["pit"])["mean"] == pytest.approx(0.2)
    assert by_sample(matrix, matrix.inputs["V"])["own"] == 0.005
    assert by_sample(matrix, matrix.inputs["line"])["only size"] == "b"
    assert by_sample(matrix, matrix.results["Rm"])["only size"] is None
    assert matrix.samples.filter("billet_mean")["sample"].to_list() == ["mean", "only size"]
    counts = loads.filter(parameter="oven")["load_id", "value_count"].rows()
    assert counts == [(1, 2), (2, 6), (3, 1)]


def test_named_rules_exclude_samples(plant):
    connection, records, samples = plant
    chosen, request, passed_over = choose_samples(samples, Request(dimension=140))
    matrix, _ = joins.sample_matrix(connection, records, chosen)
    rules = by_sample(matrix, sample_rules(matrix, 140, ["Rm"]))
    assert (request.condition, passed_over) == ("rolled", {"other_dimension": 2})
    assert {name: rule for name, rule in rules.items() if rule} == {
        "ambiguous": "ambiguous_dimension",
        "voided": "void",
        "orphan": "no_process_data",
    }


def test_dimensions_and_conditions_are_never_pooled(plant):
    samples = plant[2]
    with pytest.raises(UsageError, match=r"140, 180 mm.*`dimension=`"):
        choose_samples(samples, Request())
    with pytest.raises(UsageError, match=r"QT, rolled.*`condition=`"):
        choose_samples(samples, Request(dimension=180))
    unstated = samples.with_columns(pl.col("condition").replace("rolled", None))
    with pytest.raises(UsageError, match="QT, none"):
        choose_samples(unstated, Request(dimension=180))
    chosen = choose_samples(samples, Request(dimension=180, condition="qt"))[0]
    assert chosen["sample"].to_list() == ["tempered"]
    with pytest.raises(PlatctlError, match="Choose from 140, 180"):
        choose_samples(samples, Request(dimension=150))


def test_a_heat_has_a_row_for_each_billet_or_one_of_its_own(plant):
    matrix = joins.billet_matrix(*plant[:2])
    assert matrix.samples["heat", "billet", "dimension"].rows() == [
        *[("H1", "1", 140), ("H1", "2", 140), ("H1", "3", 180), ("H1", "4", 140)],
        *[("H2", "1", 180), ("H3", None, 140)],
    ]
    assert matrix.inputs["oven"].to_list() == [1111, 1200, 1250, 1000, 1150, None]


def test_many_chunks_show_the_snapshot_and_not_a_later_change(store, plant, monkeypatch):
    before, _ = joins.sample_matrix(*plant)
    with store.writing() as connection:
        connection.exec_driver_sql("UPDATE measurement SET value = value + 1")
    monkeypatch.setattr(widening, "_CELLS_PER_CHUNK", 1)
    after, _ = joins.sample_matrix(*plant)
    assert after.inputs.equals(before.inputs)
    assert after.marks.equals(before.marks)
    mean = before.samples["sample"].index_of("mean")
    assert before.marks.filter(row=mean).drop("row").rows() == [
        ("V", True, 0.005, 0.005),
        ("oven", False, 1100, 1200),
        ("pit", False, 0.1, 0.3),
    ]
