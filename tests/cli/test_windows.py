"""Commands that are printed for copying must work in Windows' shells."""

from types import SimpleNamespace

import pytest

import platctl
from platctl_cli import output, wording


@pytest.fixture(autouse=True)
def on_windows(monkeypatch):
    monkeypatch.setattr("platctl.mentions.sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(wording, "sys", SimpleNamespace(platform="win32"))


def test_a_path_gets_no_single_quotes():
    words = ["platctl", "--db", r"demo\plant.db", "-o", r"D:\My lab\a.html", "Rm>=900"]
    assert wording.joined(words) == r'platctl --db demo\plant.db -o "D:\My lab\a.html" "Rm>=900"'
    assert platctl.Argument("path", r"D:\lab\a.csv").as_typed("-o") == r'-o "D:\lab\a.csv"'


def test_a_long_command_stays_on_one_line(monkeypatch, capsys):
    monkeypatch.setenv("COLUMNS", "30")
    command = "platctl optimize --grade 51CrV4 --vary C --vary Mn --dimension 140"
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", "win32")
        output.command_line(command)
    assert capsys.readouterr().out == f"  {command}\n"
