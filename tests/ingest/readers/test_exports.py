"""What Windows, spreadsheets and people do to an export must not change a value unnoticed."""

from pathlib import Path

import pytest

from platctl.api.drafting import draft_mapping
from platctl.errors import PlatctlError, UsageError
from platctl.ingest.notation.headers import header_unit
from platctl.ingest.options import ReadOptions
from platctl.ingest.plans.plan import CATALOGUE, Slot
from platctl.ingest.readers.files import read_file
from platctl.ingest.readers.layout.only_samples import keep_only_samples
from platctl.ingest.spool import spooling


def read(content, encoding="utf-8"):
    Path("lab.csv").write_bytes(content.encode(encoding))
    with spooling() as spool:
        sheet = read_file(Path("lab.csv"), ReadOptions(), spool)
        keep_only_samples(sheet, {}, sheet.headers)
        return sheet


@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        *((h, "cp1252") for h in ["T [°F]", "Rm [N/mm²]", "Ø [µm]", "Härte", "Förlängning på"]),
        ("温度", "gb18030"),
        ("Предел прочности", "cp1251"),
        ("Wydłużenie całkowite", "cp1250"),
    ],
)
def test_a_code_page_is_told_from_one_header(header, encoding):
    assert read(f"heat;{header}\nH1;900\nH2;950\n", encoding).headers == ["heat", header]


@pytest.mark.parametrize(
    ("name", "header", "factor"),
    [
        ("Rm", "Rm [daN/mm2]", 10),
        ("Rm", "Rm kgf/mm2", 9.80665),
        ("Rm", "Rm (kp/cm²)", 0.0980665),
        ("Rm", "Rm/ksi", 6.894757),
        ("Rm", "Rm (ksi, transverse)", 6.894757),
        ("Rm", "Rm (at 20 °C)", 1),
        ("Rm", "Rm (längs)", 1),
        ("Rp", "Rp (0.1%)", 1),
        ("S", "S (0.001%)", 0.001),
        ("S", "S [×10⁻³%]", 0.001),
        ("furnace_temp", "T (F)", 5 / 9),
    ],
)
def test_a_unit_in_a_header_counts_however_it_is_written(name, header, factor):
    unit = header_unit(header, CATALOGUE[name])
    assert Slot(CATALOGUE[name], header, unit).conversion()[0] == pytest.approx(factor)


@pytest.mark.parametrize("header", ["T [癋]", "T [Â°F]", "T [øF]", "T [?F]", "T [\ufffdF]"])
def test_a_garbled_unit_is_asked_for(header):
    with pytest.raises(PlatctlError, match="`units=`"):
        Slot(CATALOGUE["furnace_temp"], header, header_unit(header)).conversion()


def test_a_row_of_units_may_hold_the_plants_own_words():
    assert read("heat;Rm;x;y\nNo;ksi;pcs;code\nH1;130;1;2\n").units["Rm"] == "ksi"


@pytest.mark.parametrize(
    ("last", "rows"),
    [(",1.1,1850", 2), ("Total:,2 heats,1850", 2), ("StDev,0.07,35", 2), (",1.1,990", 3)],
)
def test_a_totals_line_is_no_sample(last, rows):
    assert read(f"heat,C,Rm\nH1,0.5,900\nH2,0.6,950\n{last}\n").rows == rows


def test_a_marker_in_the_first_row_does_not_make_it_a_header():
    with pytest.raises(PlatctlError, match="`header=False`"):
        read("0.5 N 900\n0.6 1.2 950\n0.7 N 990\n")


def test_a_point_that_may_group_thousands_is_asked_about(plant):
    with pytest.raises(UsageError, match="`decimal="):
        plant.file("heat\tRm\nH1\t1.050\nH2\t950\n")


def test_keys_and_sections_as_spreadsheets_have_them(plant):
    report = plant.file(
        'heat;dimension;Rm\n="007";140x140;900\n8,0;Ø 180 mm;910\n9;140x180;920\n'
        "1,23457E+11;140;930\n;140;940\n"
    )
    assert plant.rows(
        "SELECT h.name, dimension FROM sample s LEFT JOIN heat h ON h.id = heat_id ORDER BY s.id"
    ) == [("007", 140), ("8", 180), ("9", None), (None, 140)]
    assert "rounded its heat" in report.rejections["reason"][1]
    assert "Rows that name no heat: 1." in report.notes[-1]


def test_a_glob_of_different_tables_is_drafted_as_several_sources(plant):
    Path("chemistry.csv").write_text("heat,C,Mn\nH1,0.5,0.8\n")
    Path("results.csv").write_text("heat,Rm\nH1,900\n")
    draft_mapping(["*.csv"])
    assert [report.counts.values_new for report in plant.mapping()] == [2, 1]
