"""Handing a model to other software: its ONNX graph, and what must be known to run it."""

import hashlib
import json
import math
from dataclasses import asdict
from pathlib import Path
from typing import Any

from platctl.errors import Code, UsageError
from platctl.files import write_whole
from platctl.registry.model import Model
from platctl.registry.records import ModelRecord

_USAGE = (
    "Give `inputs` (rows, inputs) as float64, in the order and units listed here: `fill` for a"
    " blank, and a text as its position in `levels`. `prediction` (rows, properties) is in the"
    " properties' units. The 90% interval is prediction ± half_width_90 × `scale`; where"
    " half_width_90 is null there is none. Neither holds for an input outside low..high."
)


def write_onnx(record: ModelRecord, model: Model, path: Path) -> Path:
    """Returns the path of the description, which is written beside the graph."""
    if path.suffix.lower() != ".onnx":
        raise UsageError(
            f"{path} does not end in .onnx.",
            "Give a name such as model.onnx.",
            code=Code.INVALID_ARGUMENT,
            argument="path",
        )
    beside = path.with_suffix(".json")
    about = json.dumps(_description(record, model), indent=1, ensure_ascii=False)
    write_whole({path: model.graph, beside: about.encode()})
    return beside


def _description(record: ModelRecord, model: Model) -> dict[str, Any]:
    """Plain JSON, with no training row in it."""
    widths = model.calibration.half_widths(0.9).tolist()
    about = ("id", "name", "recipe", "dimension", "grade", "condition", "simulated", "digest")
    return {
        "model": {key: getattr(record, key) for key in about},
        "trained_at": record.created_at.isoformat(timespec="seconds") + "Z",
        "onnx_sha256": hashlib.sha256(model.graph).hexdigest(),
        "embeds_training_rows": model.embeds_training_rows,
        "usage": _USAGE,
        "inputs": [asdict(variable) for variable in model.inputs],
        "properties": [
            {"name": v.name, "unit": v.unit, "low": v.low, "high": v.high}
            | {"half_width_90": width if math.isfinite(width) else None}
            for v, width in zip(model.properties, widths, strict=True)
        ],
    }
