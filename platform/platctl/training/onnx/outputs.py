"""The outputs that every stored graph ends in, whatever its recipe."""

from dataclasses import dataclass

import numpy as np
import onnx
from onnx import numpy_helper

from platctl.datasets.table import Table
from platctl.numerics.arrays import Floats
from platctl.registry.offsets import DOUBT_PER_VARIANCE, Grades, Level
from platctl.registry.uncertainty.intervals import Possible
from platctl.training.onnx.graph import Shape, Tensor

_LEVEL_NAMES = ("undated_level", "undated_doubt")


@dataclass(frozen=True)
class GuessedGrade:
    grades: Grades
    shares: Tensor  # (rows, grades)


def export(
    table: Table,
    process: Tensor,
    members: Tensor,
    noise: Tensor,
    member_count: int,
    guess: GuessedGrade | None = None,
    level: Level | None = None,
) -> bytes:
    """The ONNX file for these tensors in physical units, held to what is physically certain."""
    shape: Shape = ["rows", len(table.properties)]
    prediction, scale, more = process, noise, dict[str, tuple[Tensor, Shape]]()
    if guess or level:
        shift, square = _unstated(noise, guess, level)
        prediction, members, scale = process + shift, members + shift, square.apply("Sqrt")
        more = {"process": (process, shape), "noise": (noise, shape)}
        more |= {"shift": (prediction - process, shape)}
    if guess:
        more["shares"] = guess.shares, ["rows", len(guess.grades.names)]
    possible = Possible.of(table)
    return process.graph.serialised(
        prediction=(_held(possible, prediction), shape),
        members=(_held(possible, members), [member_count, *shape]),
        scale=(scale, shape),
        **more,
    )


def with_level(graph: bytes, level: Level) -> bytes:
    """A stored graph that had a level, with this one in its place."""
    model, values = onnx.load_from_string(graph), _undated(level)
    for constant in model.graph.initializer:
        if constant.name in values:
            constant.CopyFrom(numpy_helper.from_array(values[constant.name], constant.name))
    serialised: bytes = model.SerializeToString()
    return serialised


def _undated(level: Level) -> dict[str, Floats]:
    return dict(zip(_LEVEL_NAMES, level.at(np.array([np.nan])), strict=True))


def _unstated(
    noise: Tensor, guess: GuessedGrade | None, level: Level | None
) -> tuple[Tensor, Tensor]:
    """The shift and the squared scale of a row without grade or date, as `Standing` has them."""
    shift, square = noise.constant(0), noise * noise
    if guess:
        grades, shares = guess.grades, guess.shares
        shift = shares @ grades.offsets
        doubt = shares @ (grades.doubt + DOUBT_PER_VARIANCE * grades.offsets**2)
        doubt = doubt + grades.guess_doubt - shift * shift * DOUBT_PER_VARIANCE
        square = square * (shares @ grades.scatter**2) + doubt.apply("Max", 0)
    if level:
        path, doubt = (noise.constant(value, name) for name, value in _undated(level).items())
        shift, square = shift + path, square + doubt
    return shift, square


def _held(possible: Possible, values: Tensor) -> Tensor:
    """`Possible.held`, in a graph."""
    values = values.cast(np.float64).clip(possible.least, possible.most)
    if possible.yield_below_tensile:
        values = values.apply("Min", values.take(possible.ceiling, axis=-1))
    return values
