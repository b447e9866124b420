"""Cuts an ONNX file down to what some outputs need: onnxruntime runs every node that it is given.

It reads the few protobuf fields that this takes, since importing `onnx` would take longer than
predicting a hundred rows. No node of a stored graph has a graph inside it.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

# The numbers of fields, from onnx.proto.
_GRAPH_OF_MODEL = 7
_NODE, _OUTPUT = 1, 12
_OPERAND, _RESULT = 1, 2
_NAME = 1
# The wire's types, and the sizes of the fixed ones.
_VARINT, _SIZED, _FIXED = 0, 2, {1: 8, 5: 4}


class _Field(NamedTuple):
    number: int
    content: memoryview
    whole: memoryview  # with its tag and its size


def pruned(model: bytes, outputs: Collection[str]) -> bytes:
    """Constants that nothing uses any more stay, and onnxruntime drops them."""
    parts: list[bytes | memoryview] = []
    for field in _fields(memoryview(model)):
        if field.number == _GRAPH_OF_MODEL:
            graph = _pruned_graph(field.content, {name.encode() for name in outputs})
            parts += _varint(field.number << 3 | _SIZED), _varint(len(graph)), graph
        else:
            parts.append(field.whole)
    return b"".join(parts)


def _pruned_graph(graph: memoryview, outputs: set[bytes]) -> bytes:
    """A node comes after all that it rests on, so one pass backwards finds those."""
    needed, kept = set(outputs), []
    for field in reversed(list(_fields(graph))):
        if field.number == _OUTPUT and outputs.isdisjoint(_texts(field, _NAME)):
            continue
        if field.number == _NODE:
            if needed.isdisjoint(_texts(field, _RESULT)):
                continue
            needed.update(_texts(field, _OPERAND))
        kept.append(field.whole)
    return b"".join(reversed(kept))


def _texts(field: _Field, number: int) -> list[bytes]:
    return [bytes(inner.content) for inner in _fields(field.content) if inner.number == number]


def _fields(message: memoryview) -> Iterator[_Field]:
    start = 0
    while start < len(message):
        tag, at = _read_varint(message, start)
        if (kind := tag & 7) == _VARINT:
            end = _read_varint(message, at)[1]
        elif kind == _SIZED:
            size, at = _read_varint(message, at)
            end = at + size
        else:
            end = at + _FIXED[kind]
        yield _Field(tag >> 3, message[at:end], message[start:end])
        start = end


def _read_varint(message: memoryview, at: int) -> tuple[int, int]:
    """The number, and where it ends."""
    number = shift = 0
    while (byte := message[at]) & 0x80:
        number, shift, at = number | (byte & 0x7F) << shift, shift + 7, at + 1
    return number | byte << shift, at + 1


def _varint(number: int) -> bytes:
    return (
        bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _varint(number >> 7)
    )
