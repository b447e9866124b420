"""Tensors as they travel: in the JSON, or as bytes that follow it."""

import io
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

import platctl
from platctl_web.service.asking import check_row_count
from platctl_web.shell.forms import refusal

_NUMBERS = {
    **{f"FP{bits}": f"<f{bits // 8}" for bits in (16, 32, 64)},
    **{f"INT{bits}": f"<i{bits // 8}" for bits in (8, 16, 32, 64)},
    **{f"UINT{bits}": f"<u{bits // 8}" for bits in (8, 16, 32, 64)},
}
_PACKED = _NUMBERS | {"BOOL": "?"}


@dataclass(frozen=True)
class Tensor:
    """`cells` run row by row. A blank is None or NaN."""

    name: str
    datatype: str
    shape: list[int]
    cells: list[Any]

    def heading(self) -> dict[str, Any]:
        return {"name": self.name, "datatype": self.datatype, "shape": self.shape}

    def packed(self) -> bytes:
        if self.datatype != "BYTES":
            return np.array(self.cells, _PACKED[self.datatype]).tobytes()
        texts = (cell.encode() for cell in self.cells)
        return b"".join(len(text).to_bytes(4, "little") + text for text in texts)


def read_tensors(given: Any, binary: bytes) -> list[Tensor]:
    if not given or not isinstance(given, list):
        raise refusal("The request has no inputs.", "Give a list of tensors.", "inputs")
    stream = io.BytesIO(binary)
    tensors = [_tensor(each, stream) for each in given]
    if stream.read(1):
        remedy = "Check each binary_data_size, and Inference-Header-Content-Length."
        raise refusal("The body has bytes that belong to no tensor.", remedy, "inputs")
    return tensors


def fault(name: str, cause: str, remedy: str) -> platctl.UsageError:
    return refusal(f"The tensor {name} {cause}.", remedy, "inputs")


def parameters_of(given: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(found := given.get("parameters") or {}, dict):
        raise refusal("The parameters are no JSON object.", "Give each by name.", "parameters")
    return found


def _tensor(given: Any, stream: io.BytesIO) -> Tensor:
    if not isinstance(given, dict) or not isinstance(name := given.get("name"), str):
        raise refusal("A tensor has no name.", "Give name, shape, datatype and data.", "inputs")
    datatype, shape = str(given.get("datatype")), given.get("shape")
    if datatype not in (*_NUMBERS, "BYTES"):
        raise fault(name, f"has the datatype {datatype}", "Give FP64, FP32, an INT, or BYTES.")
    if not (isinstance(shape, list) and len(shape) in (1, 2) and all(map(_is_count, shape))):
        raise fault(name, f"has the shape {shape}", "Give [rows] or [rows, 1], from one row.")
    check_row_count(shape[0])
    if (size := parameters_of(given).get("binary_data_size")) is None:
        cells = _flat(given.get("data"), shape)
    elif not _is_count(size) or len(packed := stream.read(size)) < size:
        raise fault(name, "lacks some of its bytes", "Check its binary_data_size.")
    else:
        cells = _unpacked(name, datatype, packed)
    if len(cells) != math.prod(shape):
        raise fault(name, f"does not have the data of its shape {shape}", "Make them agree.")
    if datatype in ("FP16", "FP32"):
        cells = [_as_meant(cell, datatype) for cell in cells]
    return Tensor(name, datatype, shape, cells)


def _is_count(size: object) -> bool:
    return type(size) is int and 0 < size < 2**31


def _flat(data: Any, shape: list[int]) -> list[Any]:
    if not isinstance(data, list):
        return []
    if all(isinstance(row, list) for row in data):
        is_even = all([len(row)] == shape[1:] for row in data)
        return [cell for row in data for cell in row] if is_even else []
    return data


def _unpacked(name: str, datatype: str, packed: bytes) -> list[Any]:
    try:
        if datatype != "BYTES":
            return list(np.frombuffer(packed, _NUMBERS[datatype]).tolist())
        texts, end = [], 0
        while end < len(packed):
            start, end = end + 4, end + 4 + int.from_bytes(packed[end : end + 4], "little")
            texts.append(packed[start:end].decode())
        return texts if end == len(packed) else []
    except ValueError:
        remedy = "Check its datatype, and write text in UTF-8."
        raise fault(name, "has bytes that cannot be read", remedy) from None


def _as_meant(cell: Any, datatype: str) -> Any:
    """By way of its shortest text, 0.51 stays 0.51, and does not become 0.50999999 and miss a
    limit. A number with more digits than its datatype holds was not rounded, and stays."""
    if not isinstance(cell, float):
        return cell
    with np.errstate(over="ignore"):
        narrow = np.dtype(_NUMBERS[datatype]).type(cell)
    return float(str(narrow)) if math.isclose(narrow, cell, rel_tol=1e-15) else cell
