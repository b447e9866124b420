"""Rows that sum up others are skipped, and tests that resemble them are not."""

from pathlib import Path

import pytest

from platctl.ingest import limits
from platctl.ingest.parsing.model_inputs import read_inputs
from platctl.ingest.plans.plan import CATALOGUE

FIRST = "K1;0,2;1,0;400\nK2;0,3;1,1;430\nK3;0,7;1,5;490\n"
SECOND = "K4;0,1;0,8;380\nK5;0,5;1,2;460\n"


@pytest.mark.parametrize("key", ["heat", "Sulatus"])
@pytest.mark.parametrize(
    "rows",
    [
        f"{FIRST}Keskiarvo;0,4;1,2;440\n{SECOND}Keskiarvo;0,3;1,0;420\n",
        f"{FIRST}Yhteensä;1,2;3,6;1320\n{SECOND}",
        f"Átlag;0,36;1,12;432\n{FIRST}{SECOND}",
        f"Spec min;0,1;0,5;355\nSpec max;0,8;1,6;500\n{FIRST}{SECOND}",
        f"{FIRST}{SECOND}Monthly average;0,3;1;433\nCV %;6,7;2,3;10\nCpk;1,2;1,4;1,1\n",
        f"{FIRST}{SECOND};0,36;1,12;432\n",
        f"{FIRST}月平均;;;440\n{SECOND}",
    ],
    ids=["groups", "one group", "on top", "limits", "Cpk", "no label", "within a word"],
)
def test_summaries_are_skipped_anywhere_in_a_table(plant, monkeypatch, key, rows):
    monkeypatch.setattr(limits, "CHUNK_CELLS", 24)
    plant.file(f"{key};Si;Mn;Rp\n{rows}")
    assert plant.column("Rp") == [400, 430, 490, 380, 460]
    inputs = read_inputs("lab.csv", [CATALOGUE["Si"]])
    assert inputs.values["Si"].to_list() == [0.2, 0.3, 0.7, 0.1, 0.5]


@pytest.mark.parametrize(
    "table",
    [
        "Tester;heat;Si;Rp\nEva;71;0,2;400\nMin;72;0,3;430\nEva;73;0,7;490\nMax;74;0,1;380\n",
        "Tester;Si;Rp\nEva;0,2;400\nMax;0,3;430\nEva;0,7;490\nMax;0,1;380\n",
        "Flow;Si;Rp\nmin;0,2;400\nmax;0,3;430\nmin;0,7;490\nmax;0,1;380\n",
        "Finish;heat;Si;Rp\ngood;1;0,2;400\naverage;2;0,3;430\npoor;3;0,7;490\ngood;4;0,1;380\n",
        "heat;Si;Rp\nAlfa;0,2;400\nMedia;0,3;430\nMax;0,7;490\nOmega;0,1;380\n",
        "heat;Si;Rp\nMAX 1;0,2;400\nK2;0,3;430\nMAX-3;0,7;490\nMIN 4;0,1;380\n",
        "heat;Si;Rp\nK1;0,2;400\nK2;0,3;430\nK3;0,7;490\nTRIAL;0,1;380\n",
    ],
)
def test_a_name_or_a_setting_that_reads_like_a_summary_loads(plant, table):
    plant.file(table)
    assert plant.column("Rp") == [400, 430, 490, 380]


def test_a_summary_among_names_is_known_by_its_numbers_or_its_place(plant):
    Path("lab.csv").write_text(
        "Steel;Rp\nmild;400\nmild;430\nAverage;415\nhard;490\nhard;510\nAverage;500\nTotal;9\n"
    )
    plant.file(None)
    assert plant.column("Rp") == [400, 430, 490, 510]


def test_a_summary_may_have_worked_on_the_heat_numbers_too(plant):
    plant.file("Shift;heat;Si;Rp\nday;71;0,2;400\nnight;72;0,3;380\nMax;72;0,3;400\n")
    assert plant.column("Rp") == [400, 380]


def test_a_total_may_count_the_heats_and_mix_its_statistics(plant):
    plant.file("Shift;heat;Tons;Rp\nday;K1;90;400\nday;K2;95;380\nTotal;2;185;390\nlate;K3;9;410\n")
    assert plant.column("Rp") == [400, 380, 410]


def test_a_retest_between_its_heats_other_results_loads(plant):
    plant.file("heat;A;Rp;Note\nK1;20;400;\nK1;22;410;\n;21;405;retest\nK2;25;380;\n")
    assert plant.column("Rp") == [400, 410, 405, 380]
