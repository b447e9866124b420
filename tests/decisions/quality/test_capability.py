"""`capability` on small files with something planted, and no model."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy.stats import norm

import platctl as package
from fixtures.hostile_plant import hostile_plant
from fixtures.known_answers.steady_plants import as_frame
from fixtures.pages import table_at, text_at
from platctl_web.shell.addresses import address

HANDBOOK = [49.6, 47.6, 49.9, 51.3, 47.8, 51.2, 52.6, 52.4, 53.6, 52.1]
DESIGN = "grade property samples heats mean sd cpk ppk ppk_low ppk_high failed expected_failures"


def steel(heats=200, grade="A", tests=1):
    """Rm has a mean of 1000 and an sd of 20, almost exactly."""
    scores = norm.ppf((np.arange(heats * tests) + 0.5) / (heats * tests))
    return as_frame(
        np.random.default_rng(0).permutation(scores), np.arange(heats).repeat(tests), grade
    )


def loaded(tests, specs="", location="plant.db", **roles):
    store = package.open_store(location, create=True)
    roles |= {name: name for name in ("heat", "grade", "time", "condition") if name in tests}
    package.ingest_frame(store, tests, name="tests", **roles)
    if specs:
        Path("specs.toml").write_text(specs, "utf-8")
        package.load_specs(store, "specs.toml")
    return store


def first_row(store, **asked):
    return package.capability(store, **asked, save=False).rows.row(0, named=True)


def test_the_command_gives_the_check_values_and_stores_them(location, platctl):
    # Neither the file's order nor that of the names is the order in time.
    tests = steel(10).with_columns(Rm=pl.Series(HANDBOOK), heat=pl.Series(list("QWERTYUIOP")))
    store = loaded(tests.sample(10, shuffle=True, seed=1), location=location)
    limits = "--require=Rm>=44", "--require=Rm<=57"
    done = platctl("--db", location, "capability", *limits, "--format=json")
    (row,) = json.loads(done.out)
    assert list(row)[:12] == DESIGN.split()
    assert [row["ppk"], row["cpk"]] == pytest.approx([1.01450, 1.23947], abs=5e-6)
    assert [row["ppk_low"], row["ppk_high"]] == pytest.approx([0.5846, 1.4443], abs=1e-4)
    assert row["characteristic"] == pytest.approx(50.81 + 2.9110 * row["sd"], abs=1e-3)
    assert (row["verdict"], row["note"]) == ("unsure", "Rests on only 10 heats.")
    stored = package.show_run(store, 1)
    assert (stored.method, stored.model) == ("capability", None)
    assert stored.rows.drop("position").row(0, named=True) == row
    view = platctl("--db", location, "sql", "SELECT run_id, ppk FROM capabilities", "--format=json")
    assert json.loads(view.out) == [{"run_id": 1, "ppk": row["ppk"]}]


def test_rows_come_worst_first_and_verdicts_follow_the_interval():
    minima = {"A": 900, "B": 960, "C": 920, "D": 933}
    tests = [steel(300, grade) for grade in (*minima, "free")] + [steel(4, "few")]
    specs = "".join(
        f"[grades.{grade}.properties]\nRm = {{ min = {least} }}\n"
        for grade, least in (minima | {"few": 1000}).items()
    )
    found = package.capability(loaded(pl.concat(tests), specs))
    assert found.rows["grade", "verdict", "failed"].rows() == [
        *(("B", "not_capable", 7), ("D", "marginal", 0), ("C", "unsure", 0), ("A", "capable", 0)),
        *(("few", "not_judged", 2), ("free", "no_limits", None)),
    ]
    assert found.rows["expected_failures"][0] == pytest.approx(300 * norm.cdf(-2), rel=0.01)
    assert found.rows["ppk"][4:].to_list() == [None, None]
    assert found.rows["characteristic"][5] == pytest.approx(964, abs=1)
    assert "Rm of B has the lowest Ppk, 0.67" in found.summary
    assert "not judged hold 2 failures" in found.summary
    bins = found.histogram(0)
    assert (bins.counts.sum(), bins.failed.sum()) == (300, 7)
    assert set(bins.counts[bins.failed > 0] - bins.failed[bins.failed > 0]) == {0}


def test_conditions_and_bands_are_judged_apart():
    tests = steel(120).with_columns(
        condition=pl.Series(["QT", "N"] * 60), thickness=pl.Series([10.0, 10, 30, 30, 50, 50] * 20)
    )
    bands = '{ where = "thickness <= 16", min = 980 }, { where = "16 < thickness <= 40", min = 1 }'
    store = loaded(tests, f"[grades.A.properties]\nRm = [{bands}]")
    rows = package.capability(store).rows
    assert rows["samples"].to_list() == [20] * 6
    assert rows["minimum"].to_list() == [980, 980, 1, 1, None, None]
    assert rows["band", "verdict"].row(-1) == ("unknown", "not_judged")
    assert rows["failed"].sum() == len(tests.filter(pl.col("Rm") < 980, thickness=10))
    assert first_row(store, condition="QT", since="2024-03-01")["samples"] == 10


def test_an_element_counts_each_heat_once_and_also_those_that_await_the_lab():
    carbon = np.r_[np.linspace(0.4, 0.5, 29), 0.56].round(3)
    tests = steel(30, tests=3).with_columns(C=carbon.repeat(3), S=(carbon / 40).repeat(3), Mn=0.8)
    tests = tests.with_columns(Rm=pl.when(pl.col("C") < 0.55).then("Rm"))
    limits = "C = { min = 0.38, max = 0.52 }\nS = { min = 0, max = 0.04 }\nMn = { max = 1 }"
    found = package.capability(loaded(tests, f"[grades.A.composition]\n{limits}"))
    assert found.rows["property", "kind", "samples", "failed", "minimum"].rows() == [
        *(("C", "element", 30, 1, 0.38), ("S", "element", 30, 0, None)),
        *(("Mn", "element", 30, 0, None), ("Rm", "property", 87, None, None)),
    ]
    assert found.rows["sd"][0] == pytest.approx(carbon.std(ddof=1))
    assert found.rows["sd", "ppk", "verdict"].row(2) == (0, None, "not_judged")
    assert found.failed_heats(0) == ["A-29"]


def test_without_times_only_running_numbers_give_an_order():
    tests = steel(10).with_columns(
        Rm=pl.Series(HANDBOOK), heat=pl.format("H{}", pl.row_index() + 5)
    )
    tests, require = tests.drop("time", "grade").sort("Rm"), ["Rm>=44", "Rm<=57"]
    numbered = package.capability(loaded(tests), require=require)
    assert numbered.rows["grade", "cpk"].row(0) == (None, pytest.approx(1.23947, abs=5e-6))
    assert "order of their numbers" in " ".join(numbered.notes)
    unnamed = package.capability(loaded(tests.drop("heat"), location="other.db"), require=require)
    assert unnamed.rows["cpk", "ppk"].row(0) == (None, pytest.approx(1.01450, abs=5e-6))
    assert "Cpk is blank" in " ".join(unnamed.notes)


def test_bounds_are_estimated_until_they_hide_most_results():
    def capped(grade, most):
        text = pl.col("Rm").round(1).cast(pl.String)
        bound = pl.when(pl.col("Rm") > most).then(pl.lit(f">{most}")).otherwise(text)
        return steel(300, grade).with_columns(Rm=bound)

    store = loaded(pl.concat([capped("A", 1010), capped("B", 990), capped("C", 2000)]))
    found = package.capability(store, require="Rm>=940")
    some, most, none = found.rows.sort("grade").to_dicts()
    assert [some["mean"], some["sd"]] == pytest.approx([1000, 20], abs=1.2)
    assert some["ppk_low"] < none["ppk_low"] < 1 < none["ppk_high"] < some["ppk_high"]
    assert (most["mean"], most["ppk"], most["failed"]) == (None, None, 0)
    assert "known only as a bound" in most["note"]
    assert package.draw_capability(store, found, "bounds.svg") == []


def test_an_export_of_passes_and_a_long_tail_are_both_named():
    passes = steel(600).filter(pl.col("Rm") >= 975)
    weak = (
        pl.when(pl.row_index() % 120 == 0).then(pl.col("Rm") - 45).otherwise(pl.col("Rm") / 5 + 800)
    )
    store = loaded(pl.concat([passes, steel(600, "B").with_columns(Rm=weak.clip(970))]))
    cut, long = (first_row(store, grade=grade, require="Rm>=975") for grade in "AB")
    assert (cut["misfit"], cut["failed"]) == ("cut_off", 0)
    assert "stop abruptly at the limit of 975" in cut["note"]
    assert long["ppk_low"] > 1.33
    assert (long["misfit"], long["verdict"]) == ("more_fail", "unsure")


def test_tests_at_several_temperatures_are_not_pooled_silently():
    tests = steel(30, tests=3).with_columns(temperature=pl.Series([20, 200, 400] * 30))
    store = loaded(tests.with_columns(pl.col("Rm") - pl.col("temperature") / 4))
    assert "Rm goes with temperature" in " ".join(package.capability(store).notes)


def test_a_required_end_replaces_the_grades_and_bad_ones_are_refused():
    store = loaded(steel(20), "[grades.A.properties]\nRm = { min = 900, max = 1050 }")
    for required, ends in ("rm>=950", (950, 1050)), ("Rm>=1100", (1100, None)):
        row = first_row(store, require=required)
        assert (row["minimum"], row["maximum"]) == ends
    with pytest.raises(package.UsageError, match="No result can meet"):
        package.capability(store, require=["Rm>=2", "Rm<=1"])
    with pytest.raises(package.PlatctlError, match="Rn"):
        package.capability(store, properties="Rn")


def test_the_page_and_the_figure_show_any_row_and_names_stay_text(serve, platctl):
    tests = hostile_plant().rename({"day": "time"})
    store = loaded(
        tests, '[grades."<i>A".properties]\nRm = { min = 890 }', properties=["y", "Rm", "HB"]
    )
    client, page = serve(store).client, "/quality/capability"
    rows = table_at(client, page, "capability")
    failed = len(tests.filter(pl.col("Rm") < 890, grade="<i>A"))
    assert f"Failed {failed} of {rows[0]['samples']} tests" in text_at(client, page)
    for row in rows:
        chosen = client.get(address(page, row=f"{row['grade']}||{row['property']}")).text
        assert f'aria-label="Histogram of {row["property"]} of ' in chosen
        assert "<i>A" not in chosen
    assert "is not one limit" in text_at(client, address(page, require="Rm"))
    assert package.list_runs(store).is_empty()
    assert "not capable" in platctl("capability", "-o", "Rm.svg").out
    assert f"{failed} of {rows[0]['samples']} tests failed" in Path("Rm.svg").read_text("utf-8")
    assert "not capable" in text_at(client, "/runs/1")
