import numpy as np
import pytest

from platctl.simulation import truth
from platctl.simulation.plant import simulate

PLANT = simulate(corrupt=False)
ROWS = PLANT.flat(140)
BASE = ROWS.select(PLANT.recorded).median().row(0, named=True)
RANGES = {name: (ROWS[name].min(), ROWS[name].max()) for name in PLANT.recorded}


def test_exactly_the_active_parameters_have_a_swing():
    for name, swings in truth.swings(RANGES, BASE).items():
        assert {parameter for parameter, swing in swings.items() if swing} == truth.ACTIVE[name]


def test_hardness_rises_with_carbon_at_mayniers_slope():
    hardness = truth.response(BASE | {"C": [0.48, 0.58]})["HB"]
    assert hardness[1] - hardness[0] == pytest.approx(0.95 * 22.3)
    assert truth.swings({"C": (0.48, 0.58)}, BASE)["HB"]["C"] == pytest.approx(0.95 * 22.3)


def test_the_furnace_matters_only_where_there_is_vanadium_to_dissolve():
    def swing(vanadium):
        return truth.swings(RANGES, BASE | {"V": vanadium})["Rm"]["furnace_temp"]

    assert swing(0) == 0
    assert swing(0.17) > 50


def test_elongation_peaks_inside_the_range_of_finish_temperatures():
    temperatures = np.linspace(*RANGES["finish_rolling_temp"])
    best = truth.response(BASE | {"finish_rolling_temp": temperatures})["A"].argmax()
    assert 5 < best < 45


def test_lab_tests_scatter_around_the_true_value():
    results = truth.lab_test({"Rm": np.full(20_000, 1000.0)}, np.random.default_rng(0))["Rm"]
    assert results.mean() == pytest.approx(1000, abs=0.3)
    assert results.std() == pytest.approx(9, rel=0.02)
