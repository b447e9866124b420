import json
import signal
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from fixtures.flat_plant import flat_plant, load_flat
from fixtures.known_answers.matrices import table_of
from platctl.api.influence import ranking
from platctl.api.models import list_models, model_accuracy
from platctl.api.stores import open_store
from platctl.api.training import Request, train
from platctl.datasets.table import Fold
from platctl.errors import UsageError
from platctl.registry.model import CurvePoint
from platctl.registry.predictor import Predictor
from platctl.training.convergence import overfit
from platctl.training.paper import recipe as paper
from platctl.training.paper.scaling import Scaling
from platctl.training.settings import PaperSettings

PAPER = ("train", "--recipe", "paper")


@pytest.fixture
def plant():
    return load_flat(flat_plant())


def trained(store, epochs=100, **request):
    return train(store, Request(**request), recipe="paper", settings={"epochs": epochs}).model


def query(platctl, text):
    return pl.DataFrame(json.loads(platctl("sql", text, "--format", "json").out))


def test_the_defaults_are_the_papers():
    assert PaperSettings() == PaperSettings(100_000, 25, 0.4, 0.6, 1.0)


def test_scaling_has_the_safety_factor():
    table = table_of([[10, 7], [30, 7]], [400, 600])
    scaling = Scaling.of(table)
    assert scaling.inputs(table.x) == pytest.approx(np.array([[-2 / 1.3, 0], [2 / 1.3, 0]]))
    assert scaling.targets(table.y)[:, 0] == pytest.approx([-1 / 1.3, 1 / 1.3])


def test_the_stored_graph_is_the_network_that_was_trained():
    random = np.random.default_rng(0)
    x = random.random((200, 2))
    table = table_of(
        x, np.column_stack([100 + 50 * np.sin(3 * x[:, 0]) * x[:, 1], x[:, 0] * 0 + 7])
    )
    settings = PaperSettings(epochs=1500, hidden=8, alpha=1.7)
    model = paper.fit(table, [Fold(table, table)], seed=0, settings=settings).model
    errors = abs(Predictor(model).values(x) - table.y).mean(axis=0)
    assert errors[0] < 0.5
    assert errors[1] == 0


def test_it_learns_a_text_input_from_samples_that_each_lack_a_property():
    odd = pl.int_range(pl.len()) % 2 == 1
    store = load_flat(flat_plant().with_columns(pl.when(odd).then("Rm"), pl.when(~odd).then("Rp")))
    model = trained(store)
    swings = ranking(store, model).filter(property="Rm")
    assert swings["parameter"][:2].to_list() == ["C", "quench"]
    assert swings["value"][:2].to_list() == pytest.approx([300, 80], rel=0.2)
    assert swings["low"].is_null().all()
    assert set(swings["verdict"]) == {"uncertain"}
    assert model_accuracy(store, model).filter(split="verification")["mae"].max() < 16


def test_the_seed_decides_the_model(plant):
    first, again, other = (trained(plant, 5, seed=seed).record.digest for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("verification", [0, 0.15])
def test_accuracy_claims_no_cross_validation(plant, platctl, verification):
    printed = platctl(*PAPER, "--epochs", 10, "--verification", verification).out
    assert "Calibration" in printed
    assert "Better than the mean for Rm, Rp" in printed
    assert "ross-validat" not in printed
    rows = query(platctl, "SELECT * FROM model_accuracy WHERE property = 'Rm'")
    expected = {"training": 81, "calibration": 21, "verification": 18}
    expected = expected if verification else {"training": 96, "calibration": 24}
    assert dict(rows["split", "heats"].rows()) == expected
    assert rows.filter(split="calibration")["coverage"].item() is None


def test_held_out_heats_shape_neither_the_inputs_nor_the_weights(plant, platctl):
    model = trained(plant, 5, parameters=4)
    held_out = query(
        platctl, "SELECT heat FROM held_out_prediction JOIN dataset_sample USING (sample_id)"
    )
    shifted = pl.col("heat").is_in(held_out["heat"].implode())
    changed = flat_plant().with_columns(
        pl.when(shifted).then(pl.col(name) + 9 * pl.col("gap")).otherwise(name)
        for name in ("Rm", "Rp")
    )
    other = trained(load_flat(changed, "other.db"), 5, parameters=4).predictor.model
    assert other.graph == model.predictor.model.graph
    assert (
        other.calibration.half_widths(0.9)[0]
        > 2 * model.predictor.model.calibration.half_widths(0.9)[0]
    )


def test_intervals_hold_nine_in_ten_new_heats():
    store = load_flat(flat_plant(1000))
    metrics = model_accuracy(store, trained(store, 30, verification=0.4))
    coverage = metrics.filter(split="verification")["coverage"].to_list()
    assert coverage == pytest.approx([0.9, 0.9], abs=0.05)


def test_the_curves_are_stored_and_show_the_overfit(platctl):
    load_flat(flat_plant(40, noise=50))
    printed = platctl(*PAPER, "--epochs", 5000, "--format", "csv")
    assert "overfits: its verification RMS error was lowest at epoch" in printed.err
    curves = query(platctl, "SELECT * FROM convergence ORDER BY epoch")
    accuracy = query(platctl, "SELECT * FROM model_accuracy")
    for split in ("training", "verification"):
        epochs = curves.filter(split=split)["epoch"].to_numpy()
        assert (epochs[0], epochs[-1]) == (1, 5000)
        assert (epochs[1:] <= np.maximum(1.25 * epochs[:-1], epochs[:-1] + 1)).all()
        assert curves.filter(split=split)["max_relative_error"][-1] == pytest.approx(
            accuracy.filter(split=split)["max_relative_error"].max()
        )


def test_a_small_or_late_rise_is_no_overfit():
    first = CurvePoint(10, "verification", 0.05, 0.2)
    assert overfit([first, replace(first, epoch=100, rms_error=0.06)]).lowest_epoch == 10
    assert overfit([first, replace(first, epoch=100, rms_error=0.052)]) is None
    assert overfit([first, replace(first, epoch=15, rms_error=0.06)]) is None


def test_a_wrong_option_is_refused_before_the_data_is_read(platctl):
    empty = open_store(create=True)
    for arguments, message in {
        ("train", "--epochs", 5): "--epochs belongs to --recipe paper",
        ("train", "--momentum", 0): "--momentum belongs to --recipe paper",
        ("train", "--steps", 0): "--steps is 0",
        (*PAPER, "--steps", 50): "--steps belongs to --recipe committee",
        (*PAPER, "--epochs", 0): "--epochs is 0",
        (*PAPER, "--hidden", 10**6): "--hidden is 1000000",
        (*PAPER, "--momentum", 1): "--momentum is 1",
        (*PAPER, "--learning-rate", "nan"): "--learning-rate is nan",
        (*PAPER, "--alpha", -1): "--alpha is -1",
    }.items():
        assert message in platctl(*arguments, status=2).err
    for recipe, settings, message in (
        ("papr", {}, "Did you mean paper"),
        ("paper", {"epoch": 5}, "Did you mean epochs"),
        ("paper", {"epochs": 2.5}, "whole number"),
    ):
        with pytest.raises(UsageError, match=message):
            train(empty, recipe=recipe, settings=settings)


def test_a_diverged_fit_is_an_error(plant, platctl):
    error = platctl(*PAPER, "--learning-rate", 50, status=1).err
    assert "diverged" in error
    assert "--learning-rate" in error
    assert list_models(plant) == []


def test_ctrl_c_stops_it_and_stores_nothing(plant, platctl):
    reports = []

    def progress(task, done, total):
        if task == "Training":
            reports.append((done, total))
            if done >= 5:
                signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        train(plant, recipe="paper", progress=progress)
    assert reports[-1] == (5, 100_000)
    assert query(platctl, "SELECT count(*) AS n FROM dataset").item() == 0


def test_five_heats_train_and_say_that_they_give_no_interval(platctl):
    load_flat(flat_plant(5))
    assert "needs 9 calibration heats, and it has 1" in platctl(*PAPER, "--epochs", 30).out
