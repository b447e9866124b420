"""What a request's body may hold. The library's own annotations check its values and type them."""

import inspect
from dataclasses import dataclass
from functools import cached_property
from typing import Any, get_type_hints

from pydantic import ConfigDict, TypeAdapter

import platctl
from platctl_web.service.asking import MOST_ROWS, unknown_key
from platctl_web.shell.forms import refusal

_MEANINGS = {
    "billet": "One billet of the heat.",
    "changes": 'Inputs to set in every row, like {"C": 0.52}.',
    "condition": "The test condition, where there are models for several.",
    "confidence": "The least chance that one lab test meets every limit.",
    "constraints": 'Rules like "Mn >= 2.5*C".',
    "costs": "Prices that replace the stored ones.",
    "dimension": "The billet dimension in mm, where there are models for several.",
    "end": "The heat or sample where the line ends.",
    "grade": "Start from this grade.",
    "heat": "A stored heat.",
    "level": "The share of lab results that an interval holds.",
    "maximize": "Properties to raise.",
    "minimize": "Properties to lower.",
    "model": "A model's ID or name. By default, the one in use.",
    "other": "The model to compare with. By default, the one in use for the same steel.",
    "parameter": 'An input or a formula, with a range if wanted: "C=0.4:0.6".',
    "points": "So many curves, each around another past heat.",
    "properties": "By default those that fail, else the tightest.",
    "property": "The property to predict.",
    "require": 'Limits like "Rm>=1100", which replace that end of the grade\'s.',
    "row": "The sample that this row of a loaded file gave.",
    "rows": f"Up to {MOST_ROWS:,} rows. Each has every input, with null for one that is not known,"
    " and may have heat, billet, sample, grade, dimension, condition and time.",
    "sample": "A stored sample's name.",
    "scatter": "The standard deviation with which each aim is hit.",
    "second": "The map's other input.",
    "seed": "Decides which past heats.",
    "start": "The heat or sample where the line starts.",
    "tonnes": "The weight of the melt.",
    "units": 'The unit of a key\'s values, like "N=ppm".',
    "vary": 'The inputs to move, like "V" or "Cr=0.9:1.2".',
}
_OWN_MEANINGS = {
    ("trim", "changes"): 'The analysis, in place of the stored one, like {"C": 0.45}.',
    ("trim", "grade"): "The grade to make. By default, the heat's own.",
    ("trim", "heat"): "The heat in the ladle. With its analysis in changes, it need not be stored.",
    ("trim", "require"): 'Limits like "Rm>=1100", which must hold beside the grade\'s.',
}
_MODELS = ("model", "other")


@dataclass(frozen=True)
class Body:
    """Some arguments of a use case. No other gets through, and so none that takes a path."""

    use_case: str
    keys: list[str]

    def arguments(self, given: dict[str, Any]) -> dict[str, Any]:
        """A key that is null counts as left out."""
        for key in given:
            if key not in self.keys:
                raise unknown_key(key, self.keys)
        stated = {key: value for key, value in given.items() if value is not None}
        for key in self._required:
            if key not in stated:
                raise refusal(f"The request has no {key}.", _MEANINGS[key], key)
        return {"model": None} | stated

    def schema(self) -> dict[str, Any]:
        hints = get_type_hints(getattr(platctl, self.use_case), include_extras=True)
        hints |= dict.fromkeys(_MODELS, int | str | None) | {"units": list[str]}
        properties, config = {}, ConfigDict(arbitrary_types_allowed=True)
        for key in self.keys:
            properties[key] = TypeAdapter(hints[key], config=config).json_schema()
            properties[key]["description"] = _OWN_MEANINGS.get((self.use_case, key), _MEANINGS[key])
            if isinstance(default := self._defaults.get(key), int | float):
                properties[key]["default"] = default
        shape = {"type": "object", "additionalProperties": False, "required": self._required}
        return shape | {"properties": properties}

    @cached_property
    def _defaults(self) -> dict[str, Any]:
        arguments = inspect.signature(getattr(platctl, self.use_case)).parameters
        return {name: argument.default for name, argument in arguments.items()}

    @cached_property
    def _required(self) -> list[str]:
        unset = (key for key, value in self._defaults.items() if value is inspect.Parameter.empty)
        return [key for key in unset if key in self.keys and key != "model"]


_STEEL = ["model", "dimension", "condition"]
_SAMPLE = ["heat", "sample", "row"]
_GOALS = ["costs", "maximize", "minimize", "confidence", "constraints", "scatter"]
_SWEPT = ["parameter", "property", "grade", "heat", "require", "model"]
BODIES = {
    path: Body(use_case, keys)
    for path, use_case, keys in (
        ("predict", "predict", ["rows", "heat", "require", "level", "changes", "units", *_STEEL]),
        ("explain", "explain", [*_SAMPLE, "billet", "properties", "require", *_STEEL]),
        ("optimize", "optimize", ["vary", "grade", *_SAMPLE, "require", *_GOALS, *_STEEL]),
        ("trim", "trim", ["tonnes", "heat", "changes", "grade", "require", "confidence", *_STEEL]),
        ("sweep", "sweep", [*_SWEPT, "points", "seed"]),
        ("sweep/map", "sweep_map", [*_SWEPT, "second"]),
        ("sweep/line", "sweep_line", ["start", "end", "property", "require", "model"]),
        ("compare", "compare", ["model", "other"]),
    )
}
