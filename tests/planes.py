"""Stored-format models that are planes with normal errors, so that every answer is known."""

import numpy as np
import polars as pl
from onnx import TensorProto, helper, numpy_helper

from matrices import table_of
from platctl.analysis.comparable import Past
from platctl.analysis.predictions import Forecaster
from platctl.registry.calibration import Calibration
from platctl.registry.model import Model
from platctl.registry.predictor import Predictor
from platctl.registry.support import Support


def plane_graph(slopes, member_slopes):
    constants = {"slopes": slopes, "member_slopes": member_slopes, "zero": 0, "one": 1}
    nodes = [
        helper.make_node("MatMul", ["inputs", "slopes"], ["prediction"]),
        helper.make_node("MatMul", ["inputs", "member_slopes"], ["members"]),
        helper.make_node("Mul", ["prediction", "zero"], ["zeros"]),
        helper.make_node("Add", ["zeros", "one"], ["scale"]),
    ]
    inputs, *outputs = (
        helper.make_tensor_value_info(name, TensorProto.DOUBLE, None)
        for name in ("inputs", "prediction", "members", "scale")
    )
    tensors = [numpy_helper.from_array(np.array(v, float), n) for n, v in constants.items()]
    graph = helper.make_graph(nodes, "plane", [inputs], outputs, tensors)
    opsets = [helper.make_opsetid("", 17)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString()


def plane(x, slopes, errors, *, grades=None, doubt=0.0, rounded=False):
    """Inputs x0, x1, ... and properties y0, y1, ...; each row is a heat.

    The two members' slopes lie `doubt` to either side, and that is their standard error too.
    """
    slopes, rows = np.array(slopes, float), np.arange(len(x))
    y = x @ slopes + errors
    table = table_of(x, y.round() if rounded else y)
    model = Model(
        table.inputs,
        table.properties,
        plane_graph(slopes, [slopes - doubt, slopes + doubt]),
        Calibration(table.y - x @ slopes, rows),
        Support.of(table),
        (tuple(rows[::2].tolist()), tuple(rows[1::2].tolist())),
    )
    keys = pl.DataFrame({"sample_id": rows, "heat": [f"H{row}" for row in rows]}).with_columns(
        grade=pl.Series(grades if grades is not None else ["G"] * len(x)), split=pl.lit("training")
    )
    return Forecaster(Predictor(model), Past(table, np.ones(x.shape, bool), keys))
