import polars as pl
import pytest

from fixtures.flat_plant import flat_plant, load_flat
from platctl import Code, PlatctlError, Request, compare, drift, ingest_file, train


def test_drift_and_compare_need_neither_heats_nor_grades():
    rows = flat_plant().drop("heat")
    store = load_flat(rows[:140])
    for epochs in (20, 30):
        train(store, Request(verification=0), recipe="paper", settings={"epochs": epochs})
    assert drift(store, 1).verdict == "not_judged"
    with pytest.raises(PlatctlError, match="Load newer lab results") as raised:
        compare(store, 1, 2)
    assert raised.value.code == Code.NOT_ENOUGH_DATA

    rows[140:].with_columns(pl.col("Rm") + 60).write_csv("later.csv")
    ingest_file(store, "later.csv")
    found = drift(store, 1)
    assert (found.verdict, set(found.alarms["property"])) == ("alarm", {"Rm"})
    assert "Drift in Rm" in found._repr_html_()
    assert "train anew" in found.findings[0]
    assert "assumes independent heats" in found.notes[0]
    assert compare(store, 1, 2)["property", "samples"].rows() == [("Rm", 100), ("Rp", 100)]
