"""What a name in an address stands for, and its tensors."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import platctl
from platctl import Code
from platctl_web.service.inference.tensors import Tensor, fault
from platctl_web.service.records import IN_USE
from platctl_web.shell.visit import Visit

MATRIX = "inputs"  # as in an exported graph
_VERDICTS = {
    **{"chance": "FP64", "extrapolation": "BOOL", "extrapolated": "BYTES", "filled": "BYTES"},
    **{"off_spec": "BYTES", "trained_on": "BOOL", "model_id": "INT64", "own_results": "BOOL"},
}
_BLANKS = {"FP64": None, "BYTES": "", "BOOL": False, "INT64": 0}


@dataclass(frozen=True)
class ServedModel:
    """One model, or without a `model_id` all that are in use, of which each row takes its own."""

    model_id: int | None
    models: list["platctl.StoredModel"]
    specs: "platctl.SpecsVersion"

    @staticmethod
    def named(visit: Visit, name: str, version: str | None) -> "ServedModel":
        def find() -> ServedModel:
            specs = platctl.show_specs(visit.store)
            if name == IN_USE and version is None:
                return ServedModel(None, _in_use(visit.store, {}), specs)
            opened = platctl.open_model(visit.store, version if name == IN_USE else name)
            if version not in (None, str(opened.record.id)):
                cause, remedy = f"{name} has no version {version}.", "A version is a model's ID."
                raise platctl.PlatctlError(cause, remedy, code=Code.UNKNOWN_NAME)
            return ServedModel(opened.record.id, [opened], specs)

        return visit.remembered(("served", name, version), find)

    def described_inputs(self) -> list[dict[str, Any]]:
        inputs = {v.name: v for each in self.models for v in each.predictor.model.inputs}
        kinds = {name: ("BYTES" if v.levels else "FP64", v.unit) for name, v in inputs.items()}
        numbers = self.specs.units["price"]
        for name in self.specs.band_parameters:
            kinds.setdefault(name, ("FP64" if name in numbers else "BYTES", numbers.get(name)))
        if any(each.predictor.model.grades or each.record.grade for each in self.models):
            kinds["grade"] = "BYTES", None
        if len({each.record.dimension for each in self.models}) > 1:
            kinds["dimension"] = "FP64", "mm"
        if len({each.record.condition for each in self.models}) > 1:
            kinds["condition"] = "BYTES", None
        return [_described(name, *kind) for name, kind in kinds.items()]

    def described_outputs(self) -> list[dict[str, Any]]:
        return [_described(name, *kind) for name, kind in self.outputs.items()]

    @cached_property
    def outputs(self) -> dict[str, tuple[str, str | None]]:
        """Each one's datatype and unit. They are named as the columns of a prediction are."""
        found = dict[str, tuple[str, str | None]]()
        for output in (v for each in self.models for v in each.predictor.model.properties):
            for suffix in ("", "_low", "_high", "_chance"):
                name = output.name + suffix
                name += "_2" * (name in _VERDICTS or name == "row")
                found[name] = "FP64", None if suffix == "_chance" else output.unit
        found.setdefault("stored", ("BOOL", None))
        return found | {name: (datatype, None) for name, datatype in _VERDICTS.items()}

    def output(self, name: str, found: "platctl.Predictions") -> Tensor:
        datatype, count = self.outputs[name][0], len(found.rows)
        cells = found.rows[name].to_list() if name in found.rows.columns else [None] * count
        if (name, datatype) == ("stored", "BOOL"):
            cells = [bool(found.receipt.run_ids)] * count
        return Tensor(
            name, datatype, [count], [_BLANKS[datatype] if c is None else c for c in cells]
        )

    def rows(self, tensors: list[Tensor]) -> list[dict[str, Any]]:
        columns: dict[str, list[Any]] = {}
        for tensor in tensors:
            if tensor.shape[0] != tensors[0].shape[0]:
                cause = (
                    f"has {tensor.shape[0]} rows, and {tensors[0].name} has {tensors[0].shape[0]}"
                )
                raise fault(tensor.name, cause, "Give each tensor a value for every row.")
            for name, cells in self._columns(tensor).items():
                if columns.setdefault(name, cells) is not cells:
                    raise fault(name, "is given twice", "Keep one.")
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def _columns(self, tensor: Tensor) -> dict[str, list[Any]]:
        inputs, name = self.models[0].predictor.model.inputs, tensor.name
        if name != MATRIX or any(variable.name == MATRIX for variable in inputs):
            if tensor.shape[1:] not in ([], [1]):
                raise fault(name, f"has the shape {tensor.shape}", "Give [rows] or [rows, 1].")
            return {name: tensor.cells}
        if self.model_id is None:
            cause = "has its columns in one model's order, which a promotion may change"
            raise fault(name, cause, "Name a model or a version, or give a tensor for each input.")
        if tensor.shape[1:] != [len(inputs)]:
            raise fault(name, f"has the shape {tensor.shape}", f"Give [rows, {len(inputs)}].")
        columns = {v.name: tensor.cells[at :: len(inputs)] for at, v in enumerate(inputs)}
        return columns | {
            v.name: _texts(v.name, v.levels, columns[v.name]) for v in inputs if v.levels
        }


def _in_use(store: platctl.Store, steel: dict[str, Any]) -> list["platctl.StoredModel"]:
    try:
        return [platctl.open_model(store, **steel)]
    except platctl.UsageError as error:
        choice = error.argument or ""
        if error.code != Code.AMBIGUOUS or not error.candidates or choice in steel:
            raise
        return [each for one in error.candidates for each in _in_use(store, steel | {choice: one})]


def _described(name: str, datatype: str, unit: str | None) -> dict[str, Any]:
    about = {"name": name, "datatype": datatype, "shape": [-1]}
    return about | {"parameters": {"unit": unit}} if unit else about


def _texts(name: str, levels: tuple[str, ...], codes: list[Any]) -> list[str | None]:
    texts: list[str | None] = []
    for row, code in enumerate(codes, 1):
        if code is None or (isinstance(code, float) and math.isnan(code)):
            texts.append(None)
        elif type(code) in (int, float) and code in range(len(levels)):
            texts.append(levels[int(code)])
        else:
            remedy = f"Give the text's position among {platctl.listing(levels)}, from 0."
            raise fault(MATRIX, f"has {code} for {name} in row {row}", remedy)
    return texts
