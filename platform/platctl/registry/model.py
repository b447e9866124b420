"""A trained model as it is stored: an ONNX graph and plain records.

The graph takes `inputs` (rows, inputs), float64 in physical units, a text input as its position
in `levels`. It gives, in float64 and physical units:

- `prediction` (rows, properties);
- `members` (members, rows, properties), each a whole predictor that learned from some of the
  heats. Their mean is close to `prediction`, not equal to it;
- `scale` (rows, properties), the local size of the error, always above zero.

Those are for a row that states neither its grade nor its date. A model that knows grades or times
also gives what `registry/offsets.py` needs for any other row:

- `process` and `noise` (rows, properties), the prediction and the scale from the inputs alone;
- `shift` (rows, properties), which `prediction` and `members` have added to them;
- `shares` (rows, grades), the chance of each grade, if it knows any.
"""

from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any, Literal, Self, TypeVar

import numpy as np

from platctl.datasets.table import Variable
from platctl.numerics.arrays import Floats, Integers, Mask, Texts
from platctl.numerics.factors import t_factor
from platctl.registry.offsets import UNSEEN, Grades, History, Level, Refresh
from platctl.registry.standardised_columns import Columns
from platctl.registry.uncertainty.extrapolation import Support
from platctl.registry.uncertainty.intervals import Calibration
from platctl.registry.uncertainty.own_results import Kinship
from platctl.registry.uncertainty.tails import Tail

Split = Literal["training", "verification"]
Record = TypeVar("Record")


@dataclass(frozen=True, eq=False)
class Model:
    inputs: tuple[Variable, ...]
    properties: tuple[Variable, ...]
    graph: bytes
    calibration: Calibration
    support: Support  # holds some training rows' inputs, standardised
    member_heats: tuple[tuple[int, ...], ...]  # the `Table.heats` that each member learned from
    embeds_training_rows: bool = False  # whether training inputs can be read from the graph
    grades: Grades | None = None
    level: Level | None = None
    history: History | None = None
    yield_below_tensile: bool = False  # see `Possible`
    # Of the fit that was verified, if that is another: this one has then seen those heats too.
    verification_digest: str | None = None
    refresh: Refresh | None = None
    tails: tuple[Tail, ...] = ()
    kinship: Kinship | None = None

    @property
    def has_offsets(self) -> bool:
        return bool(self.grades or self.level)

    @property
    def learned_splits(self) -> tuple[Split, ...]:
        """Those of its dataset."""
        return ("training", "verification") if self.verification_digest else ("training",)

    def unseen(self, grades: Texts) -> Mask:
        """Which of these grades have no offset, though others have."""
        if self.grades is None:
            return np.zeros(len(grades), dtype=bool)
        return np.asarray(self.grades.codes(grades.tolist()) == UNSEEN)

    def out_of_bag(self, heats: Integers) -> Mask:
        """(members, samples): true where the member did not learn from the sample's heat."""
        return np.array([~np.isin(heats, learned) for learned in self.member_heats])

    def standard_error(self, by_member: Floats) -> Floats:
        """How far a figure would move on other heats, from its value for each member (axis 0).

        Members share most of their heats, so their plain spread is too small. This is the
        delete-d jackknife: the spread times √(heats kept ÷ heats left out), which is 2 for
        members that each leave out a fifth. It errs on the wide side, since members also differ
        by their random starts. NaN for a model of one member.
        """
        heats = len(set().union(*self.member_heats))
        kept = np.mean([len(learned) for learned in self.member_heats])
        if kept == heats:
            return np.full(by_member.shape[1:], np.nan)
        error: Floats = by_member.std(axis=0) * np.sqrt(kept / (heats - kept))
        return error

    def margin(self, level: float) -> float:
        """How many of those standard errors lie on each side of an interval."""
        return t_factor(level, max(len(self.member_heats) - 1, 1))

    def description(self) -> dict[str, Any]:
        """Everything but the graph, as plain JSON, with the keys in order as a digest has them."""
        return {name: _plain(part) for name, part in sorted(vars(self).items()) if name != "graph"}

    @classmethod
    def from_description(cls, description: dict[str, Any], graph: bytes) -> Self:
        calibration, support = description["calibration"], description["support"]
        return cls(
            inputs=tuple(map(_variable, description["inputs"])),
            properties=tuple(map(_variable, description["properties"])),
            graph=graph,
            calibration=Calibration(
                np.array(calibration["residuals"], dtype=np.float64),
                np.array(calibration["heats"], dtype=np.int64),
            ),
            support=Support(
                Columns(**{name: np.array(values) for name, values in support["columns"].items()}),
                np.array(support["relations"]),
                np.array(support["anchors"]),
                support["reach"],
                np.array(support["stretches"]).reshape(-1, 3),
            ),
            member_heats=tuple(map(tuple, description["member_heats"])),
            embeds_training_rows=description["embeds_training_rows"],
            grades=_record(Grades, description.get("grades")),
            level=_record(Level, description.get("level")),
            history=_record(History, description.get("history")),
            yield_below_tensile=description.get("yield_below_tensile", False),
            verification_digest=description.get("verification_digest"),
            refresh=_record(Refresh, description.get("refresh")),
            tails=tuple(map(Tail.from_description, description.get("tails", ()))),
            kinship=_record(Kinship, description.get("kinship")),
        )


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Out-of-fold predictions and 90% intervals, each (samples, properties).

    NaN where there is no prediction, and ±inf where the interval is unbounded.
    """

    value: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True)
class CurvePoint:
    """Errors during training, as shares of each property's training range."""

    epoch: int
    split: Split
    rms_error: float
    max_relative_error: float


@dataclass(frozen=True, eq=False)
class Fit:
    """What a recipe hands back."""

    model: Model
    held_out: HeldOut
    curve: tuple[CurvePoint, ...]
    choices: dict[str, Any]  # what was chosen out of fold, as plain JSON
    # The fit that never saw the verification heats, where `model` did. `held_out` is then its.
    verified: Model | None = None


def _plain(value: Any) -> Any:
    """Records become dicts, and arrays and tuples lists. JSON has no NaN."""
    if is_dataclass(value):
        return {
            name: _plain(getattr(value, name)) for name in sorted(f.name for f in fields(value))
        }
    if isinstance(value, np.ndarray):
        return np.where(np.isnan(value), np.array(None), value).tolist()
    return list(map(_plain, value)) if isinstance(value, tuple) else value


def _record(kind: type[Record], described: dict[str, Any] | None) -> Record | None:
    def restored(name: str, value: Any) -> Any:
        if name == "names":
            return tuple(value)
        return np.array(value, dtype=np.float64) if isinstance(value, list) else value

    return kind(**{k: restored(k, v) for k, v in described.items()}) if described else None


def _variable(described: dict[str, Any]) -> Variable:
    return replace(Variable(**described), levels=tuple(described["levels"]))
