"""Real exports, unedited, through the whole job."""

import json
import re
import subprocess

import pytest

from fixtures.servers import program

EXPORTS = {
    "hot-strip": (["Rp=yield-strength", "Rm=tensile-strength", "A=elongation"], 1000, 975),
    "low-alloy": (["Rp=0.2% Proof Stress (MPa)", "Rm=Tensile Strength (MPa)"], 915, 95),
    "plate-mill": (["Rp=实验屈服值", "Rm=实验抗拉值", "A=实验伸长率"], 3302, 1187),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_goes_from_ingest_to_plain_sql(real_data, platctl, name):
    properties, rows, groups = EXPORTS[name]
    path = real_data / "exports" / f"{name}.csv"
    platctl("ingest", path, *(f"--property={column}" for column in properties))
    printed = platctl("train", "--steps", 100, "--property", "Rm").out
    assert f"in {groups:,} groups, by equal composition" in printed
    assert "no better than the mean" not in printed
    leading = printed.partition("The leading process parameter")[2]
    leaders = set(re.findall(r"\)  +(\S+)", leading))
    assert leaders
    assert leaders.isdisjoint({"Ceq", "Pcm", "C", "Ti"})
    ranked = json.loads(platctl("influence", "--format", "json").out)
    assert len(json.loads(platctl("predict", path, "--format", "json").out)) == rows
    query = "SELECT parameter FROM influence_ranking WHERE property = 'Rm' ORDER BY rank"
    plain = subprocess.check_output([program("sqlite3"), "plant.db", query], encoding="utf-8")
    assert plain.splitlines() == [row["parameter"] for row in ranked if row["property"] == "Rm"]
