"""The recorded numbers that are worked out from others, and so move when those do."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from platctl.analysis.optimization.aims import equivalent_slopes
from platctl.datasets.matrix import numbers
from platctl.datasets.selection.dependence import derived_columns
from platctl.numerics.arrays import Floats
from platctl.plant.names import element_of, is_carbon_equivalent
from platctl.registry.stored_model import StoredModel
from platctl.registry.trial_steel import is_recorded
from platctl.store.connection import Connection
from platctl.store.memory import Memory

_MOST_ROWS = 5000
# Records contradict a formula's slope if they miss it by this share, and by so many errors.
_OFF_FORMULA, _ERRORS = 0.5, 3.0


@dataclass(frozen=True, eq=False)
class Followers:
    """Carbon equivalents, and the sums and differences that the records show.

    Attributes:
        formulas: For each follower, how far one unit of each of its sources moves it.
        unheeded: The pairs of a follower and a source where the records do not bear that out.
    """

    formulas: Mapping[str, Mapping[str, float]]
    unheeded: frozenset[tuple[str, str]]
    derived: frozenset[str]  # those that their recorded sources leave no freedom
    spreads: Mapping[str, float]  # the standard deviation of every recorded number

    @classmethod
    def of(cls, connection: Connection, model: StoredModel) -> "Followers":
        return _KEPT.get(connection, model.record.identity, lambda: cls._read(connection, model))

    @classmethod
    def _read(cls, connection: Connection, model: StoredModel) -> Self:
        dataset, fates = model.screened(connection), model.fates(connection)
        thinned = dataset.inputs.gather_every(-(-len(dataset.samples) // _MOST_ROWS))
        columns = {c.name: numbers(c) for c in thinned if c.dtype.is_numeric() and c.count()}
        sources = {name: fate.partners for name, fate in fates.items() if fate.reason == "derived"}
        # An input that was named for the model has not been checked.
        taken = {variable.name for variable in model.predictor.model.inputs} & columns.keys()
        if len(inputs := [each for each in dataset.parameters if each.name in taken]) > 2:
            x = np.column_stack([columns[each.name] for each in inputs])
            for at, parts in derived_columns(inputs, x).items():
                sources[inputs[at].name] = [inputs[part].name for part in parts]
        return cls.among(columns, sources)

    @classmethod
    def among(cls, columns: Mapping[str, Floats], sources: Mapping[str, list[str]]) -> Self:
        """Those with these `sources`, and the carbon equivalents."""
        formulas, unheeded, derived = {}, set[tuple[str, str]](), set(sources)
        for name, parts in sources.items():
            slopes = _fit(columns, name, parts)[0].tolist()
            formulas[name] = dict(zip(parts, slopes, strict=True))
        for name in filter(is_carbon_equivalent, sorted(columns.keys() - derived)):
            stated = zip(columns, equivalent_slopes([*columns], [name])[:, 0].tolist(), strict=True)
            formulas[name] = own = {element: slope for element, slope in stated if slope}
            for element, slope, error in zip(own, *_fit(columns, name, [*own]), strict=True):
                if abs(slope - own[element]) > max(_OFF_FORMULA * own[element], _ERRORS * error):
                    unheeded.add((name, element))
            if "C" in map(element_of, own):
                derived.add(name)
        spreads = {name: float(np.nanstd(values)) for name, values in columns.items()}
        return cls(formulas, frozenset(unheeded), frozenset(derived), spreads)

    def by_formula(self, name: str, varied: Collection[str]) -> dict[str, float]:
        """How far one unit of a varied parameter should move each of its followers."""
        return {
            follower: slopes[name]
            for follower, slopes in self.formulas.items()
            if name in slopes and follower not in varied
        }

    def slopes(self, name: str, varied: Collection[str]) -> dict[str, float]:
        """How far one unit of it moves itself, and each that follows it in the records."""
        own = self.by_formula(name, varied).items()
        return {name: 1.0} | {n: slope for n, slope in own if (n, name) not in self.unheeded}


_KEPT = Memory[Followers](4)


def _fit(columns: Mapping[str, Floats], name: str, parts: list[str]) -> tuple[Floats, Floats]:
    """The slopes of a column on its parts, and their standard errors."""
    y = columns[name]
    x = np.column_stack([np.ones(len(y)), *(columns[part] for part in parts)])
    known = ~np.isnan(y) & is_recorded(name, y)
    if (whole := known & ~np.isnan(x).any(axis=1)).sum() <= x.shape[1]:
        return np.zeros(len(parts)), np.full(len(parts), np.inf)
    x, y = x[whole], y[whole]
    inverse = np.linalg.pinv(x)
    slopes = inverse @ y
    errors = (y - x @ slopes).std() * np.linalg.norm(inverse, axis=1)
    varies = np.ptp(x, axis=0) > 0
    return (slopes * varies)[1:], np.where(varies, errors, np.inf)[1:]
