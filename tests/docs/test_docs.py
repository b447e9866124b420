"""The docs are true: their references are current, and their examples run."""

import json
import re
import runpy
import shlex
from pathlib import Path

import numpy as np
import pytest

import platctl as package
from platctl.simulation import truth
from platctl.simulation.plant import simulate

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


def test_the_generated_references_are_current():
    for path, text in runpy.run_path(str(DOCS / "generate.py"))["pages"]().items():
        assert path.read_text("utf-8") == text, "run python docs/generate.py"


@pytest.mark.parametrize("page", [ROOT / "README.md", *DOCS.glob("*.md")], ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_tutorial_ends_in_a_cheaper_aim_that_truly_passes(platctl):
    printed = {}
    for line in "".join(blocks("tutorial.md", "sh")).splitlines():
        _, *arguments = shlex.split(line)
        printed[arguments[0]] = platctl(*arguments).out
    assert "FAILS" in printed["explain"]
    leader = "SELECT parameter, verdict FROM influence_ranking WHERE property = 'Rm' AND rank = 1"
    assert platctl("sql", leader, "--format=csv").out.split() == [
        "parameter,verdict",
        "V,supported",
    ]
    vary = [f"--vary={name}" for name in ("V", "Cr", "Mn", "C")]
    best = json.loads(platctl("optimize", "--grade=51CrV4", *vary, "--format=json").out)[0]
    heats = simulate(9, corrupt=False).flat(140).filter(grade="51CrV4").drop_nulls(truth.INPUTS)
    assert best["saving"] > 0
    assert best["V"] < heats["V"].median()
    aimed = heats.with_columns(**{name: best[name] for name in ("V", "Cr", "Mn", "C")})
    assert np.mean(truth.response(aimed)["Rm"]) == pytest.approx(best["Rm"], abs=15)


def test_the_python_page_runs_and_names_the_whole_api(platctl):
    platctl("demo", ".", "--sources-only")
    names = {}
    exec(blocks("python.md", "python")[0], names)
    assert names["aims"]["saving"][0] > 0
    page = (DOCS / "python.md").read_text("utf-8")
    for name in set(package.__all__) - {"UsageError"}:
        assert getattr(package, name)
        assert f"{name}`" in page
