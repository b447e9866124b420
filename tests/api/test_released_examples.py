"""The release's tutorial, and every Python example in its docs, run unchanged."""

import re
import shlex
from importlib import import_module
from pathlib import Path

import pytest

from fixtures.released import RELEASES
from fixtures.systems import not_on_windows

PAGES = dict(
    re.findall(
        r"^## (\S+)\.md\n(.*?)(?=^## \S+\.md$|\Z)",
        (RELEASES[0] / "examples.md").read_text("utf-8"),
        re.DOTALL | re.MULTILINE,
    )
)
# Those that its sentences name, beside those that its examples import.
NAMED = {
    "": """open_store store_status run_query back_up_store upgrade_store ingest_file ingest_mapping
        ReadOptions draft_mapping list_loads show_load undo_load train tune Request list_datasets
        show_dataset export_dataset open_model list_models model_accuracy compare promote rollback
        model_history export_model influence ranking sweep sweep_map sweep_line save_sweep
        write_report load_specs list_specs predict_file predict_heat predict_pending explain
        optimize drift audit suspects exclude PlatctlError""",
    ".api.specs": "load_specs",
    ".api.predicting": "predict_heat predict_pending",
    ".api.explaining": "explain",
    ".api.optimizing": "optimize",
    ".api.sweeps": "sweep sweep_map sweep_line",
    ".api.influence": "influence_results",
    ".api.reporting": "draw_sweep write_report",
    ".api.training": "train Request",
    ".training.settings": "Settings",
    ".simulation.systems": "write_systems",
}


def code_of(page):
    return "".join(re.findall(r"```\w+\n(.*?)```", PAGES[page], re.DOTALL))


def ran(page):
    names = {}
    exec(code_of(page), names)
    return names


def test_every_page_has_its_test_here():
    assert {f"test_{page}" for page in PAGES} <= globals().keys()


@pytest.mark.parametrize("module", NAMED)
def test_names_are_where_the_release_said(module):
    for name in NAMED[module].split():
        assert callable(getattr(import_module(f"platctl{module}"), name))


def test_tutorial(tutorial):
    printed = tutorial([shlex.split(line)[1:] for line in code_of("tutorial").splitlines()])
    assert "FAILS" in printed["explain"]
    assert "saving" in printed["optimize"]


def test_python(platctl):
    platctl("demo", ".", "--sources-only")
    assert ran("python")["aims"]["saving"][0] > 0


def test_demo():
    assert len(ran("demo")["later"].heats) == 100


def test_ingest():
    Path("tests.csv").write_text("Charge,C,N,Tensile\nA1,0.51,62,1180\nA2,0.49,58,1150\n")
    assert ran("ingest")["report"].counts.values_new == 6


# The example leaves its file open.
@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_monitoring(small_plant, platctl):
    platctl("models", "export", "1", "-o", "spring.onnx")
    assert (ran("monitoring")["half_width"] > 0).all()


@not_on_windows("needs the right to make links")
def test_report(small_plant):
    Path("demo").symlink_to(".")
    ran("report")
    assert Path("influence.png").read_bytes().startswith(b"\x89PNG")


def test_tuning(platctl):
    rows = (f"H{n},{0.4 + n % 17 / 100},{900 + 10 * (n % 17) + n % 5}\n" for n in range(60))
    Path("tests.csv").write_text("heat,C,Rm\n" + "".join(rows))
    platctl("ingest", "tests.csv", "--heat", "heat", "--dimension", "140")
    assert ran("tuning")["curves"]["trial"].n_unique() == 15
