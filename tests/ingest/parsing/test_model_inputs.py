"""Files for prediction are read by the rules of files that are loaded."""

from pathlib import Path

import pytest

from platctl.errors import PlatctlError
from platctl.ingest.options import ReadOptions
from platctl.ingest.parsing.model_inputs import loaded_roles, read_inputs
from platctl.ingest.plans.plan import CATALOGUE
from platctl.plant.quantities import Quantity, Step

NEEDED = [CATALOGUE["C"], CATALOGUE["N"], Quantity("route", Step.OTHER, is_text=True)]


def read(content, *more):
    Path("new.csv").write_text(content, encoding="utf-8")
    return read_inputs("new.csv", NEEDED, *more)


def test_columns_match_by_name_and_extra_ones_never_matter():
    inputs = read(
        "route;Rm;N (ppm);Heat;when;Carbon_content;A;A\n"
        "EAF;soon;80;007;03/05/2019;0,5;22%;1\n\n"
        ";1,234;<10;008;;18;0,22;1\n"
        "BOF;cut short\n"
    )
    assert inputs.keys.rows() == [(2, "007"), (4, "008"), (5, None)]
    assert inputs.values.rows() == [(0.5, 0.008, "EAF"), (None, 0.0005, None), (None, None, None)]
    assert inputs.values.columns == ["C", "N", "route"]
    assert "row 4: Carbon_content is 18; C must lie between 0 and 7 %" in inputs.notes[-2]
    assert "row 5: the row has 2 cells" in inputs.notes[-1]


def test_an_absent_column_is_named():
    with pytest.raises(PlatctlError, match=r"no column for route.*Did you mean routes"):
        read("C,N,routes\n0.5,0.01,EAF\n")


def test_a_file_like_the_training_file_is_read_as_that_was(plant):
    content = "melt,k,N2,route,Rm\nH1,0.5,80,EAF,900\nH2,-999,90,EAF,900\n"
    reading = {"units": ["N2=ppm"], "missing": ["-999"]}
    report = plant.file(content, heat="melt", composition=["C=k", "N=N2"], reading=reading)
    inputs = read(content, ReadOptions(), loaded_roles(plant.store, [report.id]))
    assert inputs.keys["heat"].to_list() == ["H1", "H2"]
    assert inputs.values.rows() == [(0.5, 0.008, "EAF"), (None, 0.009, "EAF")]


def test_a_dimension_is_a_key_in_mm(plant):
    inputs = read("C,N,route,Dimension [cm]\n0.5,0.01,EAF,14\n0.5,0.01,EAF,\n")
    assert inputs.keys.to_dict(as_series=False) == {"row": [2, 3], "dimension": [140.0, None]}
    assert inputs.values.columns == ["C", "N", "route"]
    content = "C,N,route,size\n0.5,0.01,EAF,5\n0.6,0.01,EAF,0\n"
    reading = {"units": ["size=inch"], "missing": ["size=0"]}
    report = plant.file(content, dimension="size", reading=reading)
    inputs = read(content, ReadOptions(), loaded_roles(plant.store, [report.id]))
    assert inputs.keys["dimension"].to_list() == [127.0, None]
    assert report.rejections.is_empty()


def test_a_header_that_polars_takes_for_a_pattern_is_stored_and_found_under_a_safe_name(plant):
    report = plant.file("*,^x$,Rm\n1,2,900\n")
    assert report.columns["stored_as"].to_list() == ["*_", "^x$_", "Rm"]
    needed = [Quantity(name, Step.OTHER) for name in ("^x$_", "*_")]
    assert [column.sum() for column in read_inputs("lab.csv", needed).values] == [2, 1]
