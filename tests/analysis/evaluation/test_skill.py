import numpy as np
import polars as pl
import pytest

from fixtures.flat_plant import flat_plant, load_flat
from platctl.analysis.evaluation.skill import skilled_properties
from platctl.api.explaining import explain
from platctl.api.optimizing import optimize
from platctl.api.predicting import predict_heat
from platctl.api.training import Request, train
from platctl.errors import PlatctlError


def test_the_held_out_training_heats_alone_decide():
    rows = [
        ("folds", "cross_validation", 0.1),
        ("folds", "verification", -1.0),
        ("single", "calibration", 0.1),
        ("lucky", "calibration", 0.0),
        ("lucky", "verification", 5.0),
        ("few", "cross_validation", None),
        ("untested", "training", 5.0),
        ("untested", "verification", 5.0),
    ]
    metrics = pl.DataFrame(rows, ["property", "split", "gain_low"], orient="row")
    assert skilled_properties(metrics) == ["folds", "single"]


def test_a_paper_model_is_trusted_for_what_it_learned_and_not_for_noise(platctl):
    noise = np.random.default_rng(1).normal(300, 10, 240)
    store = load_flat(flat_plant().with_columns(HB=noise))
    request = Request(parameters=("C", "Mn", "quench"))
    train(store, request, recipe="paper", settings={"epochs": 200, "hidden": 4})
    shown = platctl("models", "show").out
    assert "Better than the mean for Rm, Rp." in shown
    assert "no better than the mean for HB" in shown

    notes = predict_heat(store, "H1", require=["Rm>=900", "HB>=290"]).notes
    (doubt,) = [note for note in notes if "no better" in note]
    assert "for HB, so" in doubt
    assert not any("no better" in note for note in explain(store, "H1", properties=["Rm"]).notes)
    best = optimize(store, heat="H1", vary=["C"], require=["Rm>=1050"], costs={"C": 1}).rows[0]
    assert best["chance"].item() >= 0.9
    assert 1050 < best["Rm"].item() < 1150
    with pytest.raises(PlatctlError, match="no better than the mean for HB"):
        optimize(store, heat="H1", vary=["C"], maximize=["HB"])
