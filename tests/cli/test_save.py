"""--save is on every command that prints a table, and saves the table of --format csv."""

import ast
import csv
import inspect
import io
import shlex
from datetime import datetime, timedelta
from pathlib import Path

import polars as pl
import pytest
import typer

import platctl as api
from fixtures.flat_plant import flat_plant
from fixtures.workbooks import about, opened
from platctl_cli import main
from platctl_cli.wording import commands_under

COMMANDS = dict(commands_under(typer.main.get_command(main.app)))
FUNCTIONS = [
    node
    for folder in ("commands", "views")
    for file in Path(main.__file__).with_name(folder).glob("*.py")
    for node in ast.parse(file.read_text("utf-8")).body
    if isinstance(node, ast.FunctionDef)
]


def calls(node, *, in_any_format=False):
    """What it calls, also through the functions of commands and views."""
    if in_any_format and isinstance(node, ast.If) and "Format." in ast.unparse(node.test):
        return
    if isinstance(node, ast.Call):
        yield (called := ast.unparse(node.func))
        if not called.startswith(("platctl.", "output.")):
            for each in FUNCTIONS:
                if each.name == called.rpartition(".")[2] and each.name.startswith(("_", "print")):
                    yield from calls(each, in_any_format=in_any_format)
    for child in ast.iter_child_nodes(node):
        yield from calls(child, in_any_format=in_any_format)


@pytest.mark.parametrize("words", COMMANDS)
def test_a_command_that_prints_a_table_hands_it_over_and_can_save_it(words):
    command = COMMANDS[words]
    source = ast.parse(inspect.getsource(command.callback))
    flags = {flag for parameter in command.params for flag in parameter.opts}
    prints = "--format" in flags or bool({"output.table", "output.rows"} & {*calls(source)})
    hands_over = bool(
        {"output.answer", "output.answer_rows"} & {*calls(source, in_any_format=True)}
    )
    assert prints == hands_over == ("--save" in flags)


def is_same(value, text):
    if isinstance(value, datetime):
        return abs(value - datetime.fromisoformat(text)) < timedelta(milliseconds=1)
    if type(value) in (int, float):
        return value == float(text)
    return text == ("" if value is None else api.csv_cell(value))


def test_the_first_sheet_is_the_csv_and_the_terminal_prints_as_usual(small_plant, platctl):
    for line in (
        *("status", "loads", "loads show 1", "specs", "tokens", "sql", "sql accuracy"),
        *("models", "models show", "models history", "datasets", "datasets show", "drift"),
    ):
        words = shlex.split(line)
        usual, saving = platctl(*words), platctl(*words, "--save", "out.xlsx")
        assert (saving.out, saving.err) == (usual.out, f"{usual.err}Saved the workbook out.xlsx.\n")
        printed = [
            row for row in csv.reader(io.StringIO(platctl(*words, "--format=csv").out)) if row
        ]
        book = opened("out.xlsx")
        for row, texts in zip(book.worksheets[0].values, printed, strict=True):
            assert all(map(is_same, row, texts)) and len(row) == len(texts), line
        assert about(book)["Command"] == f"platctl {line} --save out.xlsx"


def test_the_last_sheet_says_what_made_an_answer(small_plant, platctl):
    shown = platctl("sweep", "C", "Rm", "--format=json", "--save", "out.xlsx")
    book = opened("out.xlsx")
    formats = {cell.value: cell.number_format for cell in book["Sweep"][1]}
    assert (formats["value"], formats["predicted"]) == ('@" (%)"', '@" (MPa)"')
    said = about(book)
    assert said[None] == shown.err.splitlines()[:-1]
    assert f"Using model {said['Model']}." in said[None]
    newest = platctl("sql", "SELECT max(id) FROM analysis_run", "--format=csv").out.split()[-1]
    assert said["Stored as run"] == newest


def test_counts_are_not_shown_as_percentages(small_plant, platctl):
    platctl("capability", "--property", "Rm", "--require", "Rm>=1000", "--save", "out.xlsx")
    first = {name.value: cell for name, cell in zip(*opened("out.xlsx").active[1:2], strict=True)}
    shares = {name for name, cell in first.items() if cell.number_format.endswith("%")}
    assert shares == {"failed_share", "expected_share"} and first["expected_failures"].value


def test_a_query_keeps_texts_and_gives_times(small_plant, platctl):
    query = "SELECT '=1+1' AS a, 7 AS Rm, 3 AS chance, created_at AS at FROM load LIMIT 1"
    assert "'=1+1" in platctl("sql", query, "--format=csv", "--save", "out.xlsx").out
    tab = opened("out.xlsx")["Sql"]
    assert [(cell.data_type, cell.number_format) for cell in tab[2][:3]] == [
        ("s", "@"),
        *[("n", "0")] * 2,
    ]
    assert (tab["A2"].value, tab["B1"].number_format, tab["D2"].data_type) == ("=1+1", "@", "d")


def test_a_command_that_finds_something_still_saves(small_plant, platctl, monkeypatch):
    found = pl.DataFrame({"model_id": [1], "subject": ["digests"], "status": ["mismatch"]})
    monkeypatch.setattr(api, "audit", lambda *_, **__: found)
    platctl("audit", "--save", "out.xlsx", status=3)
    assert opened("out.xlsx")["Audit"]["C2"].value == "mismatch"


@pytest.mark.parametrize(
    ("line", "status", "complaint"),
    [
        ("ingest tests.xlsx --save out.csv", 2, "End the name in .xlsx"),
        ("ingest tests.xlsx --save none/out.xlsx", 1, "Cannot write in none"),
        ("ingest tests.xlsx --save ./tests.xlsx", 2, "is read as input"),
        ("ingest plant.toml --save tests.xlsx", 2, "is read as input"),
        ("predict tests.xlsx --save tests.xlsx", 2, "is read as input"),
        ("--db new.xlsx ingest tests.xlsx --save new.xlsx", 2, "is the store itself"),
        ("loads --save out.xlsx undo 1", 2, "Put it at the end"),
    ],
)
def test_a_bad_path_is_refused_before_any_work(platctl, line, status, complaint):
    api.save_workbook(flat_plant(heats=3), "tests.xlsx")
    Path("plant.toml").write_text(
        '[[source]]\nname = "lab"\npath = "*.xlsx"\nheat = "heat"\nproperties.Rm = "Rm"\n'
    )
    before = {file: file.read_bytes() for file in Path().iterdir()}
    assert complaint in platctl(*line.split(), status=status).err
    assert {file: file.read_bytes() for file in Path().iterdir()} == before
