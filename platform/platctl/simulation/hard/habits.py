"""What a hard plant may do that a kind one does not, and how much of it."""

from collections.abc import Iterable
from enum import StrEnum

from platctl.errors import Code, UsageError


class Habit(StrEnum):
    GRADES = "grades"  # four, with unrecorded offsets that an inert casting speed follows
    UNEVEN_GRADES = "uneven_grades"  # the same offsets; C scatters more, and D has few heats
    CAMPAIGNS = "campaigns"  # their heats share an unrecorded offset and four inert set points
    MILD_CAMPAIGNS = "mild_campaigns"  # the same, with a smaller offset
    STEP = "step"  # a new test machine reads lower, from the last fifth of the past heats on
    WANDER = "wander"  # the level and three inert sensors walk at random
    AIM_SCATTER = "aim_scatter"  # V lands further from its aim
    CORRELATED = "correlated"  # C, Mn and Cr rise and fall together
    BOUNDS = "bounds"  # a grade's highest fifth of Rm reads like ">1120"
    PASSES_ONLY = "passes_only"  # that fifth fails, and no failed test is exported
    SULPHUR = "sulphur"  # A is tested too, and high S makes a few results low
    REACTING = "reacting"  # operators add V when something unrecorded weakens the steel


# Mild campaigns are only a smaller size of campaigns. An export of passes alone would drop the very
# results that BOUNDS and SULPHUR plant. No analysis of records can see through REACTING.
TOGETHER = frozenset(Habit) - {Habit.MILD_CAMPAIGNS, Habit.PASSES_ONLY, Habit.REACTING}
_SETS: dict[str, frozenset[Habit]] = {"none": frozenset(), "all": TOGETHER}

# Strengths are in MPa, and each spread is a standard deviation.
LAB_SCATTER = {"Rm": 10.0, "A": 1.0}
GRADE_OFFSETS = (0.0, 25.0, 55.0, 80.0)
UNSEEN_GRADE, UNSEEN_OFFSET = "E", -20.0
WIDE_GRADE, WIDE_FACTOR = "C", 3.0
SMALL_GRADE, SMALL_SHARE = "D", 27 / 600
CAMPAIGN_HEATS = 30
CAMPAIGN_SPREAD = {Habit.CAMPAIGNS: 15.0, Habit.MILD_CAMPAIGNS: 8.0}
STEP = -25.0
WANDER_PER_HEAT = 0.8
LOOSE_V = 0.012
CORRELATION = 0.85
LEAST_ELONGATION = 12.0
UNSEEN_CAUSE, REACTION = 20.0, 0.9  # its spread, and how closely V answers it


def habits_named(names: str | Iterable[str]) -> frozenset[Habit]:
    """From names such as "grades", "step+wander", "all" or "none"."""
    found: set[Habit] = set()
    for name in names.split("+") if isinstance(names, str) else names:
        if name not in _SETS and name not in list(Habit):
            raise UsageError(
                f"A simulated plant has no habit {name!r}.",
                f"Choose from {', '.join([*Habit, *_SETS])}.",
                code=Code.UNKNOWN_NAME,
                argument="habits",
            )
        found |= _SETS[name] if name in _SETS else {Habit(name)}
    return frozenset(found)
