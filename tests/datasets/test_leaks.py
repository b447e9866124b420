"""Results under names that say nothing are found by the data, and close causes are not."""

import numpy as np
import polars as pl
import pytest

from fixtures.known_answers.matrices import dataset_of, matrix_of, prepared, reasons
from platctl.datasets.dataset import folds, tables
from platctl.errors import PlatctlError


class Plant:
    """Made-up heats, in which Rm follows C, Mn and the oven."""

    def __init__(self, heats=100, tests=2):
        self.rng = rng = np.random.default_rng(4)
        self.heats = np.arange(heats).repeat(tests)
        self.rows = len(self.heats)
        self.inputs = {
            "C": rng.uniform(0.3, 0.5, heats).round(3)[self.heats],
            "Mn": rng.uniform(0.6, 1.4, heats).round(2)[self.heats],
            "oven": rng.uniform(800, 900, heats).round()[self.heats],
        }
        carbon, manganese, oven = self.inputs.values()
        self.rm = (700 + 900 * carbon + 120 * manganese - 0.4 * oven + self.noise(12)).round()
        self.z = (90 - self.rm / 20 + self.noise(3)).round(1)

    def noise(self, size):
        return self.rng.normal(0, size, self.rows)

    def some(self, share, values, others):
        return np.where(self.rng.random(self.rows) < share, values, others)

    def matrix(self, **columns):
        results = {"Rm": self.rm, "Z": self.z}
        return matrix_of(self.inputs | columns, results, heats=self.heats)

    def dropped(self, request=None, **columns):
        found = reasons(prepared(self.matrix(**columns), **request or {}))
        return {name: reason for name, reason in found.items() if reason != "kept"}


COPIES = {
    "as it is": lambda p: p.rm,
    "in ksi": lambda p: (p.rm * 0.145038).round(1),
    "in whole kgf/mm²": lambda p: (p.rm / 9.81).round(),
    "cut off": lambda p: np.floor(p.rm / 6.894757),
    "rounded to tens": lambda p: p.rm.round(-1),
    "as a force": lambda p: (p.rm * 0.0785).round(1),
    "in °F": lambda p: (p.rm * 1.8 + 32).round(),
    "as a fraction, of a result that is not learned": lambda p: p.z / 100,
    "with blanks": lambda p: p.some(0.4, p.rm, np.nan),
    "among zeros": lambda p: p.some(0.3, p.rm, 0),
    "a last reading, now and then": lambda p: p.some(0.25, p.rm, (p.rm + p.noise(20)).round()),
    "in ksi, among other numbers": lambda p: p.some(0.3, p.rm / 6.895, 120 + p.noise(9)).round(1),
    "the heat's last test": lambda p: p.rm[1::2].repeat(2),
    "the heat's mean": lambda p: p.rm.reshape(-1, 2).mean(axis=1).repeat(2),
}


@pytest.mark.parametrize("kind", COPIES)
def test_a_copy_is_left_out(kind):
    plant = Plant()
    assert plant.dropped({"properties": "Rm"}, x7=COPIES[kind](plant)) == {"x7": "copies_result"}


def test_a_copy_is_found_among_six_heats():
    plant = Plant(6, 1)
    assert plant.dropped(x7=(plant.rm / 6.894757).round(1))["x7"] == "copies_result"


def test_a_copy_of_a_result_stored_as_a_parameter_is_left_out():
    plant = Plant()
    energy = (90 + plant.noise(20)).round()
    found = plant.dropped(KV=energy, x7=(energy / 1.355818).round(1))
    assert found == {"KV": "test_result", "x7": "copies_result"}


def test_a_ratio_of_two_results_is_left_out():
    plant = Plant()
    rp = (0.7 * plant.rm + plant.noise(25)).round()
    matrix = matrix_of(plant.inputs | {"q": (rp / plant.rm).round(2)}, {"Rm": plant.rm, "Rp": rp})
    assert dataset_of(matrix).unfit == {"q": ("copies_result", "equals Rp / Rm, but for rounding")}


@pytest.mark.parametrize("tests", [1, 3])
def test_what_was_measured_on_the_specimen_is_left_out(tests):
    plant = Plant(150, tests)
    measured = {
        "x1": (plant.rm / 3.3 + plant.noise(2)).round(),
        "x2": (0.8 * plant.rm - 90 + plant.noise(12)).round(),
        "x3": (40 * np.log(plant.rm) - 245 + plant.noise(0.2)).round(1),
        "x4": (60 - plant.rm / 25 + plant.noise(0.4)).round(1),
    }
    assert plant.dropped(**measured) == dict.fromkeys(measured, "measured_on_specimen")


@pytest.mark.parametrize("tests", [1, 3])
@pytest.mark.parametrize(
    "setting",
    [
        lambda p: p.rng.uniform(20, 650, p.rows).round(),
        lambda p: p.rng.choice([20, 200, 400, 500, 600], p.rows),
        lambda p: p.rng.uniform(20, 650, p.rows).round()[p.heats],
        lambda p: (1500 * p.inputs["C"] + p.noise(150)).round(),
    ],
    ids=["for each test", "at set points", "for each heat", "chosen by the carbon"],
)
@pytest.mark.parametrize("slope", [-2, 1, 20])
def test_a_setting_stays_however_closely_the_result_follows_it(setting, slope, tests):
    plant = Plant(150, tests)
    values = setting(plant)
    plant.rm = (plant.rm + slope * values + 2000) / max(slope / 2, 1)
    assert abs(np.corrcoef(values, plant.rm)[0, 1]) > 0.9
    assert plant.dropped(x7=values) == {}


def test_a_first_reading_near_the_last_is_no_copy():
    plant = Plant(400, 1)
    first = (1590 + plant.noise(12)).round()
    results = {"last": (first + plant.noise(2)).round()}
    assert dataset_of(matrix_of(plant.inputs | {"first": first}, results)).unfit == {}


def test_an_element_stays_though_the_result_is_a_multiple_of_it():
    plant = Plant()
    plant.rm = 2000 * plant.inputs["C"]
    assert plant.dropped() == {}


def test_the_data_tell_what_a_doubtful_symbol_means():
    plant = Plant()
    results = {"TS": (plant.rm + plant.noise(30)) / 6.9, "Re": 0.7 * plant.rm + plant.noise(40)}
    assert plant.dropped(**results) == dict.fromkeys(results, "test_result")
    settings = {"TS": 850 + plant.noise(30), "Re": 3 + plant.noise(1), "Ra": 20 + plant.noise(3)}
    assert plant.dropped(**settings) == {}


def test_keep_and_parameters_bring_a_column_back():
    plant = Plant()
    columns = {"x7": plant.rm, "HV": plant.rm / 3 + plant.noise(5), "fixed": np.ones(plant.rows)}

    def inputs(**request):
        return [variable.name for variable in prepared(plant.matrix(**columns), **request).inputs]

    assert inputs(keep="X7") == ["C", "Mn", "oven", "x7"]
    assert inputs(keep=["x7", "HV"], parameters=3) == ["C", "x7", "HV"]
    assert inputs(keep="HV", parameters=["Mn", "x7"]) == ["Mn", "x7", "HV"]
    with pytest.raises(PlatctlError, match=r"left out on request\. Take it out of `keep=`"):
        inputs(keep="x7", exclude="x7")
    with pytest.raises(PlatctlError, match="fixed cannot be an input: always 1"):
        inputs(keep="fixed")
    with pytest.raises(PlatctlError, match="There is no parameter x8"):
        inputs(keep="x8")


def test_no_fold_takes_a_copy_and_it_parts_no_replicates():
    plant = Plant(8, 2)
    inputs = {"oven": plant.inputs["oven"], "x7": plant.rm}
    dataset = dataset_of(matrix_of(inputs, {"Rm": plant.rm}))
    assert dataset.matrix.samples["heat_group"].n_unique() == len(set(inputs["oven"]))
    rounds = folds(dataset, tables(dataset).training)
    assert {variable.name for fold in rounds for variable in fold.learn.inputs} == {"oven"}


@pytest.mark.parametrize("name", ["low-alloy", "hot-strip", "plate-mill", "coated-strip"])
def test_no_real_input_is_taken_for_a_result(real_data, name):
    table = pl.read_csv(real_data / "benchmarks" / f"{name}.csv", infer_schema_length=None)
    results = table.select(pl.selectors.by_name("Rp", "Rm", "A", "Z", require_all=False))
    inputs = table.drop("sample", "heat", "fold", *results.columns).to_dict()
    unnamed = {n if len(n) <= 3 else f"tag{at}": v for at, (n, v) in enumerate(inputs.items())}
    heats = table["heat"].rank("dense").to_list()
    assert dataset_of(matrix_of(unnamed, results.to_dict(), heats=heats)).unfit == {}


VERDICTS = {
    "a minimum": lambda p: (p.rm >= 830).astype(int),
    "a window": lambda p: np.where(abs(p.rm - 840) < 70, "x", "y"),
    "three classes": lambda p: np.digitize(p.rm, [790, 880]),
    "two results": lambda p: np.where((p.rm >= 780) & (p.z >= 45), "a", "b"),
}


@pytest.mark.parametrize("name", VERDICTS)
def test_a_verdict_under_a_name_that_says_nothing_is_left_out(name):
    plant = Plant(250, 1)
    assert plant.dropped(q7=VERDICTS[name](plant)) == {"q7": "copies_result"}
    assert not plant.dropped({"keep": "q7"}, q7=VERDICTS[name](plant))


def test_each_grade_has_its_own_limit_for_a_verdict():
    plant = Plant(400, 1)
    grades = plant.rng.choice(["soft", "hard"], plant.rows)
    inputs = plant.inputs | {"q7": (plant.rm >= np.where(grades == "hard", 870, 800)).astype(int)}
    matrix = matrix_of(inputs, {"Rm": plant.rm}, heats=plant.heats, grades=grades.tolist())
    assert reasons(prepared(matrix))["q7"] == "copies_result"


def test_in_few_heats_the_words_of_a_verdict_settle_it():
    plant = Plant(24, 1)
    surface = plant.rng.choice(["i.O.", "n.i.O."], plant.rows)
    verdict = np.where(plant.rm >= 820, "i.O.", "n.i.O.")
    assert plant.dropped(q7=verdict, q8=surface) == {"q7": "copies_result"}


@pytest.mark.parametrize("effect", [0, 100, 200, 260, 600])
@pytest.mark.parametrize("chosen_by_carbon", [False, True])
def test_a_route_stays_however_well_it_parts_the_results(effect, chosen_by_carbon):
    plant = Plant(250, 1)
    route = plant.inputs["C"] > 0.4 if chosen_by_carbon else plant.rng.random(plant.rows) < 0.3
    plant.rm += effect * route
    assert not plant.dropped(q7=np.where(route, "x", "y"))


def test_an_aim_that_the_plant_meets_is_no_rounded_copy():
    plant = Plant()
    aim = plant.rng.choice(np.arange(500, 1300, 100), 100)[plant.heats]
    plant.rm = (aim + 15 + plant.noise(9)).round()
    assert not plant.dropped(Sollfestigkeit=aim)
    assert plant.dropped(Sollfestigkeit=plant.rm) == {"Sollfestigkeit": "copies_result"}
