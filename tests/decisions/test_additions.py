import pytest

import platctl as api
from platctl.errors import PlatctlError
from platctl.plant.specs import Addition
from platctl.simulation.grades import PRICES, specs_toml
from platctl.store.plant.specs import read_specs

FEV = b"[additions.FeV]\nprice = 28\ncomposition = { V = 80, al = 1.5 }\nrecovery = { V = 0.95 }\n"
STORED = {"FeV": Addition(28, {"V": 80, "Al": 1.5}, {"V": 0.95})}


def additions(store):
    with store.reading() as connection:
        return read_specs(connection).additions


def test_additions_are_versioned_and_merged_like_prices(store, location, platctl):
    assert api.load_specs(store, FEV).changed_additions == ["FeV"]
    assert api.load_specs(store, FEV).version == 1
    assert "FeV" in platctl("--db", location, "specs").out
    api.load_specs(store, b"prices.V = 300")
    api.edit_specs(store, [api.SpecEntry("price", "V", price=250)])
    assert additions(store) == STORED
    assert [STORED["FeV"].recovered(e) for e in ("V", "Al", "C")] == [76, 1.5, 0]

    api.load_specs(store, b"additions.fev = { price = 30, composition = { V = 50 } }")
    assert additions(store) == {"FeV": Addition(30, {"V": 50})}
    assert api.show_specs(store).changes["before", "after"].rows() == [
        ("28 a kg with V 80% (recovery 0.95), Al 1.5%", "30 a kg with V 50%")
    ]
    api.load_specs(store, b"[additions.FEV]")
    assert additions(store) == {}

    api.load_specs(store, api.show_specs(store, 1).text.encode(), replace=True)
    query = "SELECT addition, price, element, content, recovery FROM additions WHERE in_force"
    assert platctl("--db", location, "sql", f"{query} ORDER BY 4", "--format=csv").out.split()[
        1:
    ] == [
        "FeV,28.0,Al,1.5,1.0",
        "FeV,28.0,V,80.0,0.95",
    ]


def test_an_addition_that_cannot_be_right_is_refused():
    store = api.open_store("plant.db", create=True)
    for text, message in {
        "price = 1, composition.V = 80, recovery.V = 95": "V is 95; allowed 0 to 1.* 0.95 for 95%",
        "price = 1, composition = { V = 80, Al = 21 }": "adds up to 101%",
        "price = 1, composition.V = 0.8": "only 0.8%. Give mass %",
        "price = 1, composition = { V = 80, C = -1 }": "holds -1% C",
        "price = 1, composition.V = 80, recovery.Mn = 0.9": "no Mn in its composition",
        "price = 1, composition.vanadium = 80": "no chemical symbol. Did you mean V",
        "price = 1, composition = { V = 40, v = 40 }": "gives V twice",
        "price = -1, composition.V = 80": "the price is -1",
        "price = 1": "no composition",
        "composition.V = 80": "no price",
        "price = 1, recover.V = 1": "Did you mean recovery",
    }.items():
        with pytest.raises(PlatctlError, match=f"additions.FeV: .*{message}"):
            api.load_specs(store, f"additions.FeV = {{ {text} }}".encode())
    with pytest.raises(PlatctlError, match="fev is given twice"):
        api.load_specs(store, FEV + FEV.replace(b"FeV", b"fev"))
    wrong = api.SpecEntry("addition", "FeV", price=1, composition={"V": 80}, recovery={"V": 95})
    with pytest.raises(PlatctlError, match="recovery of V is 95"):
        api.edit_specs(store, [wrong])
    assert api.list_specs(store).is_empty()


def test_the_demos_additions_cost_what_their_elements_do():
    store = api.open_store("plant.db", create=True)
    api.load_specs(store, specs_toml().encode())
    assert len(additions(store)) == 7
    for addition in additions(store).values():
        # One mass % of a tonne is 10 kg.
        worth = sum(addition.recovered(e) / 100 * PRICES[e] / 10 for e in addition.composition)
        assert addition.price == pytest.approx(worth, rel=0.03)
