"""What all pages share: figures, typed numbers, wording, tables, memory and jobs."""

import csv
import io
import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl
import pytest

import platctl
from fixtures.jobs import count_for_ever, crash, refuse, succeed
from platctl_web.jobs.queue import Jobs
from platctl_web.shell import figures, forms, wording
from platctl_web.shell.tables import Column, Table
from platctl_web.shell.workbench import Workbench

HEATS = Table(
    "t",
    "Heats",
    pl.DataFrame(
        {
            "heat": ["H2", "=1+1", "h10", "终轧"],
            "^R.*$": [1100.5, None, 980.0, 1200.0],
            "chance": [0.95, 0.5, 0.2, float("nan")],
        }
    ),
    [Column("heat"), Column("^R.*$", "Rm"), Column("chance", percent=True)],
    page_size=3,
)
TYPED = [
    "0.52",
    "0,52",
    "−3",
    ",5",
    "0,125",
    "1e3",
    " 7 ",
    "1,100",
    "1.2.3",
    "5 MPa",
    "nan",
    "1e999",
]
INTERVALS = [(1104.26, 1080.1, 1128.4), (12.349, 11.2, 13.5), (-0.0004, -0.52, 0.51), (0.5, 1, 1)]


def read(typed):
    try:
        return {"value": forms.number(typed, "C")}
    except platctl.UsageError as error:
        return {"fault": str(error)}


def test_a_typed_number_has_either_decimal_mark_unless_that_is_ambiguous():
    assert [read(text).get("value") for text in TYPED] == [
        *(0.52, 0.52, -3, 0.5, 0.125, 1000, 7),
        *[None] * 5,
    ]
    assert "1100 or 1.100" in read("1,100")["fault"]


def test_figures_have_the_digits_worth_reading():
    assert [figures.number(each) for each in (7.7e-5, 999.96)] == ["0.000077", "1000"]
    assert [figures.within(*each) for each in INTERVALS] == ["1104", "12.3", "0.0", "0.5"]
    assert [figures.chance(share) for share in (0, 0.374, 0.999, None)] == [
        "<1%",
        "37%",
        ">99%",
        "–",
    ]


def test_the_browser_reads_and_writes_numbers_as_the_server_does(screen):
    script = """const [typed, intervals, done] = arguments;
        import("/static/js/figures.js").then((figures) => done([
            typed.map(figures.typedNumber), intervals.map((each) => figures.within(...each))]));"""
    page = screen(platctl.open_store(create=True)).open("/sql")
    assert page.driver.execute_async_script(script, TYPED, INTERVALS) == [
        [read(text) for text in TYPED],
        [figures.within(*each) for each in INTERVALS],
    ]


def test_a_message_links_to_the_page_that_mends_it_and_stays_text():
    message = "<b>\0train\0 has no model. Make one with `platctl.train()`, or give `model=`."
    assert wording.linked(message) == (
        '&lt;b&gt;train has no model. Make one with <a href="/train">Train</a>, or give “Model”.'
    )


@pytest.mark.parametrize(
    ("query", "heats"),
    [
        ({"t.sort": "^R.*$"}, ["h10", "H2", "终轧"]),
        ({"t.sort": "^R.*$", "t.order": "down"}, ["终轧", "H2", "h10"]),
        ({"t.sort": "^R.*$", "t.page": "99"}, ["=1+1"]),
        ({"t.sort": "unknown", "t.page": "x"}, ["H2", "=1+1", "h10"]),
        ({"t.filter": "H"}, ["H2", "h10"]),
        ({"t.filter": "rm > 1100,4"}, ["H2", "终轧"]),
        ({"t.filter": "chance >= 50%; +"}, ["=1+1"]),
        ({"t.filter": "chance > 90"}, ["H2"]),
    ],
)
def test_a_table_is_as_its_address_says(query, heats):
    assert [row["heat"] for row in HEATS.view(query).rows] == heats


def test_a_download_has_every_page_and_no_formula():
    rows = list(csv.reader(io.StringIO(HEATS.view({}).csv().decode("utf-8-sig"))))
    assert rows[1:] == [
        ["H2", "1100.5", "0.95"],
        ["'=1+1", "", "0.5"],
        ["h10", "980.0", "0.2"],
        ["终轧", "1200.0", ""],
    ]


def test_a_download_starts_with_the_pages_columns_and_their_units():
    frame = pl.DataFrame({"id": [7], "mae": [9.25], "grade": ["A"]})
    table = Table("t", "T", frame, [Column("grade"), Column("mae", "Average miss", "MPa")])
    lines = table.view({}).csv().decode("utf-8-sig").splitlines()
    assert lines == ["grade,mae (MPa),id", "A,9.25,7"]


def test_an_answer_is_computed_once_and_a_failure_is_tried_again():
    workbench, calls = Workbench(platctl.open_store(create=True)), []

    def slow():
        calls.append(time.sleep(0.1))
        return len(calls)

    with pytest.raises(ZeroDivisionError):
        workbench.remembered("key", lambda: 1 / 0)
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda _: workbench.remembered("key", slow), range(4))) == [1] * 4
    assert [workbench.remembered("key", slow, state) for state in "aaba"] == [2, 2, 3, 4]
    assert workbench.remembered("key", slow) == 1
    workbench.close()


def test_jobs_run_in_turn_in_other_processes_and_each_ending_is_told():
    jobs = Jobs(platctl.open_store(create=True))
    endless, dropped, *others = (
        jobs.start("Work", work, "ana")
        for work in (count_for_ever, succeed, crash, refuse, succeed)
    )
    while endless.step.task != "Counting":
        assert endless.is_open
        time.sleep(0.05)
    assert dropped.state == "waiting"
    dropped.cancel()
    endless.cancel()
    while jobs.open():
        time.sleep(0.05)
    crashed, refused, done = others
    assert (endless.state, dropped.state, done.state) == ("cancelled", "cancelled", "done")
    assert "stopped from outside" in str(crashed.error)
    assert (refused.error.argument, refused.error.candidates) == ("sheet", ("A", "B"))
    assert done.outcome.result != os.getpid()
    jobs.close()


def test_every_script_and_style_has_its_type_whatever_the_system_says(serve, monkeypatch):
    monkeypatch.setattr("starlette.responses.guess_type", lambda _: ("text/plain", None))
    client = serve(platctl.open_store(create=True)).client
    for address in ("/static/js/page.js", "/plotly.js"):
        assert client.get(address).headers["content-type"].startswith("text/javascript")
    assert client.get("/static/css/base.css").headers["content-type"].startswith("text/css")


def test_a_store_that_fails_gives_a_page_that_says_so(serve):
    client = serve(platctl.open_store(create=True)).client
    for file in Path().glob("plant.db*"):
        file.write_bytes(b"damaged" * 1000)
    answer = client.get("/models", headers={"Accept": "text/html"})
    assert answer.status_code == 503
    assert "This cannot be shown" in answer.text
