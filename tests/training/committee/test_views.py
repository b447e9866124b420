"""What the learners see must be what the stored graph will work out."""

from dataclasses import replace

import numpy as np
import pytest

from fixtures.known_answers.made_up_tables import table_of
from platctl.training.committee.encoded_table import EncodedTable
from platctl.training.committee.groundwork import groundwork_of
from platctl.training.committee.views import TERMS, expanded
from platctl.training.onnx.graph import evaluate


@pytest.fixture
def table():
    random = np.random.default_rng(0)
    inputs = {
        "skewed": random.lognormal(0, 2, 300),
        "tiny": random.normal(0, 1e-9, 300),
        "flag": random.random(300) < 0.1,
        "constant": np.full(300, 7),
        "line": random.integers(3, size=300),
    }
    return table_of(inputs, {"y": random.normal(size=300)}, levels={"line": ("a", "b", "c")})


def test_every_view_is_that_of_the_graph(table, monkeypatch):
    monkeypatch.setattr("platctl.training.committee.groundwork._ROWS_AT_ONCE", 128)
    encoded = EncodedTable.of(table, np.ones((1, 300), bool))
    written = evaluate(table.x, encoded.encoding.write)
    for view, terms in TERMS.items():
        seen = expanded(encoded.compact, view)
        assert seen.shape == (300, terms, 7)
        np.testing.assert_allclose(seen.flatten(1), written[view], atol=1e-5)


def test_knots_from_some_of_very_many_samples_span_the_whole_range(table, monkeypatch):
    monkeypatch.setattr("platctl.training.committee.groundwork._MOST_FOR_KNOTS", 20)
    encoding = groundwork_of(table).encoding
    z = encoding.columns.standardised(table.x)
    np.testing.assert_array_equal(encoding.knots[[0, -1]], [z.min(axis=0), z.max(axis=0)])


def test_a_changed_table_does_not_take_over_the_groundwork(table):
    assert groundwork_of(table) is groundwork_of(table)
    np.testing.assert_array_equal(groundwork_of(replace(table, y=-table.y)).expected, -table.y)
