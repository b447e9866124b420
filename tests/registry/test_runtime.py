import numpy as np
import onnx
import onnxruntime
import pytest

from platctl.registry.pruned_graph import pruned
from platctl.registry.runtime import Runtime
from platctl.training.onnx.graph import Graph

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(300, 6))


@pytest.fixture(scope="module")
def graph():
    """Two outputs share a layer, and the third has nothing in common with them."""
    inputs = Graph(6).inputs
    hidden = (inputs.cast(np.float32) @ RANDOM.normal(size=(6, 5000))).apply("Tanh")
    value, spread = hidden @ RANDOM.normal(size=(5000, 2)), hidden.apply("Abs").mean(1, keep=True)
    outputs = {"value": value, "spread": spread, "apart": inputs.apply("Exp")}
    return inputs.graph.serialised(**{name: (each, None) for name, each in outputs.items()})


@pytest.mark.parametrize(
    ("outputs", "operators"),
    [
        (["apart"], ["Exp", "Cast"]),
        (["spread"], ["Cast", "MatMul", "Tanh", "Abs", "ReduceMean", "Cast"]),
    ],
)
def test_a_pruned_graph_keeps_only_what_its_outputs_rest_on(graph, outputs, operators):
    left = onnx.load_from_string(pruned(graph, outputs)).graph
    assert [output.name for output in left.output] == outputs
    assert [node.op_type for node in left.node] == operators


def test_a_graph_with_all_its_outputs_stays_as_it_is(graph):
    assert pruned(graph, ["value", "spread", "apart"]) == graph


@pytest.mark.parametrize("rows", [1, 32, 100, 300])
def test_some_outputs_are_those_of_the_whole_graph_to_the_last_digit(graph, rows):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    whole, names = onnxruntime.InferenceSession(graph, options), ["spread", "value"]
    blocks = [whole.run(names, {"inputs": X[:rows][at : at + 32]}) for at in range(0, rows, 32)]
    for found, parts in zip(
        Runtime(graph).run(X[:rows], *names), zip(*blocks, strict=True), strict=True
    ):
        np.testing.assert_array_equal(found, np.vstack(parts))
