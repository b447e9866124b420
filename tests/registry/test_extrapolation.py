import numpy as np
import pytest

from fixtures.known_answers.made_up_tables import table_of
from fixtures.known_answers.planes import plane
from platctl.registry.uncertainty.extrapolation import Support


def support_of(**inputs):
    table = table_of(inputs, {"y": np.zeros(len(next(iter(inputs.values()))))})
    support = Support.of(table)
    assert support.novelty(table.x).max() <= 1
    return support


def test_two_inputs_moved_apart_are_found_among_many():
    x = np.random.default_rng(0).normal(size=(1600, 34))
    x[:, 1] = 0.95 * x[:, 0] + 0.3 * x[:, 1]
    support = support_of(**{f"x{n}": column for n, column in enumerate(x[:600].T)})
    apart = x[600:].copy()
    apart[:, :2] = 1.2, -1.2
    assert (support.novelty(apart) > 1).all()
    assert (support.causes(apart) == (np.arange(34) < 2)).all()
    assert (support.novelty(x[600:]) > 1).mean() < 0.02


def test_the_hole_in_a_ring_is_unseen():
    angle = np.random.default_rng(0).uniform(0, 2 * np.pi, 300)
    support = support_of(a=np.cos(angle), b=np.sin(angle))
    path = np.linspace([0.6, 0.8], [0, 0], 200)
    novelty = support.novelty(path)
    assert novelty[0] < 1 < novelty[-1]
    assert np.abs(np.diff(novelty)).max() < 0.1


def test_a_wide_empty_stretch_is_unseen_but_not_a_value_between_set_points():
    random = np.random.default_rng(0)
    support = support_of(
        V=np.where(np.arange(400) % 4, random.uniform(0.115, 0.25, 400), 0.01),
        furnace=random.choice([1100, 1150, 1250], 400),
        passes=random.choice([5, 7], 400),
        stray=np.append(random.uniform(size=397), [3, 3, 3]),
        **{f"x{n}": random.normal(size=400) for n in range(20)},
    )
    path = np.tile([0, 1200, 6, 1.5, *np.zeros(20)], (201, 1))
    path[:, 0] = np.linspace(0, 0.2, 201)
    novelty = support.novelty(path)
    assert path[novelty > 1, 0][[0, -1]] == pytest.approx([0.031, 0.094], abs=0.002)
    assert np.abs(np.diff(novelty)).max() < 0.05
    assert (support.causes(path[novelty > 1]) == (np.arange(24) == 0)).all()


@pytest.mark.parametrize(
    ("row", "causes"),
    [
        ([-0.002, 0.5], []),  # 0.2 off, where the error is 1
        ([1.002, 1.1], []),
        ([0.5, -0.12], []),
        ([1.02, 1.1], [0]),
        ([0.5, 1.3], [1]),
        ([-0.3, -5], [0, 1]),
    ],
)
def test_a_value_out_of_range_counts_if_it_matters_or_is_far(row, causes):
    random = np.random.default_rng(0)
    x = np.vstack([random.uniform(size=(300, 2)), [[0, 0], [1, 1]]])
    predictor = plane(x, [[100, 0], [0, 0.5]], random.normal(size=x.shape)).predictor
    found = predictor.predict(np.array([[0.5, 0.5], row]))
    assert np.flatnonzero(found.causes[1]).tolist() == causes
    assert found.extrapolation.tolist() == [False, bool(causes)]
    assert causes or predictor.novelty(np.array([row]))[0] <= 1
    assert found.value[1] == pytest.approx([100 * row[0], 0.5 * row[1]])
