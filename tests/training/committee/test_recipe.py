"""One committee, trained once on a made-up plant, is asked many questions."""

import json

import numpy as np
import onnx
import onnxruntime
import pytest

from fixtures.known_answers.made_up_tables import fitted, swings, table_of
from platctl.errors import PlatctlError
from platctl.registry.model import Model
from platctl.registry.predictor import Predictor

RM, RP, Z, CONSTANT, HB = range(5)
CARBON, CHROMIUM, FURNACE, LINE = range(4)
LINE_EFFECT = np.array([0.0, 60.0, -30.0])


def plant(seed, heats):
    """Two samples a heat. Cr follows C and does nothing. Rm scatters more where it is high."""
    random = np.random.default_rng(seed)
    heat = np.repeat(np.arange(heats), 2)
    carbon = random.uniform(0.4, 0.6, heats)[heat]
    furnace, line = random.uniform(1100, 1250, len(heat)), random.integers(3, size=len(heat))
    inputs = {
        "C": carbon,
        "Cr": 2 * carbon + random.normal(0, 0.025, heats)[heat],
        "furnace": furnace,
        "line": line,
        **{f"idle_{n}": random.uniform(size=len(heat)) for n in range(4)},
    }
    strength = 500 + 1000 * carbon + 40 * np.tanh((furnace - 1175) / 25) + LINE_EFFECT[line]
    noise = random.normal(size=(4, len(heat)))
    rm = strength + noise[0] * 8 * np.exp((strength - 1000) / 150)
    properties = {
        "Rm": rm,
        "Rp": np.minimum(strength - 800 * (0.56 - carbon) + 5 * noise[1], rm),
        "Z": np.minimum(90 + (furnace - 1175) / 5 + noise[2], 100),
        "thickness": np.full(len(heat), 12.3),
        "HB": np.where(heat % 6 == 0, 100 + 400 * carbon + 2 * noise[3], np.nan),
    }
    return table_of(inputs, properties, heat, levels={"line": ("east", "north", "west")})


@pytest.fixture(scope="module")
def table():
    return plant(0, 200)


@pytest.fixture(scope="module")
def fresh():
    return plant(1, 1000)


@pytest.fixture(scope="module")
def result(table):
    return fitted(table, steps=300, first_fold_without="idle_0", verification=plant(2, 40))


@pytest.fixture(scope="module")
def predictor(result):
    return Predictor(result.model)


def typical(predictor, **changes):
    return np.array([[changes.get(v.name, v.fill) for v in predictor.model.inputs]])


def test_errors_on_new_heats_are_near_the_lab_scatter(predictor, fresh):
    errors = np.nanmean(np.abs(predictor.values(fresh.x) - fresh.y), axis=0)
    assert errors[RM] < 1.25 * 7.6
    assert errors[HB] < 1.4 * 1.6, "one heat in six has a hardness"


def test_planted_swings_are_found_and_idle_inputs_get_none(predictor):
    found = swings(predictor)[:, RM]
    assert found[[CARBON, FURNACE]] == pytest.approx([200, 80], rel=0.12)
    assert found[4:].sum() < 0.02 * found.sum()


def test_a_text_input_has_an_effect_for_each_level(predictor):
    values = np.array([predictor.values(typical(predictor, line=n))[0, RM] for n in range(3)])
    assert values - values[0] == pytest.approx(LINE_EFFECT, abs=6)


@pytest.mark.parametrize("level", [0.5, 0.9])
def test_intervals_cover_new_heats(predictor, fresh, level):
    predicted = predictor.predict(fresh.x, level)
    covered = (predicted.low <= fresh.y) & (fresh.y <= predicted.high)
    assert covered[:, [RM, RP]].mean() == pytest.approx(level, abs=0.06)


def test_held_out_figures_are_those_of_new_heats(result, predictor, table, fresh):
    held_out = result.held_out
    covered = (held_out.low <= table.y) & (table.y <= held_out.high)
    assert covered[:, RM].mean() == pytest.approx(0.9, abs=0.03)
    on_new_heats = np.abs(predictor.values(fresh.x) - fresh.y)[:, RM].mean()
    assert 0.9 < np.abs(held_out.value - table.y)[:, RM].mean() / on_new_heats < 1.3


def test_the_scale_follows_the_scatter_and_grows_away_from_the_data(predictor):
    def scale(**changes):
        return predictor.predict(typical(predictor, **changes)).scale[0, RM]

    assert scale(C=0.58, Cr=1.16) > 1.4 * scale(C=0.42, Cr=0.84)
    assert scale(idle_1=9) > scale(idle_1=2) > 1.5 * scale()


@pytest.mark.filterwarnings("error")
def test_what_is_physically_certain_holds(predictor, fresh):
    x = np.vstack([fresh.x, typical(predictor, C=0.9, furnace=1400), fresh.x[:5] * 1e250])
    predicted = predictor.predict(x)
    for values in (predicted.value, predictor.members(x)):
        assert (values[..., RP] <= values[..., RM]).all()
        assert (values[..., Z] <= 100).all()
        assert (values[..., CONSTANT] == 12.3).all()
    assert (predicted.high[:, Z] <= 100).all()
    assert (predicted.low[:, CONSTANT] == 12.3).all()
    assert np.isfinite(predicted.scale).all()
    assert (predicted.scale > 0).all()


def test_extrapolation_names_its_causes(predictor, table, fresh):
    rows = [
        typical(predictor),
        typical(predictor, furnace=1300),
        typical(predictor, C=0.42, Cr=1.15),
    ]
    predicted = predictor.predict(np.vstack(rows))
    assert [np.flatnonzero(c).tolist() for c in predicted.causes] == [[], [FURNACE], [0, 1]]
    assert predicted.extrapolation.tolist() == [False, True, True]
    assert not predictor.predict(table.x).extrapolation.any()
    assert (predictor.novelty(fresh.x) > 1).mean() < 0.02


def test_members_leave_out_heats_and_agree_with_the_prediction(predictor, table):
    out_of_bag = predictor.model.out_of_bag(table.heats)
    assert out_of_bag.shape == (10, 400)
    assert (out_of_bag.sum(axis=0) == 2).all()
    members = predictor.members(table.x)[:, :, RM]
    assert np.abs(members.mean(axis=0) - predictor.values(table.x)[:, RM]).mean() < 1
    errors = np.abs(members - table.y[:, RM])
    assert errors[out_of_bag].mean() > 1.03 * errors[~out_of_bag].mean()


def test_the_curve_falls(result):
    for split in ("training", "verification"):
        points = [point for point in result.curve if point.split == split]
        assert [p.epoch for p in points] == sorted({p.epoch for p in points})
        assert points[-1].rms_error < 0.9 * points[0].rms_error
        assert all(p.rms_error < p.max_relative_error < 1 for p in points)


def test_a_model_survives_json(result, predictor, fresh):
    text = json.dumps([result.model.description(), result.choices], allow_nan=False)
    again = Model.from_description(json.loads(text)[0], result.model.graph)
    assert again.description() == result.model.description()
    assert again.inputs == result.model.inputs
    before, after = predictor.predict(fresh.x), Predictor(again).predict(fresh.x)
    for name, values in vars(before).items():
        np.testing.assert_array_equal(getattr(after, name), values)


def test_bare_onnxruntime_runs_the_graph_and_a_row_does_not_depend_on_its_batch(predictor, fresh):
    onnx.checker.check_model(predictor.model.graph, full_check=True)
    session = onnxruntime.InferenceSession(predictor.model.graph)
    alone = [session.run(["prediction"], {"inputs": row[None]})[0][0] for row in fresh.x[:300]]
    np.testing.assert_allclose(alone, predictor.values(fresh.x[:300]), rtol=1e-5)


def test_no_rows_and_bad_rows(predictor):
    assert predictor.predict(np.empty((0, 8))).value.shape == (0, 5)
    with pytest.raises(PlatctlError, match="Row 1: furnace is nan"):
        predictor.values(typical(predictor, furnace=np.nan))
    with pytest.raises(PlatctlError, match="one row of 8"):
        predictor.values(np.zeros((3, 7)))
