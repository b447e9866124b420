"""What every question about aims starts from: the steel, its limits, and what may move."""

from dataclasses import dataclass, replace

import numpy as np

from platctl.analysis.forecast.pass_chance import bounds_of
from platctl.analysis.optimization.levers import Evidence, ideals
from platctl.decisions.optimization.bands import in_its_band
from platctl.decisions.optimization.freedom import Freedom, evidence_for, freedom_of
from platctl.decisions.optimization.limits import all_limits, goal_signs
from platctl.decisions.optimization.rules import Rules
from platctl.decisions.optimization.start import Start, start_of, with_own_results
from platctl.decisions.optimization.varied import Varied, varied_inputs
from platctl.decisions.requests import OptimizeRequest
from platctl.numerics.arrays import Floats
from platctl.plant.specs import Limit
from platctl.progress import Progress
from platctl.store.connection import Connection


@dataclass(frozen=True, eq=False)
class Groundwork:
    start: Start
    varied: list[Varied]
    rules: Rules
    senses: dict[int, int]  # see `goal_signs`
    limits: dict[str, Limit]
    evidence: Evidence

    @property
    def bounds(self) -> Floats:
        return bounds_of(self.start.adviser.forecaster.model.properties, self.limits)

    def freedom(self, progress: Progress) -> Freedom:
        signs = np.array([self.senses.get(at, 0.0) for at in range(len(self.bounds))])
        wanted = ideals(self.bounds, signs)
        return freedom_of(self.start, self.varied, self.rules, self.evidence, wanted, progress)


def groundwork_of(
    connection: Connection, request: OptimizeRequest, progress: Progress, *, practice: bool = False
) -> Groundwork:
    """For a question about a `practice`, a heat only names its recipe and band, so its own results
    play no part. Such a question has no goal, and says itself what it lacks without limits."""
    start = start_of(connection, request)
    if practice and not start.made:
        start = replace(start, notes=[])  # they say that the other inputs do not scatter
    varied = varied_inputs(connection, start, request)
    start = in_its_band(connection, start, varied)
    if not practice:
        start = with_own_results(connection, start, [each.position for each in varied])
    rules = Rules.of(connection, start, varied, [*request.constraints])
    senses = goal_signs(start.adviser, request)
    limits = all_limits(start, request.confidence, has_goal=bool(senses) or practice)
    evidence = evidence_for(connection, start.adviser, progress)
    return Groundwork(start, varied, rules, senses, limits, evidence)
