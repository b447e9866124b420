"""A proposal on a plant whose truth is known: its page, its adoption, and what came of it."""

import json
import re
import shutil
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

import polars as pl
import pytest
from lxml import html

import platctl
from fixtures.campaign_plant import PLANT, load
from fixtures.plants import made_once
from fixtures.released import RELEASES, restore

PRICES = {"V": 300, "C": 5, "Cr": 30}
LIMIT, TODAY = 1045, PLANT.aims("A")
BANDS = [(LIMIT + PLANT.offsets["A"] + more, side) for more, side in ((0, "<="), (5, ">"))]
SINCE = PLANT.later(1)["time"][0].date()


def limits(text=f"Rm = {{ min = {LIMIT} }}", prices=PRICES):
    priced = "".join(f"{name} = {price}\n" for name, price in prices.items())
    Path("specs.toml").write_text(f"[prices]\n{priced}[grades.A.properties]\n{text}\n")
    return "specs.toml"


@dataclass
class Searched:
    store: platctl.Store
    run: int
    best: dict

    @property
    def aims(self):
        return {name: self.best[name] for name in ("V", "C")}

    def cast(self, *aims, **options):
        heats = PLANT.later(len(aims), grade="A", aims=aims, **options)
        load(self.store, heats)
        return heats

    def check(self, **options):
        found = platctl.check_proposal(self.store, self.run, **options)
        return found, {row["figure"]: row for row in found.rows.reverse().to_dicts()}


@pytest.fixture
def searched(campaign_plant, tmp_path_factory, tmp_path):
    def make(folder):
        platctl.load_specs(campaign_plant, limits(f"Rm = {{ min = {LIMIT + PLANT.offsets['A']} }}"))
        found = platctl.optimize(campaign_plant, grade="A", vary=["V", "C"], confidence=0.8)
        best = found.rows.row(0, named=True) | {"run": found.receipt.run_ids[0]}
        (folder / "best.json").write_text(json.dumps(best))
        platctl.back_up_store(campaign_plant, folder / "searched.db")

    shutil.copytree(made_once(tmp_path_factory, "searched", make), tmp_path, dirs_exist_ok=True)
    best = json.loads(Path("best.json").read_text())
    assert best["V"] < TODAY["V"] - 0.004
    return Searched(platctl.open_store("searched.db"), best["run"], best)


@pytest.fixture
def adopted(searched):
    platctl.adopt_proposal(searched.store, searched.run, since=SINCE, tonnage=1000, author="Ada")
    return searched


def cost(heats, *elements):
    return sum(PRICES[name] * heats[name] for name in elements)


def sql(store, query):
    with platctl.run_query(store, query) as answer:
        return [tuple(row) for row in answer.rows]


def test_the_page_gives_the_searchs_own_figures_and_no_word_of_the_model(searched):
    sheet = platctl.show_proposal(searched.store, searched.run, "page.html", tonnage=20_000)
    best, page = searched.best, html.parse("page.html")
    text = " ".join(page.xpath("//body//text()[not(ancestor::svg)]"))
    assert sheet.yearly_saving == pytest.approx(20_000 * best["saving"])
    assert sheet.rows["own_saving"].sum() == pytest.approx(best["saving"])
    assert page.xpath("//dd/text()") == [
        *map(platctl.money, (best["saving"], sheet.yearly_saving)),
        *map(platctl.percent, (best["present_chance"], best["chance"])),
    ]
    assert not re.search("model|network|committee|training|swing|R²", text, re.IGNORECASE)
    assert not sheet.objections and "need not be cause" in text
    real = sheet.nearest.join(PLANT.past, "heat")
    assert len(real) == 5 and set(real["grade"]) == {"A"} and real["Rm"].equals(real["Rm_right"])
    assert abs(real["V"] - best["V"]).max() < abs(TODAY["V"] - best["V"]) * 0.6
    stored = sql(searched.store, "SELECT proposal_run_id, tonnage, risk FROM proposal_pages")
    assert stored == [(searched.run, 20_000, "\n".join(sheet.risk))]


def test_the_trial_on_the_page_can_be_planned_as_it_is_written(searched, platctl):
    shown = platctl("--db", "searched.db", "proposals", "show", searched.run).out
    heats = int(re.search(r"Make (\d+) heats", shown)[1])
    command = re.search(r"`platctl (trials plan .*?)`", shown)[1].split()
    assert len(json.loads(platctl("--db", "searched.db", *command, "--format=json").out)) == heats
    assert "Wait for trial" in platctl("--db", "searched.db", "proposals", "show", searched.run).out


def test_the_page_objects_once_limits_prices_or_practice_have_changed(searched):
    platctl.load_specs(searched.store, limits("Rm = { min = 1200 }", PRICES | {"V": 100}))
    searched.cast(*[searched.aims] * 20)
    objections = platctl.show_proposal(searched.store, searched.run).objections
    assert [text.split()[1] for text in objections] == ["limits", "price", "newest"]


def test_a_proposal_that_was_followed_gives_the_saving_and_pass_rate_that_came(adopted):
    heats, before = adopted.cast(*[adopted.aims] * 45), PLANT.past.filter(grade="A")
    found, figures = adopted.check()
    old, new = (cost(each, "V", "C") for each in (before, heats))
    saved, error = old.mean() - new.mean(), old.std() * (1 / len(old) + 1 / len(new)) ** 0.5
    saving, rate = figures["saving"], figures["pass_rate"]
    assert found.following == "followed"
    assert (saving["actual"], saving["promised"]) == pytest.approx((saved, adopted.best["saving"]))
    assert saving["high"] - saving["low"] == pytest.approx(2 * 1.7 * error, rel=0.2)
    assert figures["yearly_saving"]["low"] == pytest.approx(1000 * saving["low"])
    assert rate["actual"] == pytest.approx((heats["Rm"] >= LIMIT + PLANT.offsets["A"]).mean())
    assert rate["promised"] == adopted.best["chance"]
    query = "SELECT actual FROM proposal_checks WHERE figure = 'saving'"
    assert sql(adopted.store, query) == [(saving["actual"],)]

    review = platctl.review(adopted.store, "review.html")
    assert [each.headline for each in review.adopted] == [found.headline]
    assert found.headline in html.parse("review.html").getroot().text_content()
    assert sql(adopted.store, f"{query} AND method = 'review'") == [(saving["actual"],)]
    assert not platctl.review(adopted.store, grade="B", save=False).adopted


def test_the_check_of_a_long_history_reads_the_heats_that_it_needs(adopted, monkeypatch):
    monkeypatch.setattr("platctl.decisions.practice.proposals.check.answer._MOST_EARLIER", 15)
    adopted.cast(*[adopted.aims] * 20)
    whole = adopted.check()[0].rows
    monkeypatch.setattr("platctl.decisions.quality.history.spans.MOST_READ_WHOLE", 50)
    part = platctl.check_proposal(platctl.open_store("searched.db"), adopted.run, save=False)
    assert part.rows.equals(whole)


def test_a_proposal_that_was_never_followed_is_noticed_and_the_review_says_so(adopted):
    assert "nothing to judge yet" in adopted.check()[0].headline
    adopted.cast(*[{}] * 40)
    found, figures = adopted.check()
    assert found.following == "not_followed" and "No clear saving" in found.headline
    assert figures["pass_rate"]["verdict"] is None
    review = platctl.review(adopted.store, save=False)
    titles = [each.title for each in (*review.findings, *review.further)]
    assert "An adopted proposal for A is not being followed." in titles


def test_a_plant_that_went_back_is_told_from_one_that_kept_on(adopted):
    heats = adopted.cast(*[adopted.aims] * 45, *[{}] * 15)
    assert "are back at the old practice" in adopted.check()[0].headline
    last = heats["time"][44].date()
    assert adopted.check(until=last)[0].following == "followed"
    platctl.end_proposal(adopted.store, adopted.run, until=last)
    assert adopted.check()[1]["followed"]["heats"] == 45


def test_what_the_plant_added_in_its_place_is_taken_off_the_saving(adopted):
    heats = adopted.cast(*[adopted.aims | {"Cr": TODAY["Cr"] + 0.1}] * 40)
    saving = adopted.check()[1]["saving"]
    old, new = (cost(each, *PRICES).mean() for each in (PLANT.past.filter(grade="A"), heats))
    assert saving["actual"] == pytest.approx(old - new)
    assert saving["verdict"] == "lower"


def test_more_failures_than_promised_lead_to_a_finding(adopted):
    adopted.cast(*[adopted.aims] * 40, shift=-45)
    assert adopted.check()[1]["pass_rate"]["verdict"] == "lower"
    titles = [each.title for each in platctl.review(adopted.store, save=False).findings]
    assert "An adopted proposal for A fails more often than promised." in titles


def test_a_trials_heats_are_no_practice(adopted):
    platctl.plan_trial(adopted.store, name="more", grade="A", vary=["Cr"], heats=6)
    platctl.assign_trial(adopted.store, "more", PLANT.later(6)["heat"].to_list())
    adopted.cast(*[{"V": 0.2}] * 6, *[adopted.aims] * 24)
    found, figures = adopted.check()
    assert (found.following, figures["saving"]["heats"]) == ("followed", 24)


def test_a_later_adoption_ends_the_earlier_and_is_measured_from_it(adopted):
    store, second = adopted.store, SINCE + timedelta(days=10)
    found = platctl.optimize(store, grade="A", vary=["V=0.088:0.0905"], confidence=0.5)
    (run,), aim = found.receipt.run_ids, found.rows["V"][0]
    assert "holds only until" in platctl.adopt_proposal(store, run, since=second).notes[0]
    heats = adopted.cast(*[adopted.aims] * 30, *[{"V": aim}] * 30)
    assert adopted.check()[1]["saving"]["heats"] == 30
    (saving,) = platctl.check_proposal(store, run).rows.filter(figure="saving")["actual"]
    assert saving == pytest.approx(PRICES["V"] * (heats["V"][:30].mean() - heats["V"][30:].mean()))


def test_every_record_of_an_adoption_stays_and_the_newest_holds(adopted):
    store, run, day = adopted.store, adopted.run, timedelta(days=1)
    assert "corrects" in platctl.adopt_proposal(store, run, since=SINCE + day, author="Bo").notes[0]
    listed = platctl.list_proposals(store).drop_nulls("since")
    assert listed["rank", "since", "adopted_by"].rows() == [(1, SINCE + day, "Bo")]
    assert "withdrew" in platctl.end_proposal(store, run, until=SINCE, author="Cy").text
    records = sql(store, "SELECT author, is_newest FROM adoptions ORDER BY adoption_id")
    assert records == [("Ada", False), ("Bo", False), ("Cy", True)]
    with pytest.raises(platctl.PlatctlError, match="was withdrawn"):
        platctl.check_proposal(store, run)


def test_a_correction_keeps_what_it_does_not_name(adopted):
    store, run = adopted.store, adopted.run
    platctl.adopt_proposal(store, run, rank=2)
    record = platctl.adopt_proposal(store, run, tonnage=5).record
    assert (record.period, record.rank, record.since, record.tonnage) == (1, 2, SINCE, 5)


def test_a_safer_rank_from_a_later_day_is_a_period_of_its_own(adopted):
    store, run = adopted.store, adopted.run
    heats = adopted.cast(*[adopted.aims] * 30, *[{}] * 12)
    platctl.adopt_proposal(store, run, rank=2, since=heats["time"][30])
    assert adopted.check(rank=1)[1]["saving"]["heats"] == 30
    earlier_v = adopted.check()[0].rows.filter(name="V")["before"].item()
    assert earlier_v == pytest.approx(heats["V"][:30].mean())


def test_each_band_has_its_own_proposal_and_heats(searched):
    store, edge = searched.store, TODAY["reheating_time"]
    bands = (
        f"{{ min = {least}, where = 'reheating_time {side} {edge}' }}" for least, side in BANDS
    )
    platctl.load_specs(store, limits(f"Rm = [{', '.join(bands)}]"))
    past, runs = PLANT.past.filter(grade="A").sort("reheating_time"), []
    for heat in past["heat"][[10, -10]]:
        runs += platctl.optimize(store, heat=heat, vary="V", confidence=0.5).receipt.run_ids
        assert (
            f"{edge} from" in (adopted := platctl.adopt_proposal(store, runs[-1], since=SINCE)).text
        )
        assert not adopted.notes
    short = (searched.cast(*[{}] * 30)["reheating_time"] <= edge).sum()
    counts = [platctl.check_proposal(store, run).rows["heats"][0] for run in runs]
    assert counts == [short, 30 - short]


def test_a_refutation_follows_the_proposal_from_its_page_to_the_review(adopted):
    store, run = adopted.store, adopted.run
    trial = platctl.plan_trial(store, name="V", grade="A", vary="V", heats=12)
    heats = PLANT.later(12, grade="A", aims=trial.rows.select("V").to_dicts())
    platctl.assign_trial(store, "V", heats["heat"].to_list())
    load(store, heats.with_columns(Rm=pl.col("Rm") - 9000 * (pl.col("V") - TODAY["V"])))
    assert platctl.analyse_trial(store, "V").rows["verdict"].item() == "refuted"
    sheet = platctl.show_proposal(store, run)
    assert sheet.objections[0].startswith("Do not sign. Trial V has refuted") and not sheet.trial
    assert "has refuted" in platctl.adopt_proposal(store, run).warnings[0]
    assert "a trial has refuted" in platctl.review(store, save=False).findings[0].title


def test_a_window_takes_the_adopted_aim_or_warns_that_it_excludes_it(adopted):
    carbon = f"C={adopted.best['C'] - 0.01:.3f}:{adopted.best['C'] + 0.02:.3f}"
    found = platctl.window(adopted.store, grade="A", vary=[carbon, "V=0.1:0.11"], as_given=True)
    assert found.rows["aim"][0] == adopted.best["C"]
    assert f"Its V {adopted.best['V']:g} lies outside this window" in found.warnings[0]


def test_a_goal_is_shown_from_what_is_expected_now(searched):
    found = platctl.optimize(searched.store, grade="A", vary="C", maximize="rm", confidence=0.5)
    sheet = platctl.show_proposal(searched.store, found.receipt.run_ids[0])
    now, after = sheet.results["now", "predicted"].row(0)
    assert after - now == pytest.approx(900 * (found.rows["C"][0] - TODAY["C"]), rel=0.35)
    assert sheet.money[0] == f"Its goal is Rm, which it takes from {now:.0f} to {after:.0f} MPa."


def test_a_proposal_of_the_last_release_is_shown_and_adopted(location):
    restore(RELEASES[0], location)
    platctl.upgrade_store(location)
    store = platctl.open_store(location)
    run, saving = platctl.list_proposals(store)["run_id", "saving"].row(0)
    assert platctl.show_proposal(store, run, "page.html").saving == saving
    platctl.adopt_proposal(
        store, run, since=platctl.quality_choices(store).first_day + timedelta(days=20)
    )
    assert platctl.check_proposal(store, run).rows["heats"][0] > 0
    assert sql(store, "SELECT count(*) FROM adoptions WHERE is_newest") == [(1,)]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["check", "RUN"], "platctl proposals adopt"),
        (["show", "1"], "Stored answer 1 is no proposal"),
        (["show", "99"], "There is no stored answer 99"),
        (["adopt", "RUN", "--rank", "9"], "none of rank 9"),
        (["adopt", "RUN", "--since", "2205-01-01"], "Check the year"),
        (["show", "RUN", "--tonnage", "-5"], "--tonnage is -5"),
    ],
)
def test_a_wrong_request_names_its_cause(searched, platctl, words, message):
    words = [searched.run if word == "RUN" else word for word in words]
    status = 2 if "year" in message or "tonnage" in message else 1
    assert message in platctl("--db", "searched.db", "proposals", *words, status=status).err


def test_a_proposal_is_adopted_and_checked_in_the_browser(searched, screen):
    searched.cast(*[searched.aims] * 30)
    page = screen(searched.store).open("/practice/proposals")
    page.press(f"Proposal 1 of search {searched.run}")
    page.sees("The trial to run first").type("[name=tonnage]", "2000")
    page.press("Work it out")
    page.sees(platctl.money(2000 * searched.best["saving"])).audit()
    page.driver.execute_script(f"document.querySelector('[name=since]').value = '{SINCE}'")
    page.press("Adopt")
    page.sees("The plant followed it in the 30 heats").audit()
    assert sql(searched.store, "SELECT author, tonnage FROM adoptions") == [("owner", 2000)]
    assert sql(searched.store, "SELECT tonnage FROM proposal_pages") == [(2000,)]
