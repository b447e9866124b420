"""What other software must know to run a model's ONNX graph."""

import hashlib
import math
from dataclasses import asdict
from typing import Any

from platctl.registry.model import Model
from platctl.registry.records import ModelRecord

_USAGE = (
    "Give `inputs` (rows, inputs) as float64, in the order and units listed here: `fill` for a"
    " blank, and a text as its position in `levels`. `prediction` (rows, properties) is in the"
    " properties' units. The 90% interval is prediction ± half_width_90 × `scale`; where"
    " half_width_90 is null there is none. Neither holds for an input outside low..high."
)


def export_description(record: ModelRecord, model: Model) -> dict[str, Any]:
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
