"""What a reader must know before trusting the split of a shift."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from platctl.analysis.forecast.predictions import unseen_texts
from platctl.decisions.quality.shift.compared import Compared, Fitted

_MANY = 0.25  # of the period's tests; a few odd ones hardly move a mean
_MOST_CHECKED = 300


def extrapolated(compared: Compared, fitted: Sequence[Fitted]) -> list[str]:
    """The inputs that put many of the period's tests outside what the models learned."""
    found = Counter[str]()
    for each in fitted:
        own = np.flatnonzero(compared.later[each.walk.rows])
        own = own[:: -(-len(own) // _MOST_CHECKED)]
        at, inputs = np.flatnonzero(each.walk.rows)[own], each.walk.model.inputs
        values, grades = compared.history.inputs[at], compared.history.samples["grade"].gather(at)
        causes = each.adviser.model.predictor.bare().predict(each.x[own]).causes
        causes |= unseen_texts(inputs, values, each.recorded[own])
        names = [
            [*sorted(others), *(inputs[column].name for column in np.flatnonzero(row))]
            for row, others in zip(
                causes, each.adviser.departures(values, grades.to_list()), strict=True
            )
        ]
        if sum(map(bool, names)) > _MANY * len(own):
            found.update(name for row in names for name in row)
    return [name for name, count in found.most_common() if 2 * count >= max(found.values())]
