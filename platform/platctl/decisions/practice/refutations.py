"""What plant trials have refuted of a model's effects, for a trim and for a window."""

from collections.abc import Iterable

import numpy as np

from platctl.analysis.practice.wary_aims import Refutation
from platctl.decisions.adviser import Adviser
from platctl.numerics.arrays import Floats
from platctl.plant.verdict_of_trial import Verdict
from platctl.store.analyses.plant_trials import verdicts_in_force
from platctl.store.analyses.stored_runs import rows_of
from platctl.store.connection import Connection

_LEAST_STEP = 0.25  # of the planned one


def refutations_of(connection: Connection, adviser: Adviser, bounds: Floats) -> list[Refutation]:
    """Those on a property with a limit. A slope is over the step that the heats really made."""
    inputs, found = [variable.name for variable in adviser.forecaster.model.inputs], []
    verdicts = verdicts_in_force(connection, adviser.model.record.id)
    for row in verdicts.filter(verdict=Verdict.REFUTED.value).to_dicts():
        name, output = row["parameter"], adviser.properties.index(row["property"])
        if name in inputs and np.isfinite(bounds[output]).any():
            moves = rows_of(connection, row["effect_run_id"], "plant_trial_move")[0]
            step = moves.filter(parameter=name, moved=name)["change"].item()
            # An effect that was measured over hardly any step says nothing of its slope.
            step = max(step, _LEAST_STEP * (row["high_level"] - row["low_level"]))
            found.append(Refutation(inputs.index(name), output, row["trial"], row["effect"] / step))
    return found


def refutation_notes(adviser: Adviser, refutations: Iterable[Refutation]) -> list[str]:
    inputs = adviser.forecaster.model.inputs
    return [
        f"Trial {each.trial} refuted the model's effect of {(name := inputs[each.column].name)} on"
        f" {adviser.properties[each.output]}. So the distance of {name} from its usual value counts"
        " by the model or by the trial, whichever is worse."
        for each in refutations
    ]
