import html
import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from fixtures.flat_plant import flat_plant
from fixtures.hostile_plant import load
from platctl.api.loads import undo_load
from platctl.api.models import model_accuracy, open_model
from platctl.api.reporting import write_report
from platctl.api.training import Request, train
from platctl.api.tuning import tune
from platctl.datasets.table import Variable
from platctl.report.charts.accuracy import predicted_against_measured
from platctl.report.charts.drawing import inline_svg

RM = Variable("Rm", "lab", "MPa", 800, 1200, 1000)


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def report(store, model):
    page = write_report(store, model, "report.html").read_text("utf-8")
    sections = re.findall(r'<section id="(\w+)">(.*?)</section>', page, re.DOTALL)
    return {"page": page} | {name: words(markup) for name, markup in sections}


def test_six_unnamed_heats_with_one_input_and_no_verification(tmp_path, postgres_url):
    carbon = np.linspace(0.3, 0.6, 6)
    frame = pl.DataFrame({"C": carbon, "Rm": 500 + 1000 * carbon})
    store = load(frame, tmp_path, location=postgres_url)
    model = train(store, Request(verification=0), settings={"steps": 20}).model
    undo_load(store, 1)
    with store.writing() as connection:
        connection.exec_driver_sql("UPDATE dataset SET simulated = true")
    found = report(store, model)
    for sentence in (
        "predicts Rm from 1 input",
        "None was kept back for verification",
        "Thin data: 6 training groups",
        "Its 90% interval is unbounded",
        "C alone nearly predicts it",
        "The data name no heat",
        "load 1 has since been undone",
        "not proof of cause",
    ):
        assert sentence in found["summary"]
    assert "Usable" not in found["summary"]
    assert "row 2: measured 800" in found["accuracy"]
    assert "no chart of the misses by grade" in found["accuracy"]
    assert "no chart of the misses over time" in found["accuracy"]
    assert "interval is unbounded" in found["what_if"]
    assert model.record.digest in found["provenance"]
    assert "tests.csv (undone by load 2)" in found["provenance"]
    figures = re.findall(r"<svg.*?</svg>", found["page"], re.DOTALL)
    assert len(figures) == 5 and all("Simulated data" in figure for figure in figures)
    assert "No number in this report describes a real plant" in found["page"]


def test_a_tuned_single_fit_shows_its_trials_and_the_stored_numbers(tmp_path):
    store = load(flat_plant(heats=70).select("heat", "C", "Mn", "Rm"), tmp_path)
    tuned = tune(store, recipe="paper", trials=3, settings={"epochs": 30}, jobs=1)
    found = report(store, tuned.model)
    verified = model_accuracy(store, tuned.model).filter(split="verification").row(0, named=True)
    quoted = re.search(r"Tensile strength ([\d.]+) ([\d.]+) ([\d.]+) (\d+)%", found["summary"])
    stored = [verified[name] for name in ("mae", "ridge_mae", "grade_mean_mae")]
    assert [float(n) for n in quoted.groups()[:3]] == pytest.approx(stored, rel=0.005)
    assert int(quoted[4]) == round(100 * verified["coverage"])
    assert "single fit" in found["summary"]
    assert "Calibration: training heats set aside" in found["accuracy"]
    assert f"trial {tuned.best.number}, chosen" in found["convergence"]
    for trial in tuned.trials:
        assert f"trial {trial.number}: hidden {trial.settings['hidden']}" in found["convergence"]
    assert "First Second Third Leading process parameter Rm (MPa) C " in found["influence"]


def test_many_samples_are_thinned_but_keep_their_largest_miss():
    measured = np.random.default_rng(0).uniform(800, 1200, 20_000)
    results = pl.DataFrame({"measured": measured, "heat": [f"H{n}" for n in range(20_000)]})
    results = results.with_columns(
        predicted=pl.col("measured") + pl.when(heat="H12345").then(300).otherwise(1),
        property=pl.lit("Rm"),
        split=pl.lit("cross_validation"),
        grade=None,
    )
    chart = predicted_against_measured([RM], results, "heat")
    svg = inline_svg(chart, "")
    drawn = svg.count("<title>")
    assert drawn < 5000 and f"{drawn:,} of the 20,000 results" in chart.caption
    assert "heat H12345:" in svg


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("report.txt", 2, "End the name in .html"),
        ("nowhere/report.html", 1, "Cannot write in nowhere"),
        (".", 2, "is a folder"),
        ("plant.db", 2, "is the store itself"),
        ("twin.html", 2, "is the store itself"),
    ],
)
def test_a_bad_path_is_refused(hostile, platctl, path, status, cause):
    Path("twin.html").hardlink_to("plant.db")
    assert cause in platctl("report", "-o", path, status=status).err
    assert open_model(hostile).record.id == 1
