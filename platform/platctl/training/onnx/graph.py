"""Writes an ONNX graph as arithmetic on named tensors."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from onnx import NodeProto, TensorProto, helper, numpy_helper

from platctl.numerics.arrays import Floats, Integers
from platctl.registry.runtime import Runtime
from platctl.registry.standardised_columns import Columns

Name = TypeVar("Name", bound=str)
Shape = list[int | str]

_OPSET = 18
_IR_VERSION = 9


@dataclass(frozen=True)
class Tensor:
    """A value in a graph. Numbers and arrays that meet it take its precision."""

    graph: "Graph"
    name: str
    dtype: type[np.floating[Any]]

    def apply(self, operator: str, *operands: "Tensor | ArrayLike", **attributes: Any) -> "Tensor":
        names = [
            operand.name if isinstance(operand, Tensor) else self.constant(operand).name
            for operand in operands
        ]
        return Tensor(
            self.graph, self.graph.node(operator, [self.name, *names], **attributes), self.dtype
        )

    def along(self, operator: str, indices: ArrayLike, **attributes: Any) -> "Tensor":
        """Apply an operator whose second operand is a shape, axes or positions."""
        name = self.graph.constant(np.asarray(indices, dtype=np.int64))
        return self.apply(operator, Tensor(self.graph, name, self.dtype), **attributes)

    def constant(self, value: ArrayLike, name: str | None = None) -> "Tensor":
        name = self.graph.constant(np.asarray(value, self.dtype), name)
        return Tensor(self.graph, name, self.dtype)

    def cast(self, dtype: type[np.floating[Any]]) -> "Tensor":
        to = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        return Tensor(self.graph, self.graph.node("Cast", [self.name], to=to), dtype)

    def reshape(self, *shape: int) -> "Tensor":
        return self.along("Reshape", shape)

    def transpose(self, *order: int) -> "Tensor":
        return self.apply("Transpose", perm=order)

    def take(self, positions: ArrayLike, axis: int) -> "Tensor":
        return self.along("Gather", positions, axis=axis)

    def sum(self, axis: int, *, keep: bool = False) -> "Tensor":
        return self.along("ReduceSum", [axis], keepdims=keep)

    def mean(self, axis: int, *, keep: bool = False) -> "Tensor":
        return self.along("ReduceMean", [axis], keepdims=keep)

    def clip(self, low: ArrayLike, high: ArrayLike) -> "Tensor":
        if np.ndim(low) == np.ndim(high) == 0:
            return self.apply("Clip", low, high)
        return self.apply("Max", low).apply("Min", high)

    def __add__(self, other: "Tensor | ArrayLike") -> "Tensor":
        return self.apply("Add", other)

    def __sub__(self, other: "Tensor | ArrayLike") -> "Tensor":
        return self.apply("Sub", other)

    def __mul__(self, other: "Tensor | ArrayLike") -> "Tensor":
        return self.apply("Mul", other)

    def __truediv__(self, other: "Tensor | ArrayLike") -> "Tensor":
        return self.apply("Div", other)

    def __matmul__(self, other: "Tensor | ArrayLike") -> "Tensor":
        return self.apply("MatMul", other)


class Graph:
    """A graph under construction, from float64 `inputs` (rows, inputs)."""

    def __init__(self, inputs: int) -> None:
        self.inputs = Tensor(self, "inputs", np.float64)
        self._width = inputs
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def node(self, operator: str, operands: list[str], **attributes: Any) -> str:
        name = f"t{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, operands, [name], **attributes))
        return name

    def constant(self, value: np.ndarray[Any, Any], name: str | None = None) -> str:
        name = name or f"c{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(value, name))
        return name

    def serialised(self, **outputs: tuple[Tensor, Shape | None]) -> bytes:
        """The ONNX file. Each output, given with its shape, becomes float64."""
        double = TensorProto.DOUBLE
        ends = [
            helper.make_node("Cast", [tensor.name], [name], to=double)
            for name, (tensor, _) in outputs.items()
        ]
        graph = helper.make_graph(
            self._nodes + ends,
            "platctl",
            [helper.make_tensor_value_info("inputs", double, ["rows", self._width])],
            [helper.make_tensor_value_info(n, double, shape) for n, (_, shape) in outputs.items()],
            self._constants,
        )
        model = helper.make_model(
            graph,
            producer_name="platctl",
            ir_version=_IR_VERSION,
            opset_imports=[helper.make_opsetid("", _OPSET)],
        )
        serialised: bytes = model.SerializeToString()
        return serialised


def total(tensors: Iterable[Tensor]) -> Tensor:
    first, *others = tensors
    return first.apply("Sum", *others) if len(others) > 1 else sum(others, first)


def write_columns(columns: Columns, inputs: Tensor) -> Tensor:
    """`Columns.standardised`, in a graph."""
    if (text := columns.level >= 0).any():
        inputs = inputs.take(columns.source, axis=1)
        marks = ((inputs - columns.level).apply("Abs") * -1 + 1).clip(0, 1)
        inputs = marks * text + inputs * ~text
    return (inputs - columns.centre) / columns.spread


def in_use(weights: Floats) -> Integers:
    """The rows that are not all zero, or else the first. A graph need not multiply by the rest."""
    return np.flatnonzero(weights.any(axis=1)) if weights.any() else np.zeros(1, dtype=np.int64)


def evaluate(x: Floats, write: Callable[[Tensor], Mapping[Name, Tensor]]) -> dict[Name, Floats]:
    """Run the tensors that `write` makes of x. The last axis but one of each is the rows."""
    graph = Graph(x.shape[1])
    tensors = write(graph.inputs)
    serialised = graph.serialised(**{name: (tensor, None) for name, tensor in tensors.items()})
    return dict(zip(tensors, Runtime(serialised).run(x, *tensors), strict=True))
