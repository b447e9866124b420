"""Studies of plain predictors, whose influences are known exactly."""

from dataclasses import dataclass, replace

import numpy as np

from matrices import table_of
from platctl.analysis.observed import observed
from platctl.analysis.sobol import sobol
from platctl.analysis.study import Study
from platctl.analysis.swing import swing
from platctl.registry.model import Model

METHODS = {
    "swing": lambda study: swing(study, study.training.x[0], 101)[0],
    "sobol": lambda study: sobol(study, 1024, 0),
    "observed": lambda study: observed(study, 2000, 0),
}


@dataclass
class Committee:
    model: Model
    formulas: list

    def members(self, x):
        return np.array([np.reshape(formula(x), (len(x), -1)) for formula in self.formulas])

    def values(self, x):
        return self.members(x).mean(axis=0)


def always(formula):
    """A learner that ignores its data."""
    return lambda x, y: formula


def least_squares(only=slice(None)):
    """A learner that fits a plane to some inputs, as if the others' gates were shut."""

    def learn(x, y):
        def design(rows):
            return np.column_stack([np.ones(len(rows)), rows[:, only]])

        weights = np.linalg.lstsq(design(x), y)[0]
        return lambda rows: design(rows) @ weights

    return learn


def study_of(x, y, learn, *, heats=None, members=10, levels=(), dropped=None, learned=True):
    """Inputs are x0, x1, ..., and the first is a text if it has `levels`. Each member leaves out
    a fifth of the heats."""
    table = table_of(x, y, heats)
    table = replace(table, inputs=(replace(table.inputs[0], levels=levels), *table.inputs[1:]))
    count = table.heats.max() + 1
    deals = [np.random.default_rng(deal).permutation(count) % 5 for deal in range(2)]
    bags = [deals[member // 5][table.heats] != member % 5 for member in range(members)]
    seen = tuple(tuple(np.unique(table.heats[bag]).tolist()) for bag in bags)
    model = Model(table.inputs, table.properties, b"", None, None, seen)
    committee = Committee(model, [learn(table.x[bag], table.y[bag]) for bag in bags])
    names = frozenset(variable.name for variable in table.properties if learned)
    return Study(committee, table, None, dropped or {}, names)


def rows_of(ranking, name="y0"):
    return {row["parameter"]: row for row in ranking.filter(property=name).to_dicts()}


def verdicts(ranking):
    return [row["verdict"] for row in rows_of(ranking).values()]
