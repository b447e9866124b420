from pathlib import Path
from xml.etree import ElementTree

import pytest
from matplotlib.font_manager import fontManager
from matplotlib.image import imread
from matplotlib.text import Text

from fixtures.hostile_plant import BAD_HEAT, SCRIPT
from platctl.report.charts import fonts

Y = "<b>$y$</b>"


def texts(path):
    return [text.text for text in ElementTree.parse(path).iterfind(".//{*}text")]


def test_influence_draws_each_property_with_verdicts(hostile, platctl):
    printed = platctl("influence", "-o", "bars.svg", "--format", "csv")
    assert printed.out.startswith("model_id,") and "bars.svg" not in printed.out
    drawn = texts("bars.svg")
    assert {"$x$", "终轧温度", "● supported", "highest at <b>oil"} <= set(drawn)
    assert "change over the parameter's range (MPa)" in drawn
    assert "not predict Rm clearly better" in " ".join(drawn)


def test_a_map_has_units_and_says_when_data_are_simulated(small_plant, platctl):
    platctl("sweep", "C", "HB", "--and", "Cr", "-o", "map.svg")
    assert {"HB against C and Cr (simulated data)", "C (%)", "Cr (%)"} <= set(texts("map.svg"))


def test_a_map_takes_a_text_and_a_constant_property(hostile, platctl):
    platctl("sweep", "$x$", "HB", "--and", SCRIPT, "-o", "map.svg")
    assert {"$x$", "HB", "<b>oil", "=1+1", "_air"} <= set(texts("map.svg"))
    assert "Do not act on this sweep of HB." in " ".join(texts("map.svg"))


def test_a_line_is_written_as_pdf(hostile, platctl):
    printed = platctl("sweep", Y, "--from", BAD_HEAT, "--to", "H3", "-o", "line.PDF")
    assert "Warning" not in printed.err
    assert Path("line.PDF").read_bytes().startswith(b"%PDF")


def test_curves_warn_of_letters_that_no_font_has(hostile, platctl, monkeypatch):
    monkeypatch.setattr(fonts, "_FALLBACKS", ())
    printed = platctl("sweep", "终轧温度", Y, "-o", "curves.png")
    assert printed.err.count("Warning") == 1 and "some show as boxes" in printed.err
    assert imread("curves.png").shape[1] == 1440


def test_chinese_names_use_an_installed_font(hostile, platctl):
    if "Noto Sans CJK SC" not in fontManager.get_font_names():
        pytest.skip("Noto Sans CJK is not installed")
    assert "Warning" not in platctl("sweep", "终轧温度", Y, "-o", "curves.pdf").err
    assert b"NotoSansCJK" in Path("curves.pdf").read_bytes()


def test_a_letter_takes_the_first_installed_font_that_has_it(monkeypatch):
    monkeypatch.setattr(fonts, "_FALLBACKS", ("Not Installed", "cmr10", "STIXGeneral"))
    name = Text(text="\N{SCRIPT SMALL G}\N{MATHEMATICAL SCRIPT CAPITAL A}")
    assert not fonts.set_fonts([name])
    assert name.get_fontfamily() == ["DejaVu Sans", "STIXGeneral"]


@pytest.mark.parametrize("command", [["influence"], ["sweep", "$x$", Y]])
def test_a_bad_path_fails_before_a_run_is_stored(hostile, platctl, command):
    count = "sql", "SELECT count(*) FROM analysis_run"
    before = platctl(*count).out
    assert ".png, .svg, .pdf" in platctl(*command, "-o", "figure.jpg", status=2).err
    assert "Cannot write in" in platctl(*command, "-o", "nowhere/figure.png", status=1).err
    assert platctl(*count).out == before
