"""What the lab found since an adoption, beside what was promised."""

from collections.abc import Iterator

import numpy as np

from platctl.analysis.practice.savings.before_and_after import BeforeAndAfter
from platctl.analysis.practice.savings.levels import Level
from platctl.decisions.practice.proposals.check.figures import Figure, against_promise
from platctl.decisions.practice.proposals.steel import ProposalSteel, Tests
from platctl.decisions.practice.proposals.stored_proposal import StoredProposal

# With fewer tested heats, any promise lies inside the interval.
_LEAST_TO_AGREE = 10


def result_figures(
    proposal: StoredProposal, steel: ProposalSteel, sides: BeforeAndAfter, *, is_tried: bool
) -> Iterator[Figure]:
    """A promise that was never tried is not judged."""

    def rate_of(tests: Tests) -> Level:
        return tests.rate(sides.later, sides.crowding(steel.heat_means(tests.margins)))

    promises = {row["property"]: row for row in proposal.predictions.to_dicts()}
    if steel.limits:
        came, before = rate_of(steel.tests), steel.tests.rate(sides.earlier).value
        verdict = against_promise(came, proposal.chance) if is_tried else None
        if verdict in ("as_promised", "higher") and came.heats < _LEAST_TO_AGREE:
            verdict = "unclear"
        yield Figure("pass_rate", came, proposal.chance, before, verdict)
    # These get no verdict, since one among so many would often fall short by chance.
    for measure, tests in steel.tests_of.items() if len(steel.limits) > 1 else ():
        promised, before = promises[measure.name]["chance"], tests.rate(sides.earlier).value
        yield Figure("property_pass_rate", rate_of(tests), promised, before, None, measure.name)
    for measure in steel.history.properties:
        is_bound = ~np.isnan(np.fmax(*steel.history.bounds(measure)))
        if measure.name not in promises or is_bound[sides.later[steel.places]].any():
            continue  # the other results alone would have too low or too high a mean
        shift = sides.shift(steel.heat_means(steel.history.values(measure)), 0)
        usual = shift.before if shift.earlier and not is_bound.any() else None
        promised = promises[measure.name]["predicted"]
        yield Figure("property", shift.after, promised, usual, None, measure.name, measure.unit)
