"""The outputs that every stored graph ends in, whatever its recipe."""

import numpy as np

from platctl.datasets.table import Table
from platctl.registry.intervals import physical_limits
from platctl.training.onnx.graph import Tensor


def export(
    table: Table, prediction: Tensor, members: Tensor, scale: Tensor, member_count: int
) -> bytes:
    """The ONNX file for these tensors in physical units, held to what is physically certain."""
    shape: list[int | str] = ["rows", len(table.properties)]
    return prediction.graph.serialised(
        prediction=(physical(table, prediction), shape),
        members=(physical(table, members), [member_count, *shape]),
        scale=(scale, shape),
    )


def physical(table: Table, values: Tensor) -> Tensor:
    """Keep (..., properties) within their limits, a constant constant, and Rp at most Rm."""
    least, most = physical_limits(table.properties)
    for position, variable in enumerate(table.properties):
        if variable.low == variable.high:
            least[position] = most[position] = variable.low
    values = values.cast(np.float64).clip(least, most)
    names = [variable.name for variable in table.properties]
    if "Rp" in names and "Rm" in names:
        rp, rm = names.index("Rp"), names.index("Rm")
        if (least < most)[[rp, rm]].all() and not (table.y[:, rp] > table.y[:, rm]).any():
            ceiling = [rm if position == rp else position for position in range(len(names))]
            values = values.apply("Min", values.take(ceiling, axis=-1))
    return values
