from datetime import datetime, timedelta

import numpy as np
import pytest

from fixtures.known_answers.matrices import dataset_of, matrix_of
from platctl.datasets.dataset import folds, tables
from platctl.errors import PlatctlError

RNG = np.random.default_rng(2)
HEAT = np.arange(40).repeat(5)
PER_HEAT, PER_ROW, RESULTS = RNG.random(40)[HEAT], RNG.random(200), {"Rm": RNG.normal(900, 9, 200)}


@pytest.mark.parametrize(
    ("inputs", "heats", "grouping"),
    [
        ({"a": PER_ROW}, HEAT, "heat"),
        ({"C": PER_HEAT, "a": PER_ROW}, None, "equal composition"),
        ({"a": PER_HEAT, "counter": np.arange(200), "elongation": PER_ROW}, None, "equal inputs"),
        ({"a": PER_HEAT, "C": np.full(200, 0.5)}, None, "equal inputs"),
        (
            {"C": PER_HEAT, "a": PER_ROW},
            [None if row % 5 == 0 or row < 20 else int(heat) for row, heat in enumerate(HEAT)],
            "heat, else equal composition",
        ),
    ],
)
def test_a_heat_stays_on_one_side_of_every_split(inputs, heats, grouping):
    dataset = dataset_of(matrix_of(inputs, RESULTS, heats=heats), verification=0.15)
    found = tables(dataset)
    rounds = folds(dataset, found.training)
    assert dataset.grouping == grouping
    assert len(set(HEAT[found.verification.rows])) == 6
    for learn, test in [(found.training, found.verification), *((r.learn, r.test) for r in rounds)]:
        assert set(HEAT[learn.rows]).isdisjoint(HEAT[test.rows])
    assert sorted(np.concatenate([r.test.rows for r in rounds])) == list(found.training.rows)


def test_a_round_of_very_many_samples_keeps_whole_heats_and_whatever_is_rare(monkeypatch):
    for name, value in ("_MOST_TO_LEARN", 50), ("_HEATS_OF_EACH_GRADE", 3):
        monkeypatch.setattr(f"platctl.datasets.splitting.verification_heats.{name}", value)
    results = RESULTS | {"A": np.where(HEAT >= 37, PER_ROW + 10, np.nan)}
    results["A"][HEAT == 20] = 11
    grades = np.where(HEAT < 3, "rare", "common").tolist()
    dataset = dataset_of(matrix_of({"a": PER_ROW}, results, heats=HEAT, grades=grades))
    rounds = folds(dataset, tables(dataset).training)
    for each in rounds:
        learned, tested = set(HEAT[each.learn.rows]), set(HEAT[each.test.rows])
        assert 50 <= len(each.learn.rows) == 5 * len(learned) <= 80
        assert learned.isdisjoint(tested) and {0, 1, 2} <= learned | tested
        assert len(learned & {20, 37, 38, 39}) >= min(3, len({20, 37, 38, 39} - tested))
    assert sorted(np.concatenate([each.test.rows for each in rounds])) == list(range(200))


def test_the_seed_decides_the_split():
    matrix = matrix_of({"a": PER_ROW}, RESULTS, heats=HEAT)
    first, again, other = (
        list(dataset_of(matrix, verification=0.15, seed=seed).matrix.rows("verification"))
        for seed in (0, 0, 1)
    )
    assert first == again != other


def test_a_split_by_time_holds_out_the_newest_heats():
    times = [datetime(2024, 1, 1) - timedelta(days=int(heat)) for heat in HEAT]
    matrix = matrix_of({"a": PER_ROW}, RESULTS, heats=HEAT, times=times)
    rows = dataset_of(matrix, verification=0.1, split="time").matrix.rows("verification")
    assert set(HEAT[rows]) == {0, 1, 2, 3}
    with pytest.raises(PlatctlError, match="no sample has one"):
        dataset_of(matrix_of({"a": PER_ROW}, RESULTS, heats=HEAT), verification=0.1, split="time")


def test_a_scarce_property_is_left_out_unless_it_is_asked_for():
    results = RESULTS | {"HB": np.where(HEAT < 2, 300.0, np.nan)}
    matrix = matrix_of({"a": PER_ROW}, results, heats=HEAT)
    assert dataset_of(matrix).request.properties == ("Rm",)
    with pytest.raises(PlatctlError, match="Too few samples have HB"):
        dataset_of(matrix, properties=("Rm", "HB"))
