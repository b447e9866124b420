import json
from pathlib import Path

import pytest

from platctl.api.specs import list_specs, load_specs
from platctl.errors import PlatctlError, UsageError
from platctl.plant.specs import Limit, parse_requirements
from platctl.store.schema.revisions import open_store


def load(store, text):
    Path("specs.toml").write_text(text, "utf-8")
    return load_specs(store, "specs.toml")


def test_versions_are_kept_and_what_a_file_omits_is_carried_over(store, location, platctl):
    first = "prices = { V = 300 }\ngrades.X.properties.Rm = { min = 1000 }"
    assert [load(store, text).version for text in (first, first, "prices.V = 250")] == [1, 1, 2]
    columns = "grade", "name", "minimum", "maximum", "price"
    limit = "X", "Rm", 1000, None, None
    assert list_specs(store)[columns].rows() == [limit, (None, "V", None, None, 250)]
    assert list_specs(store, 1)[columns].rows() == [limit, (None, "V", None, None, 300)]
    load(store, "[grades.X]")
    query = "SELECT name FROM specifications WHERE in_force"
    in_force = platctl("--db", location, "sql", query, "--format", "json").out
    assert json.loads(in_force) == [{"name": "V"}]
    assert "250" in platctl("--db", location, "specs").out


def test_a_faulty_file_names_its_key_and_stores_nothing():
    store = open_store("plant.db", create=True)
    for text, message in {
        "price.V = 1": "unknown key price. Did you mean prices?",
        "grades.X.properties.Rm.mni = 1": "X.properties.Rm: unknown key mni. Did you mean min",
        "grades.X.properties.RM.min = 1": "grades.X.properties.RM: .* Did you mean Rm",
        "grades.X.properties.Rm = 1000": "grades.X.properties.Rm: this is no table",
        "grades.X.composition.C = { min = 0.6, max = 0.5 }": "min 0.6 is above max 0.5",
        "grades.X.composition.S.max = 250": "composition.S is 250; allowed 0 to 2 %",
        "prices.V = nan": "prices.V: .*finite",
        "prices.V = true": "prices.V: .*number",
        "[prices": "specs.toml: .*TOML",
        "": "is empty",
    }.items():
        with pytest.raises(PlatctlError, match=message):
            load(store, text)
    assert list_specs(store).is_empty()


def test_requirements_are_read_or_refused():
    assert parse_requirements(["Rm>=1100", " KV (J) ≤ -2e1"]) == [
        ("Rm", Limit(low=1100)),
        ("KV (J)", Limit(high=-20)),
    ]
    for text in ("Rm", "Rm=1100", "Rm>=", "Rm>=nan", "Rm>=1,100", ">=5", "900<=Rm<=1000"):
        with pytest.raises(UsageError, match="`require="):
            parse_requirements([text])
