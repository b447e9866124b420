import numpy as np
import pytest

from fixtures.known_answers.matrices import dataset_of, matrix_of, prepared, reasons
from platctl import Cancelled
from platctl.datasets.dataset import tables
from platctl.errors import PlatctlError

ROWS = 300


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def choice(preparation, name):
    return next(c for c in preparation.choices if c.parameter.name == name)


def test_each_parameter_has_its_reason(rng):
    carbon, manganese = rng.uniform(0.4, 0.6, ROWS), rng.uniform(0.7, 1.1, ROWS)
    entry, finish = rng.normal(1050, 30, ROWS), rng.normal(850, 20, ROWS)
    inputs = {
        "Ceq": (carbon + manganese / 6).round(2),
        "C": carbon,
        "Mn": manganese,
        "Cr": 2 * carbon,
        "entry": entry,
        "finish": finish,
        "cooled by": np.where(rng.random(ROWS) < 0.1, np.nan, entry - finish),
        "rarely": np.where(np.arange(ROWS) < 10, rng.random(ROWS), np.nan),
        "setpoint": np.full(ROWS, 7),
        "": np.arange(ROWS),
        "shuffled": rng.permutation(ROWS) + 5000,
        "Coil No.": rng.integers(1000, 99999, ROWS),
        "slab": [f"S{row // 2}" for row in range(ROWS)],
        "line": rng.choice(["north", "south"], ROWS),
        "yield-strength": rng.normal(600, 30, ROWS),
        "unwanted": rng.random(ROWS),
    }
    found = prepared(matrix_of(inputs, {"Rm": 1000 * carbon}), exclude=("UNWANTED",))
    assert reasons(found) == {
        **dict.fromkeys(["C", "Mn", "entry", "finish", "line"], "kept"),
        **dict.fromkeys(["Ceq", "cooled by"], "derived"),
        **dict.fromkeys(["", "shuffled", "Coil No.", "slab"], "identifier"),
        "Cr": "redundant",
        "rarely": "unrecorded",
        "setpoint": "constant",
        "yield-strength": "test_result",
        "unwanted": "excluded",
    }
    assert choice(found, "Ceq").partners == ("C", "Mn")
    assert choice(found, "cooled by").partners == ("entry", "finish")
    assert choice(found, "Cr").partners == ("C",)


def test_two_grades_do_not_make_elements_copies_of_each_other(rng):
    grade = rng.random(ROWS) < 0.5
    inputs = {
        name: np.where(grade, first, second) + rng.normal(0, 0.005, ROWS)
        for name, first, second in (("Si", 0.25, 1.4), ("Cr", 1.1, 0.6), ("Mn", 1.2, 0.6))
    }
    found = prepared(matrix_of(inputs, {"Rm": rng.normal(900, 9, ROWS)}))
    assert set(reasons(found).values()) == {"kept"}


def test_few_heats_do_not_make_a_formula(rng):
    elements = ("C", "Si", "Mn", "Cr", "Ni", "Mo", "V", "Cu", "Ti")
    inputs = {name: rng.uniform(0.1, 1, 8).repeat(20) for name in elements}
    found = prepared(matrix_of(inputs, {"Rm": rng.normal(900, 9, 160)}))
    assert "derived" not in reasons(found).values()


def test_the_informative_stay_whatever_their_shape_or_property(rng):
    x = rng.uniform(-1, 1, (ROWS, 60))
    route = rng.choice(["a", "b", "c", "d", "e"], ROWS)
    noise = rng.normal(0, 0.1, (2, ROWS))
    results = {
        "strong": 10 * x[:, 50] + 0.3 * x[:, 51] + x[:, 52] ** 2 + (route == "e") + noise[0],
        "sparse": np.where(rng.random(ROWS) < 0.5, np.nan, x[:, 53] + noise[1]),
        "constant": np.ones(ROWS),
    }
    inputs = {f"p{number}": x[:, number] for number in range(60)} | {"route": route}
    found = prepared(matrix_of(inputs, results), parameters=5)
    assert [v.name for v in found.inputs] == ["p50", "p51", "p52", "p53", "route"]
    assert choice(found, "p0").reason == "least_informative"
    assert len(prepared(matrix_of(inputs, results), parameters="all").inputs) == 61


def test_named_parameters_are_taken_exactly(rng):
    inputs = {"C": rng.random(ROWS), "ReH": rng.random(ROWS), "b": rng.random(ROWS)}
    matrix = matrix_of(inputs | {"fixed": np.ones(ROWS)}, {"Rm": rng.normal(900, 9, ROWS)})
    assert [v.name for v in prepared(matrix, parameters=("reh", "C")).inputs] == ["C", "ReH"]
    with pytest.raises(PlatctlError, match="fixed cannot be an input: always 1"):
        prepared(matrix, parameters=("C", "fixed"))
    with pytest.raises(PlatctlError, match=r"no parameter fixd\. Did you mean fixed"):
        prepared(matrix, parameters=("fixd",))


def test_a_parameter_may_have_the_name_of_one_of_our_columns(rng):
    inputs = {name: rng.random(ROWS) for name in ("0", "rule", "row", "heat_group")}
    found = prepared(matrix_of(inputs, {"split": rng.random(ROWS)}))
    assert [variable.name for variable in found.inputs] == list(inputs)


def test_screening_and_selection_report_on_each_parameter_and_can_be_stopped():
    random, tasks = np.random.default_rng(0), []
    matrix = matrix_of({f"p{n}": random.normal(size=60) for n in range(9)}, {"y": np.arange(60)})

    def stop(task, done, total):
        tasks.append(task)
        if task == "Selecting parameters":
            raise Cancelled

    with pytest.raises(Cancelled):
        tables(dataset_of(matrix), stop)
    assert tasks.count("Screening") == 10


def test_a_cause_of_rare_failures_stays_though_others_tell_more_of_the_mean(rng):
    rows = 800
    inputs = {f"setting {letter}": rng.normal(size=rows) for letter in "abcdefghijkl"}
    result = 100 + np.linspace(3, 1, 12) @ list(inputs.values())
    inputs["S"] = rng.uniform(0.002, 0.02, rows)
    flawed = rng.random(rows) < np.where(inputs["S"] > 0.016, 0.2, 0.002)
    for loss, reason in ((0, "least_informative"), (10, "kept")):
        matrix = matrix_of(inputs, {"A": result + rng.normal(size=rows) - loss * flawed})
        found = prepared(matrix, parameters=10)
        assert choice(found, "S").reason == reason
        assert len(found.inputs) == 10
    assert "far from the usual" in choice(found, "S").detail
