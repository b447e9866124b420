"""Handing a model to other software: its ONNX graph, and what must be known to run it."""

import hashlib
import json
import math
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from platctl.errors import Code, UsageError
from platctl.files import write_whole
from platctl.registry.model import Model
from platctl.registry.records import ModelRecord

_ABOUT = (
    *("id", "name", "recipe", "dimension", "grade", "condition", "simulated", "digest"),
    "parent_id",
)
_USAGE = (
    "Give `inputs` (rows, inputs) as float64, in the order and units listed here: `fill` for a"
    " blank, and a text as its position in `levels`. `prediction` (rows, properties) is in the"
    " properties' units. The 90% interval is prediction ± half_width_90 × `scale`; where"
    " half_width_90 is null there is none. Neither holds for an input outside low..high."
)
_GRADE_USAGE = (
    " `prediction` guesses the grade from the inputs. For a known grade, take its entry in"
    " `grades`, whose lists are in the order of the properties: the prediction is `process` +"
    " offset + level, and its scale is √((`noise` × scatter)² + doubt). A grade that is not listed"
    " takes `unseen_grade`. That sum is not held to physical limits, as `prediction` is."
)
_LEVEL_USAGE = " `level` is that expected for coming heats, and `prediction` has it already."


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
    return {
        "model": {key: getattr(record, key) for key in _ABOUT},
        "trained_at": record.created_at.isoformat(timespec="seconds") + "Z",
        "onnx_sha256": hashlib.sha256(model.graph).hexdigest(),
        "embeds_training_rows": model.embeds_training_rows,
        "usage": _USAGE + _GRADE_USAGE * bool(model.grades) + _LEVEL_USAGE * bool(model.level),
        "inputs": [asdict(variable) for variable in model.inputs],
        "properties": [
            {"name": v.name, "unit": v.unit, "low": v.low, "high": v.high}
            | {"half_width_90": width if math.isfinite(width) else None}
            for v, width in zip(model.properties, widths, strict=True)
        ],
    } | _offsets(model)


def _offsets(model: Model) -> dict[str, Any]:
    """What `Predictor.standing` gives an undated row of each grade."""
    level = doubt = np.zeros((1, len(model.properties)))
    if model.level:
        level, doubt = model.level.at(np.array([np.nan]))
    found: dict[str, Any] = {"level": level[0].tolist(), "grades": {}, "unseen_grade": None}
    if model.grades:
        names = model.grades.names
        shares = np.eye(len(names) + 1, len(names))
        each = model.grades.standing(shares, np.zeros(len(shares), dtype=bool))
        *known, found["unseen_grade"] = (
            dict(zip(("offset", "scatter", "doubt"), row, strict=True))
            for row in np.stack([each.shift, each.stretch, each.doubt + doubt], axis=1).tolist()
        )
        found["grades"] = {name: entry for name, entry in zip(names, known, strict=True) if name}
    return found
