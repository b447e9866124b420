"""The trial to run before a proposal becomes the practice."""

from platctl.decisions.practice.proposals.sheet.grounds import Grounds
from platctl.progress import Progress
from platctl.store.connection import Store


def trial_lines(store: Store, grounds: Grounds, progress: Progress) -> list[str]:
    return ["The records show what went together, which need not be cause and effect."]
