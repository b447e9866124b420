"""No line is wider than the terminal, and nothing is lost to make it so."""

import json
import os
import re
import shlex
import struct
import subprocess
from collections import Counter
from contextlib import suppress

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from fixtures.flat_plant import flat_plant
from platctl_cli import layout, output
from platctl_cli.views import decision_views

SESSION = """
ingest --dry-run --full
specs load specs.toml
specs
status
loads
loads show 9
datasets
datasets show
datasets suspects
datasets export 1 --format table
models
models show
models promote 1 --reason "It was checked against the results of the whole of last month"
models history
optimize --grade 51CrV4 --vary V --vary Mn --confidence 0.5
proposals
proposals show 2 --tonnage 20000
proposals adopt 2 --since 2024-03-01
proposals check 2
trials plan --proposal 2 --name lean
window --grade 51CrV4 --vary V --vary Cr --confidence 0.5
trim --grade 55Cr3 --set C=0.5 --set Si=0.3 --set Mn=0.8 --set Cr=0.9 --tonnes 50 --confidence 0.5
influence
sweep C HB
sweep V Rm --and Cr
predict --pending
predict --heat H100002
explain --heat H100002
drift
audit
sql
sql riskiest_heats
sql coverage --show
"""


def widest(text):
    return max(map(cell_len, text.splitlines()), default=0)


def test_every_command_fits(small_plant, platctl, monkeypatch):
    monkeypatch.setenv("COLUMNS", str(columns := 60))
    results = [platctl(*shlex.split(line)) for line in SESSION.strip().splitlines()]
    results.append(platctl("sweep", "a_parameter_that_this_plant_never_had", "HB", status=1))
    results.append(platctl("train", "--split", "sideways", status=2))
    for result in results:
        assert widest(result.out + result.err) <= columns, result.out + result.err


def test_a_log_and_a_csv_or_json_table_are_never_wrapped(platctl, monkeypatch):
    question = max(
        json.loads(platctl("sql", "--format=json").out), key=lambda r: len(r["question"])
    )
    assert len(question["question"]) > 60
    assert question["question"] in platctl("sql").out
    monkeypatch.setenv("COLUMNS", "60")
    assert question["question"] not in platctl("sql").out
    assert question["question"] in platctl("sql", "--format=csv").out
    assert question in json.loads(platctl("sql", "--format=json").out)


def test_a_wide_table_goes_on_in_blocks_that_repeat_its_keys(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    forecast = "1147 (1129 to 1165) >99%"
    rows = [("H1", billet, 1200.5, forecast) for billet in ("B1", "B2")]
    output.rows(["heat", "billet", "精轧开轧温度", "Rm"], rows)
    assert capsys.readouterr().out.splitlines() == [
        "heat  billet  精轧开轧温度",
        "────  ──────  ────────────",
        "H1    B1              1200",
        "H1    B2              1200",
        "",
        "heat  billet  Rm",
        "────  ──────  ────────────────────────",
        f"H1    B1      {forecast}",
        f"H1    B2      {forecast}",
    ]


def test_one_wide_row_is_listed_by_name(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "30")
    output.rows([f"stand_{n}" for n in range(4)], [range(100, 104)])
    assert capsys.readouterr().out.splitlines() == [f"stand_{n}  {100 + n}" for n in range(4)]


def test_a_blank_column_is_left_out_and_so_is_a_row_that_only_repeats_its_key(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "24")
    rows = [("H1", "734 (686 to 782)", None, "furnace"), ("H2", "1150", "", None)]
    output.rows(["heat", "Rm", "levels", "filled"], rows)
    shown = capsys.readouterr().out
    assert "levels" not in shown
    assert shown.splitlines()[-3:] == ["heat  filled", "────  ───────", "H1    furnace"]
    output.rows(["heat", "Rm", "levels", "filled"], rows, whole=True)
    assert "levels" in capsys.readouterr().out


def test_rows_are_listed_singly_rather_than_part_what_belongs_together(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "30")
    rows = [(name, "13.0 (9.5 to 16.5)", "inseparable") for name in ("Ceq", "Pcm")]
    output.rows(["name", "swing", "verdict"], rows, together=3)
    assert "swing    13.0 (9.5 to 16.5)\nverdict  inseparable" in capsys.readouterr().out


@pytest.mark.parametrize("columns", [40, 60, 80])
def test_a_chance_stands_with_its_flag_before_any_forecast(capsys, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    ends = {"": 1100.0, "_low": 1050.0, "_high": 1150.0, "_chance": 0.5}
    forecasts = {name + end: value for name in ("Rm", "Rp", "HB") for end, value in ends.items()}
    heats = {"heat": ["H100738", "H100740"], "grade": "52CrMoV4"}
    flags = {"chance": 0.92, "extrapolation": [True, False], "trained_on": False}
    decision_views.print_forecasts(pl.DataFrame(heats | forecasts | flags), "")
    shown = capsys.readouterr().out
    assert re.search("92% +yes", shown.partition("\n\n")[0])
    assert "trained_on" not in shown


def test_a_verdict_stays_beside_its_value(small_plant, platctl, monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    lines = platctl("influence").out.splitlines()
    headers = [at for at, line in enumerate(lines) if "verdict" in line]
    assert headers
    # Where even those columns do not fit, each row is listed by itself.
    assert all("swing" in lines[at] or lines[at - 1].startswith("swing") for at in headers)


WORDS = st.text("ab_温度", min_size=1, max_size=45)
NUMBERS = st.from_regex(r"-?[1-9][0-9]{0,6}\.[0-9]{1,3}", fullmatch=True)
CELLS = st.lists(WORDS | NUMBERS, max_size=5).map(" ".join)


def content(text):
    return Counter(re.findall(r"-?\d+\.\d+|[ab_温度]", text))


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(
    st.lists(st.lists(CELLS, min_size=3, max_size=3), min_size=1, max_size=8), st.integers(30, 90)
)
def test_any_table_or_text_fits_with_every_letter_and_every_number_whole(texts, width):
    columns = [layout.Column.of(name, cells, False) for name, *cells in texts]
    everything = " ".join(cell for column in texts for cell in column)
    table = "\n".join(line for line, _ in layout.table(columns, width, None))
    for printed in (table, "\n".join(layout.wrapped(everything, width, "  "))):
        assert widest(printed) <= width
        assert content(printed) >= content(everything)


def test_a_real_terminal_gives_its_own_width(platctl_process):
    termios, fcntl = pytest.importorskip("termios"), pytest.importorskip("fcntl")
    long = "出炉温度 at the door of the reheating furnace"
    flat_plant().rename({"speed": long}).write_csv("tests.csv")
    screen, terminal = os.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 50, 0, 0))
    streams = {"stdin": subprocess.DEVNULL, "stdout": terminal, "stderr": terminal}
    process = platctl_process("ingest", "tests.csv", env=os.environ | {"TERM": "xterm"}, **streams)
    os.close(terminal)
    shown = b""
    with os.fdopen(screen, "rb", buffering=0) as reader, suppress(OSError):  # Linux ends it so
        while piece := reader.read(4096):
            shown += piece
    assert process.wait() == 0
    text = re.sub(r"\x1b\[[\d;?]*[a-zA-Z]", "", shown.decode())
    assert "出炉温度" in text
    assert "values read" in text
    assert 40 < widest(text) <= 50
