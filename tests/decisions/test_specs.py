import json
from pathlib import Path

import polars as pl
import pytest

from fixtures.flat_plant import flat_plant, load_flat
from fixtures.plants import SMALLEST
from platctl.api.predicting import predict_file
from platctl.api.specs import list_specs, load_specs
from platctl.api.training import Request, train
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
        "grades.X.composition.CEV.max = 43": "composition.CEV is 43; allowed 0 to 15 %",
        "grades.X.composition.PCM.max = 0.2": "composition.PCM: .* Did you mean Pcm",
        'formulas.ratio = "Mn / Ss"': "formulas.ratio: .* formula Ss. Did you mean S",
        'formulas.ratio = "Rp / Rm"': "formulas.ratio: .* no lab results",
        'formulas.ratio = "ratio / 2"': "formulas.ratio: ratio is defined by itself",
        'formulas."Mn/S" = "Mn / S"': "could be read as a formula",
        'formulas.c = "2 * Mn"': "the name C is taken",
        'formulas.cev = "C"': "write CEV to replace",
        "formulas.ratio = 2": "formulas.ratio: .*string",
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


def test_formulas_are_stored_carried_over_and_removed(store, location, platctl):
    assert load(store, 'formulas.Mn_to_S = "Mn / S"').changed_formulas == ["Mn_to_S"]
    limited = 'formulas.half = "Mn_to_S / 2"\ngrades.X.composition.Mn_to_S.min = 20'
    assert [load(store, limited).version for _ in range(2)] == [2, 2]
    assert "Mn / S" in platctl("--db", location, "specs").out
    for text, message in {
        'formulas.Mn_to_S = ""': "formulas.half: .* no numeric parameter or formula Mn_to_S",
        'formulas = { Mn_to_S = "", half = "" }': "Mn_to_S, which has a limit in X",
    }.items():
        with pytest.raises(PlatctlError, match=message):
            load(store, text)
    assert load(store, 'formulas.half = ""').changed_formulas == ["half"]
    query = "SELECT name, formula FROM specifications WHERE in_force AND kind = 'formula'"
    in_force = platctl("--db", location, "sql", query, "--format", "json").out
    assert json.loads(in_force) == [{"name": "Mn_to_S", "formula": "Mn / S"}]


def test_a_limit_on_a_formula_flags_the_rows_beyond_it():
    table = flat_plant(40).select("heat", "C", "Mn", "Rm", Mo=0.0, S=0.01, CEV=pl.lit(0.3))
    store = load_flat(table)
    model = train(store, Request(parameters=("C", "Mn")), settings=SMALLEST | {"steps": 10}).model
    limits = "grades.G.composition = { CEV.max = 0.6, Mn_to_S.min = 30 }"
    notes = load(store, f'formulas.Mn_to_S = "Mn / S"\n{limits}').notes
    assert any("not on the CEV that the plant records" in note for note in notes)
    rows = {
        "G,0.45,0.9,0,0,0.9": None,
        "G,0.45,0.9,0.1,0.01,0.3": "CEV 0.62 (CEV<=0.6)",
        "G,0.5,0.9,,0.045,": "CEV 0.65 (CEV<=0.6), Mn_to_S 20 (Mn_to_S>=30)",
        "G,,0.9,0,,0.7": "CEV 0.7 (CEV<=0.6)",
        "other,0.5,0.9,0.1,0.045,0.7": None,
    }
    Path("new.csv").write_text("\n".join(["grade,C,Mn,Mo,S,CEV", *rows]))
    assert predict_file(store, model, "new.csv").rows["off_spec"].to_list() == list(rows.values())
    lowered = predict_file(store, model, "new.csv", changes={"C": 0.4}).rows["off_spec"]
    assert lowered.to_list() == [None, None, "Mn_to_S 20 (Mn_to_S>=30)", None, None]
