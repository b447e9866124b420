"""What a file leaves open is asked about, and the answer settles it."""

from datetime import timedelta
from pathlib import Path

import pytest
import xlwt
from openpyxl import Workbook

from platctl.errors import PlatctlError, UsageError
from platctl.ingest.parsing.model_inputs import loaded_roles, read_inputs
from platctl.ingest.plans.plan import CATALOGUE

MAPPING = "[[source]]\nname='lab'\npath='lab.csv'\nheat='heat'\nproperties.Z={column='%s'%s}"


@pytest.mark.parametrize(("header", "below"), [("Z [%]", ""), ("Z", ";%\n")])
def test_a_fraction_under_a_percent_sign_is_asked_about(new_plant, header, below):
    flat, mapped = new_plant(), new_plant()
    with pytest.raises(UsageError, match="like a fraction"):
        flat.file(f"heat;{header}\n{below}K1;0,55\nK2;0,6\n")
    with pytest.raises(PlatctlError, match="like a fraction"):
        mapped.mapping(MAPPING % (header, ""))
    flat.file(None, reading={"units": [f"{header}=%"]})
    mapped.mapping(MAPPING % (header, ", unit='fraction'"))
    assert (flat.column("Z"), mapped.column("Z")) == ([0.55, 0.6], [55, 60])


def test_the_answer_may_be_the_headers_own_unit(plant):
    with pytest.raises(UsageError, match=r"units=.Z \(%\)=%"):
        plant.file("heat;Z (%)\nK1;55%\nK2;0,6\n")
    plant.file(None, reading={"units": ["Z (%)=%"]})
    assert plant.column("Z") == [55, 0.6]


def test_a_unit_that_overrode_a_header_does_so_in_a_prediction(plant):
    plant.file("heat;N (%);Rp\nK1;60;400\nK2;80;430\n", reading={"units": ["N=ppm"]})
    Path("new.csv").write_text("heat;N (%)\nK3;0,5\n")
    inputs = read_inputs("new.csv", [CATALOGUE["N"]], roles=loaded_roles(plant.store, [1]))
    assert inputs.values["N"].to_list() == pytest.approx([0.00005])


@pytest.mark.parametrize("kind", ["tabs", "html", "xlsx"])
def test_a_point_that_may_group_thousands_is_asked_about(plant, kind):
    rows = [["heat", "Ofen"], ["K1", "1.150"], ["K2", "1.215"]]
    if kind == "xlsx":
        book = Workbook()
        for row in rows:
            book.active.append(row)
        book.save("lab")
    else:
        page = "".join(f"<tr><td>{heat}<td>{cell}" for heat, cell in rows)
        text = "\n".join(map("\t".join, rows))
        Path("lab").write_text(text if kind == "tabs" else f"<table>{page}</table>")
    with pytest.raises(UsageError, match="`decimal="):
        plant.file(None, "lab")
    plant.file(None, "lab", reading={"decimal": ","})
    assert plant.column("Ofen") == [1150, 1215]


def test_a_morning_shifts_times_stay_text(plant):
    plant.file("heat;Abstich;Anlassen\nK1;06:05:00;1:30:00\nK2;07:40:00;0:45:00\n")
    assert plant.column("Abstich") == ["06:05:00", "07:40:00"]
    assert plant.column("Anlassen") == [90, 45]


def test_an_old_workbooks_formulas_that_were_never_calculated_stop_the_load(plant):
    book = xlwt.Workbook()
    book.add_sheet("Cover")
    sheet = book.add_sheet("Tests")
    rows = [["heat", "Rm", "Rp"], *([f"K{n}", 500, xlwt.Formula(f"B{n}*0.7")] for n in (2, 3))]
    for number, row in enumerate(rows):
        for at, cell in enumerate(row):
            sheet.write(number, at, cell)
    book.save("lab.xls")
    with pytest.raises(PlatctlError, match="row 2: Rp holds formulas that were never"):
        plant.file(None, "lab.xls")
    plant.file(None, "lab.xls", ignore=["Rp"])
    assert plant.column("Rm") == [500, 500]


@pytest.mark.parametrize("header", ["Предел текучести, кгс/мм2", "Streckgrenze kp/qmm"])
def test_a_stress_at_the_end_of_a_header_is_converted(plant, header):
    plant.file(f"heat;{header}\nK1;40\n", properties=[f"Rp={header}"])
    assert plant.column("Rp") == pytest.approx([392.266])


@pytest.mark.parametrize(
    "option", ["HB=HV10", "HB=HRC core", "HB=Vickers hardness", "Rp=Yield kgp/mm2"]
)
def test_a_unit_without_brackets_is_not_taken_for_the_catalogues(plant, option):
    with pytest.raises(PlatctlError, match="cannot be converted"):
        plant.file(f"heat;{option[3:]}\nK1;140\n", properties=[option])


@pytest.mark.parametrize(
    ("heading", "names"),
    [
        ("Cast;Bloom;Coil;Rp\nno.;weight;weight;", ["Bloom weight", "Coil weight"]),
        ("Coulée;Vitesse;Vitesse;Rp\n;entrée;sortie;", ["Vitesse entrée", "Vitesse sortie"]),
        ("heat;Si;Mn;Rp\nTRIAL;pending;pending;open", ["Si", "Mn"]),
    ],
)
def test_a_second_line_is_told_from_a_first_row(plant, heading, names):
    plant.file(f"{heading}\nK1;1;2;400\nK2;3;4;430\n")
    assert [plant.column(name) for name in names] == [[1, 3], [2, 4]]


def test_heats_that_became_dates_in_other_languages_are_rejected(plant):
    plant.file("heat;Rp\n2-41;400\n2-42;410\n2-43;420\n12.фев;430\n13.Şub;440\n")
    assert plant.column("Rp") == [400, 410, 420]


def test_a_workbooks_own_type_for_durations_needs_no_telling_header(plant):
    book = Workbook()
    for row in ["heat", "Kühlen"], ["K1", timedelta(hours=14)], ["K2", timedelta(hours=8)]:
        book.active.append(row)
    book.save("lab.xlsx")
    plant.file(None, "lab.xlsx")
    assert plant.column("Kühlen") == [840, 480]


def test_a_web_pages_table_goes_on_without_a_header(plant):
    first = "<table><tr><td>heat<td>Rp<tr><td>K1<td>400</table>"
    plant.file(f"{first}<hr><table><tr><td>K2<td>430</table>", "lab.xls")
    assert plant.by_heat("Rp") == {"K1": 400, "K2": 430}


def test_times_of_day_stay_text_on_a_night_with_only_small_hours(plant):
    plant.file("heat;Abstich;Rp\nK1;22:05:00;400\n")
    plant.file("heat;Abstich;Rp\nK2;01:40:00;430\n", "night.csv")
    assert plant.column("Abstich") == ["22:05:00", "01:40:00"]
