import numpy as np

from fixtures.known_answers.matrices import table_of
from platctl.analysis.influence.failures.far_misses import FarMisses


def test_a_cause_is_told_from_a_loose_partner_and_not_from_a_near_copy():
    random = np.random.default_rng(0)
    cause, *noise = random.normal(size=(4, 1500))
    x = np.column_stack([cause, cause + 0.2 * noise[0], cause + 1.3 * noise[1], noise[2]])
    errors = random.normal(size=1500) - 6 * (random.random(1500) < 0.002 + 0.13 * (cause > 0.8))
    found = FarMisses.of(table_of(x, errors), errors, 0, -1)
    assert [found.group(at) for at in range(4)] == [{0, 1}, {0, 1}, set(), set()]
