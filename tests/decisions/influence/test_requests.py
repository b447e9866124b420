"""Influences and sweeps through the API: what may be asked, and what comes back."""

import re
from pathlib import Path

import polars as pl
import pytest

import platctl as api
from fixtures.flat_plant import flat_plant
from fixtures.hostile_plant import load
from fixtures.plants import SMALLEST

Y = "<b>$y$</b>"


def runs(store):
    with api.run_query(store, "SELECT count(*) FROM analysis_run") as result:
        return result.frame().item()


def test_a_wrong_request_names_its_argument(hostile):
    ranked, found = api.ranking(hostile), api.sweep(hostile, 1, "$x$", Y, points=1)
    mixed = pl.concat([ranked, api.ranking(hostile, 1, "observed")])
    for argument, function, *arguments in [
        ("method", api.ranking, 1, "shap"),
        ("settings", api.influence_results, 1, "swing", {"seed": 1}),
        ("settings", api.influence_results, 1, "sobol", {"samples": 100}),
        ("parameter", api.sweep, 1, "nothing", Y),
        ("property", api.sweep, 1, "$x$", "nothing"),
        ("second", api.sweep_map, 1, "$x$", "$x$", Y),
        ("end", api.sweep_line, 1, "H3", "nothing", Y),
        ("found", api.save_sweep, 1, ranked),
        ("ranked", api.draw_influence, 1, ranked.clear(), "a.png"),
        ("ranked", api.draw_influence, 1, ranked.drop("verdict"), "a.png"),
        ("ranked", api.draw_influence, 1, mixed, "a.png"),
        ("path", api.draw_sweep, 1, found, "a.jpg"),
        ("path", api.write_report, 1, "x" * 300 + ".html"),
    ]:
        with pytest.raises(api.PlatctlError) as refusal:
            function(hostile, *arguments)
        assert refusal.value.argument == argument and refusal.value.remedy


def test_cancelled_work_leaves_nothing(hostile):
    def stop(task, done, total):
        if done:
            raise api.Cancelled

    before = runs(hostile)
    for method in ("swing", "observed"):
        with pytest.raises(api.Cancelled):
            api.influence(hostile, method=method, progress=stop)
    with pytest.raises(api.Cancelled):
        api.sweep(hostile, None, "$x$", Y, progress=stop)
    with pytest.raises(api.Cancelled):
        api.write_report(hostile, progress=stop)
    assert runs(hostile) == before and not Path("report.html").exists()


def test_a_sweep_warns_where_the_model_is_not_to_be_trusted(hostile):
    trust = dict(api.model_trust(hostile)["property", "trust"].rows())
    assert trust["Rm"] == "Do not use" != trust[Y]
    assert api.sweep(hostile, None, "$x$", Y).notes == []
    shown = api.sweep(hostile, None, "$x$", "Rm")._repr_html_()
    assert "Do not act on this sweep of Rm" in shown and "<table" in shown
    assert "swing of model 1: influence" in api.influence_results(hostile)._repr_html_()


def test_the_leaders_are_three_and_the_first_that_is_no_element(hostile):
    ranked = api.ranking(hostile).filter(property=Y).head(1).drop("parameter", "step", "rank")
    inputs = {"parameter": ["C", "Mn", "V", "Cr", "furnace_temp", "speed"], "rank": range(1, 7)}
    steps = pl.Series("step", ["composition"] * 4 + ["reheating", "other"])
    leading = api.leading_influences(ranked.join(pl.DataFrame(inputs).hstack([steps]), how="cross"))
    assert leading.filter("top_three")["parameter"].to_list() == ["C", "Mn", "V"]
    assert leading.filter("leading_process")["parameter"].to_list() == ["furnace_temp"]


def test_a_file_without_heats_or_grades_has_a_line_and_a_report_in_its_own_words(tmp_path):
    frame = flat_plant(heats=40).select("C", "Mn", "Rm")
    store = load(frame, tmp_path)
    model = api.train(store, settings=SMALLEST | {"steps": 20}).model
    line = api.sweep_line(store, None, "row 2", "9", "Rm")
    assert line.title == "Rm from row 2 of tests.csv to row 9 of tests.csv"
    expected = api.predict(store, frame[[0, 7]].drop("Rm"), model).rows["Rm"].to_list()
    assert line.curves["predicted"][[0, -1]].to_list() == pytest.approx(expected)
    assert all(name.startswith("row ") for name in api.sweep(store, None, "C", "Rm").names)

    page = api.write_report(store).read_text("utf-8")
    assert "From 2 parameters to 2 inputs" in page
    found = re.findall(r"\w+ \b(?:heat|grade|billet|catalogue|casting|mill)s?\b|--\w", page)
    assert found == ["no heat", "by grade", "two grades"]
