"""Changes that are one story: a parameter with what it moved, and with those that follow it."""

from dataclasses import dataclass, field

import numpy as np

from platctl.decisions.quality.review.changes.stakes import Move
from platctl.numerics.correlation import correlations

_SAME_HEATS = _TOGETHER = _ACCOUNTED = 0.5


@dataclass(frozen=True, eq=False)
class Story:
    lead: Move
    followers: list[Move] = field(default_factory=list)


def stories_of(moves: list[Move]) -> list[Story]:
    """The move with the most at stake leads each story."""
    causes = [move for move in moves if not move.watched.is_result]
    results = [move for move in moves if move.watched.is_result and not move.watched.is_error]
    told = [
        move
        for move in moves
        if not (move.watched.is_error and any(_is_same_result(move, each) for each in results))
        and not (move.watched.is_result and _is_accounted_for(move, causes))
    ]
    stories: list[Story] = []
    for move in sorted(told, key=lambda move: (-move.stake, -move.change.stretch.strength)):
        if story := next((each for each in stories if _follows(move, each.lead)), None):
            story.followers.append(move)
        else:
            stories.append(Story(move))
    return stories


def _overlap(one: Move, other: Move) -> bool:
    shared = len(np.intersect1d(one.heats, other.heats))
    is_alike = one.change.kind == other.change.kind
    return is_alike and shared >= _SAME_HEATS * min(len(one.heats), len(other.heats))


def _is_same_result(error: Move, result: Move) -> bool:
    return error.watched.label == result.watched.label and _overlap(error, result)


def _is_accounted_for(result: Move, causes: list[Move]) -> bool:
    """A model's errors are moved only by a parameter that the model does not take."""
    effects = [
        effect
        for cause in causes
        if _overlap(result, cause) and not (result.watched.is_error and cause.is_model_input)
        for effect in cause.effects
        if effect.of.label == result.watched.label
    ]
    if result.change.kind == "scatter":
        return bool(effects)
    return sum(effect.shift for effect in effects) / result.change.size >= _ACCOUNTED


def _follows(move: Move, lead: Move) -> bool:
    own, other = move.watched, lead.watched
    if (own.is_result, own.is_error) != (other.is_result, other.is_error):
        return False
    if own.measure == other.measure and move.change.kind == lead.change.kind:
        return True  # in another grade or condition
    if move.change.grade != lead.change.grade or not _overlap(move, lead):
        return False
    if own.is_result:
        return True
    past = (each.found.gaps[: each.found.steel.first, None] for each in (own, other))
    is_idle = not move.effects and not lead.effects and own.measure.step == other.measure.step
    return is_idle or abs(correlations(*past).item()) >= _TOGETHER
