import re
import shlex
from datetime import date, datetime, timedelta

import numpy as np
import polars as pl
import pytest

import platctl as api
from fixtures.pages import text_at

HEATS = 210  # ten weeks, of which the last is reviewed
HEAT = np.repeat(np.arange(HEATS), 2)
NEW = HEAT >= HEATS - 21
SPECS = """[grades.G.properties]\nRm = { min = 900 }\n[grades.H.properties]\nRm = { min = 950 }
[grades.G.composition]\nC = { max = 0.6 }\n"""


def plant(carbon=0.0, unrecorded=0.0):
    """Rm is 1000 in grade G and 1050 in H, and rises by 20 with one sd of C, which is 0.01."""
    random = np.random.default_rng(3)
    c, speed, flow = random.normal(size=(3, HEATS))[:, HEAT]
    c += carbon * NEW
    strength = 1000 + 50 * (HEAT % 2) + 20 * c + random.normal(0, 6, len(HEAT)) + unrecorded * NEW
    return pl.DataFrame(
        {
            "heat": [f"H{heat}" for heat in HEAT],
            "sample": ["S1", "S2"] * HEATS,
            "grade": np.array(["G", "H"])[HEAT % 2],
            "time": [datetime(2025, 1, 6, 1) + timedelta(hours=8 * int(heat)) for heat in HEAT],
            "C": (0.5 + 0.01 * c).round(4),
            "speed": (1.5 + 0.1 * speed).round(3),
            "flow": (60 + 2 * flow).round(1),
            "furnace": np.array(["north", "south"])[random.integers(2, size=HEATS)][HEAT],
            "Rm": strength.round(),
        }
    )


@pytest.fixture
def loaded(tmp_path):
    def load(frame, specs=SPECS, location=None):
        store = api.open_store(location or tmp_path / "plant.db", create=True)
        roles = {role: role for role in ("heat", "sample", "grade", "time") if role in frame}
        api.ingest_frame(store, frame, name="tests", **roles)
        if specs:
            (tmp_path / "specs.toml").write_text(specs)
            api.load_specs(store, tmp_path / "specs.toml")
        return store

    return load


def newly(name, value):
    return pl.when(pl.Series(NEW)).then(value).otherwise(name).alias(name)


def test_a_quiet_week_says_so_and_is_stored(loaded, location):
    store = loaded(plant(), location=location)
    found = api.review(store)
    assert (found.since, found.until) == (date(2025, 3, 10), date(2025, 3, 16))
    assert found.headline == (
        "A quiet week: no change stands out among the 1 property and 4 parameters of 21 heats."
        " None of 21 tested heats failed."
    )
    assert found.is_quiet and found.findings == [] and found.unjudged == []
    with api.run_query(store, "SELECT headline, rank FROM review_findings") as stored:
        assert list(map(tuple, stored.rows)) == [(found.headline, None)]


def test_a_deciding_parameter_comes_before_a_larger_idle_one(loaded, platctl, serve, tmp_path):
    tests = plant(carbon=-3).with_columns(newly("flow", pl.col("flow") + 20))
    store = loaded(tests)
    found = api.review(store, save=False)
    carbon, flow = (each for each in found.findings if each.is_change)
    assert (carbon.name, flow.name, found.is_quiet) == ("C", "flow", False)
    new, old = tests.filter(NEW), tests.filter(~NEW)
    assert carbon.size == pytest.approx(new["C"].mean() - old["C"].mean(), abs=0.002)
    assert carbon.days == (found.since, found.until) and carbon.heats == 21
    told = " ".join(carbon.details)
    assert 54 < int(re.search(r"went with Rm (\d+) MPa lower", told)[1]) < 70
    assert "should fail on Rm, against under 1 in 1,000" in told
    assert "no property clearly followed" in " ".join(flow.details)

    printed = platctl("review", "-o", "monday.html").out
    page = (tmp_path / "monday.html").read_text("utf-8")
    shown = text_at(serve(store).client, "/quality/review/findings")
    for text in printed, page, shown:
        assert text.index(carbon.title) < text.index(flow.title)
    assert "`platctl chart C`" in printed and "<code>platctl chart C</code>" in page
    assert page.count("<svg") == len(found.findings) and "imulated" not in page
    with api.run_query(store, "SELECT finding FROM review_findings ORDER BY rank") as stored:
        assert [title for (title,) in stored.rows] == found.rows["finding"].to_list()


def test_a_property_that_moves_alone_sends_to_the_lab_and_names_its_failures(loaded):
    tests = plant(unrecorded=-85)
    found = api.review(loaded(tests), save=False)
    kinds = {each.kind: each for each in found.findings}
    assert kinds["level"].title.startswith("Rm fell by")
    assert "kept specimen from before 2025-03-10" in kinds["level"].next_step
    low = tests.filter(NEW).filter(pl.col("Rm") < 900 + 50 * (pl.col("grade") == "H"))
    assert kinds["more_failures"].heats == low["heat"].n_unique() == found.grades["failed"].sum()
    assert sorted(found.failures["heat", "value"].rows()) == sorted({*low["heat", "Rm"].rows()})


def test_dead_sensors_and_another_furnace_are_changes(loaded):
    changed = newly("speed", 1.5), newly("flow", None), newly("furnace", pl.lit("east"))
    found = api.review(loaded(plant().with_columns(changed)), save=False)
    assert {each.title.split(" in ")[0] for each in found.findings} >= {
        "speed is stuck at 1.500",
        "flow is blank",
        "furnace was east more often",
    }


def test_heats_that_await_the_lab_are_screened_and_a_mistyped_year_is_not(loaded):
    tests = plant(carbon=12).with_columns(newly("Rm", None))
    late = tests.head(1).with_columns(heat=pl.lit("X"), time=datetime(2052, 1, 1))
    found = api.review(loaded(pl.concat([tests, late])), save=False)
    assert (found.since, found.until) == (date(2025, 3, 3), date(2025, 3, 16))
    kinds = {each.kind: each for each in found.findings}
    assert kinds["level"].days[0] == date(2025, 3, 10)
    off = tests.filter(pl.col("C") > 0.6, grade="G")["heat"].n_unique()
    assert kinds["composition"].heats == off > 0
    assert "no result yet for 21 heats" in " ".join(found.unjudged)
    assert "2052-01-01" in " ".join(found.notes)


def test_too_few_heats_are_not_called_quiet(loaded):
    found = api.review(loaded(plant().head(60)), save=False)
    assert not found.is_quiet and found.headline.startswith("There are too few heats")


def test_without_times_or_limits_it_says_what_it_can(loaded, platctl):
    tests = plant().drop("time").with_columns(pl.Series("Rm", plant()["Rm"]).scatter(8, 1300))
    store = loaded(tests, None)
    found = api.review(store, save=False)
    assert not found.is_quiet and "cannot say what has changed" in found.headline
    far, unlimited = found.findings
    assert far.title.endswith("heat H4 has Rm 1300.") and unlimited.kind == "no_limits"
    assert "No sample has a time" in platctl("review", "--since", "2025-01-01", status=1).err


def test_a_grade_near_its_limit_is_a_standing_matter_of_a_quiet_week(loaded):
    tests = plant()
    found = api.review(loaded(tests, "[grades.G.properties]\nRm = { min = 970 }\n"), save=False)
    (weak,) = (each for each in found.findings if each.kind == "capability")
    own = tests.filter(grade="G")["Rm"]
    assert (
        found.is_quiet and f"{(own < 970).sum()} of 210 tests since 2025-01-06 failed" in weak.title
    )
    assert f"A mean {970 + 3 * own.std() - own.mean():.0f} MPa higher" in weak.next_step
    assert "No limits are stored for H" in " ".join(found.unjudged)


def test_failures_at_the_far_limit_are_named_by_their_own_rows(loaded, platctl):
    tests = plant().drop("heat", "sample", "furnace").with_columns(Mn=0.7, Si=0.3, Cr="flow")
    tests = tests.with_columns(pl.col("Cr") / 60, tests["Rm"].scatter(2 * HEATS - 3, 1400))
    store = loaded(tests, "[grades.G.properties]\nRm = { min = 920, max = 1120 }\n")
    kinds = {each.kind: each for each in api.review(store, save=False).findings}
    row = int(re.fullmatch(r".*: row (\d+) has Rm 1400\.", kinds["far_results"].title)[1])
    assert kinds["failures"].details[0] == f"Row {row} has Rm 1400 (maximum 1120)."
    weak = kinds["capability"]
    assert weak.title.startswith("Rm of G fails at its maximum, though it lies nearer its minimum")
    assert weak.details[0] == f"Above the maximum of 1120 lies row {row} (1400)."

    printed = " ".join(platctl("review").out.split())
    platctl(*shlex.split(re.search("`platctl (datasets exclude.*?)`", printed)[1]))
    assert api.review(store, save=False).failures.is_empty()


def test_the_page_draws_offline_and_keeps_names_as_text(loaded, browser, requested, tmp_path):
    name = "</title><img src=x>$终轧$"
    tests = plant(carbon=-3).rename({"C": name}).with_columns(pl.col("grade").replace("H", "<b>H"))
    path = tmp_path / "review.html"
    api.review(loaded(tests, SPECS.partition("[grades.H")[0]), path, save=False)
    browser.get(path.as_uri())
    assert [url for url in requested() if not url.startswith("data:")] == [path.as_uri()]
    first, size, foreign = browser.execute_script(
        "const first = document.querySelector('.finding');"
        "return [first.innerText, first.querySelector('svg').getBoundingClientRect().width,"
        " document.querySelectorAll('img, script, td b').length]"
    )
    assert f"{name} fell by" in first and size > 600 and foreign == 0


def test_steel_of_an_unknown_band_fails_if_it_fails_every_band_and_is_else_named(loaded):
    odd = {"H204": (None, 930), "H206": (None, 950), "H208": (90, 930)}
    tests = plant().with_columns(
        pl.col("heat").replace_strict({h: t for h, (t, _) in odd.items()}, default=20).alias("t"),
        Rm=pl.col("heat").replace_strict({h: r for h, (_, r) in odd.items()}, default=1000),
    )
    bands = '{min = 960, where = "t <= 16"}, {min = 940, where = "16 < t <= 40"}'
    store = loaded(tests, f"[grades.G.properties]\nRm = [{bands}]")
    found = api.review(store, save=False)
    assert found.headline.endswith(
        "1 of 8 tested heats failed. 11 more have no limits. 2 heats could not be judged in full."
    )
    assert found.failures["heat", "minimum"].rows() == [("H204", 940)]
    assert "(H206, H208), Rm could not be judged" in " ".join(found.unjudged)
    (unknown,) = found.capability.rows.filter(band="unknown").to_dicts()
    assert "Whatever the band, 2 tests failed" in unknown["note"]


def test_a_failing_result_that_looks_corrupt_is_not_passed_over(loaded):
    tests = plant().with_columns(Rp=pl.col("Rm") - 150)
    tests = tests.with_columns(tests["Rm"].scatter(2 * HEATS - 3, 800))
    found = api.review(store := loaded(tests), save=False)
    assert found.headline.endswith("A result that would fail is left out as corrupt in 1 heat.")
    assert "Rm 800 in heat H208" in found.findings[0].title
    for required, would_fail in ("Rm>=700", False), ("Rm>=850", True):
        notes = api.capability(store, require=[required], save=False).notes
        assert ("would fail if true: Rm 800" in " ".join(notes)) == would_fail


def test_a_corrupt_result_is_named_if_it_would_fail_in_every_band(loaded):
    tests = plant().with_columns(newly("flow", None), Rp=pl.col("Rm") - 150)
    tests = tests.with_columns(tests["Rm"].scatter(2 * HEATS - 3, 800))
    bands = '[{ min = 900, where = "flow <= 60" }, { min = 880, where = "flow > 60" }]'
    found = api.review(loaded(tests, f"[grades.G.properties]\nRm = {bands}"), save=False)
    assert found.headline.endswith("A result that would fail is left out as corrupt in 1 heat.")


def test_a_next_step_keeps_to_the_steel_that_was_reviewed(loaded):
    found = api.review(loaded(plant(carbon=-4)), grade="H", until="2025-03-16", save=False)
    (carbon,) = (each for each in found.findings if each.name == "C")
    assert "grade='H', until='2025-03-16'" in carbon.next_step.replace('"', "'")


def test_a_failed_heat_is_named_though_its_year_is_mistyped_or_its_time_blank(loaded):
    tests = plant()
    rows = [2 * heat + test for heat in (204, 206, 208) for test in (0, 1)]
    times = pl.Series([None, None, *[datetime(2015, 3, 15)] * 2, *[datetime(2052, 3, 16)] * 2])
    tests = tests.with_columns(tests["Rm"].scatter(rows, 890), tests["time"].scatter(rows, times))
    notes = " ".join(api.review(loaded(tests), save=False).notes)
    assert "failed a test, but whose time is blank or may be mistyped: H208, H206, H204." in notes
    assert "perhaps mistyped: H206 (2015-03-15), H208 (2052-03-16)." in notes


def test_the_scatter_of_one_condition_is_not_told_of_all(tmp_path):
    quenched = plant().head(160).with_columns(condition=pl.lit("QT"))
    noise = pl.Series(np.random.default_rng(1).normal(0, 80, 160)).round()
    normalised = quenched.with_columns(
        pl.col("Rm") + noise, pl.col("sample") + "n", condition=pl.lit("N")
    )
    store = api.open_store(tmp_path / "plant.db", create=True)
    roles = {role: role for role in ("heat", "sample", "grade", "condition")}
    api.ingest_frame(store, pl.concat([quenched, normalised]).drop("time"), name="tests", **roles)
    (scatter,) = (f for f in api.review(store, save=False).findings if f.kind == "test_scatter")
    assert scatter.title.startswith("In condition N, the test itself")


def test_the_variance_of_a_weak_grade_is_asked_for_the_same_year(loaded):
    days = pl.duration(days=pl.int_range(2 * HEATS) // 2 * 3)
    tests = plant().with_columns(time=datetime(2024, 1, 1) + days)
    found = api.review(loaded(tests, "[grades.G.properties]\nRm = { min = 970 }"), save=False)
    (weak,) = (each for each in found.findings if each.kind == "capability")
    assert "grade='G', since='2024-09-21'" in weak.next_step


def test_many_rare_grades_are_why_no_change_can_be_told(loaded):
    tests = plant().with_columns(grade=pl.col("heat"))
    found = api.review(loaded(tests, None), save=False)
    assert "counts only with 5 earlier ones of its grade" in found.unjudged[0]
