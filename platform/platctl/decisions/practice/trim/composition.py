"""A melt against a grade's composition limits: the cheapest mix, or what stands in its way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from platctl.analysis.optimization.proposals import InfeasibleError
from platctl.analysis.practice.trim.ladle import MOST_ADDED, Ladle, Target
from platctl.analysis.practice.trim.mixing import cheapest_mix, nearest_mix
from platctl.decisions.practice.trim.melt import Melt, is_unrecorded, share_in, symbol_of
from platctl.errors import Code, PlatctlError, listing
from platctl.mentions import Argument
from platctl.numerics.arrays import Floats
from platctl.plant.specs import Addition, Limits, Specs

NO_ADDITIONS = "Give each an [additions.NAME] table, and load it with `platctl.load_specs()`."
_IN_EVERY_STEEL = "C", "Mn"
_LEAST_SHARE = 1 / 50  # of a minimum. A fraction typed for a percentage is a hundredth


@dataclass(frozen=True, eq=False)
class Composed:
    ladle: Ladle
    targets: list[Target]
    kg: Floats  # the cheapest for these alone
    notes: list[str]


def composed(melt: Melt, specs: Specs, limits: Limits) -> Composed:
    targets, assumed, notes = _targets(melt, specs, limits)
    ladle = _ladle(melt, specs, assumed)
    _check_units(melt, targets)
    _check_not_too_high(melt, ladle, targets)
    if (kg := cheapest_mix(ladle, targets)) is None:
        raise _unreachable(melt, specs, ladle, targets)
    return Composed(ladle, targets, kg, notes)


def chief_element(addition: Addition) -> str:
    return max(addition.composition, key=lambda e: (e != "Fe", addition.composition[e]))


def _ladle(melt: Melt, specs: Specs, assumed: Sequence[str]) -> Ladle:
    numeric = {name: value for name, value in melt.values.items() if isinstance(value, float)}
    numeric |= dict.fromkeys(assumed, 0.0)
    names = [n for n, q in melt.parameters.items() if n in numeric and share_in(q, {}) is not None]
    names = [name for name in names if not is_unrecorded(name, numeric[name])]
    brings, chief = np.zeros((2, len(specs.additions), len(names)))
    for at, addition in enumerate(specs.additions.values()):
        recovered = {element: addition.recovered(element) for element in addition.composition}
        brings[at] = [share_in(melt.parameters[name], recovered) for name in names]
        own = chief_element(addition)
        chief[at] = [n not in assumed and symbol_of(melt.parameters[n]) == own for n in names]
    analysis = np.array([numeric.pop(name) for name in names])
    prices = np.array([addition.price for addition in specs.additions.values()])
    return Ladle(melt.weight, names, analysis, brings, chief > 0, prices, numeric)


def _targets(melt: Melt, specs: Specs, limits: Limits) -> tuple[list[Target], list[str], list[str]]:
    """The limits that can be judged, the elements that a formula takes as 0, and notes.

    A limit without a value stops the trim, unless no addition could break or mend it.
    """
    targets, assumed, lacking, unchecked = [], list[str](), list[str](), []
    values = {n: value for n, value in melt.values.items() if not is_unrecorded(n, value)}
    for name, limit in limits.items():
        formula = specs.formula(name)
        absent = [n for n in (formula.names if formula else [name]) if n not in values]
        if formula and not (absent and np.isnan(formula.value(values))):
            targets.append(Target(name, limit, formula))
            assumed += absent
        elif name in values:
            targets.append(Target(name, limit))
        elif any(
            _is_at_stake(melt, specs, each, has_minimum=limit.low > 0)
            for each in (formula.names if formula else [name])
        ):
            lacking += absent
        else:
            unchecked.append(name)
    if lacking := list(dict.fromkeys(lacking)):
        raise PlatctlError(
            f"There is no analysis of {listing(lacking)} for {melt.label}, and the limits of"
            f" {melt.grade} need one.",
            f"Give each with `changes=`, as in {Argument('changes', f'{lacking[0]}=VALUE')}.",
            code=Code.NOT_ENOUGH_DATA,
            argument="changes",
            candidates=lacking,
        )
    notes, assumed = [], list(dict.fromkeys(assumed))
    if unchecked:
        notes.append(
            f"There is no value of {listing(unchecked)}, so that limit is NOT CHECKED. No addition"
            " raises it."
        )
    if assumed:
        notes.append(f"There is no analysis of {listing(assumed)}, so formulas count it as 0.")
    return targets, assumed, notes


def _is_at_stake(melt: Melt, specs: Specs, name: str, *, has_minimum: bool = False) -> bool:
    if (quantity := melt.parameters.get(name)) is None or share_in(quantity, {}) is None:
        return False
    return has_minimum or any(share_in(quantity, a.composition) for a in specs.additions.values())


def _check_units(melt: Melt, targets: Sequence[Target]) -> None:
    for target in (each for each in targets if each.name in {*_IN_EVERY_STEEL} & {*melt.typed}):
        if (value := melt.values[target.name]) < _LEAST_SHARE * target.limit.low:
            raise PlatctlError(
                f"{target.name} is set to {value:g}, far below any melt for {melt.grade}"
                f" ({target}).",
                "Give mass %, such as 0.45 and not 0.0045.",
                code=Code.BAD_VALUES,
                argument="changes",
                parameter=target.name,
            )


def _check_not_too_high(melt: Melt, ladle: Ladle, targets: Sequence[Target]) -> None:
    values = ladle.values(ladle.nothing)
    ends = [end for target in targets for end in target.ends()]
    above = [e for e in ends if e.value(values) > e.limit.high and not e.holds(values)]
    if high := [end for end in above if not ladle.helping(end)]:
        each = (
            f"{end.name} is already too high: it is {_shown(end, values)}, and {melt.grade} allows"
            f" at most {end.limit.high:g}."
            for end in high
        )
        raise InfeasibleError(
            f"{' '.join(each)} No addition takes an element out.",
            argument="grade",
            blocking=[str(end) for end in high],
            too_high=[end.name for end in high],
        )


def _unreachable(
    melt: Melt, specs: Specs, ladle: Ladle, targets: Sequence[Target]
) -> InfeasibleError:
    ends = [end for target in targets for end in target.ends()]
    before, nearest = ladle.values(ladle.nothing), ladle.values(nearest_mix(ladle, targets))
    unmet = [end for end in ends if not end.holds(before)]
    bare = [e for e in unmet if not ladle.most(dict.fromkeys(ladle.helping(e), np.inf)).any()]
    if bare:
        each = (f"{e.name} is {_shown(e, before)}, and {melt.grade} needs {e}." for e in bare)
        cause = "No addition supplies that." if specs.additions else "No additions are specified."
        cause = f"{' '.join(each)} {cause}"
        return InfeasibleError(cause, NO_ADDITIONS, argument="grade", blocking=[*map(str, bare)])
    tight = [str(end) for end in ends if end.room(nearest) < 1e-7]
    return InfeasibleError(
        f"No mix of the additions, of up to {MOST_ADDED:.0%} of the melt, keeps all of"
        f" {listing(tight or map(str, unmet))} for {melt.grade}."
        + _brought_along(specs, ladle, [end for end in ends if ladle.helping(end)], ends, tight),
        "An addition that brings less along may do. None is added only to dilute the melt.",
        argument="grade",
        blocking=tight,
    )


def _brought_along(
    specs: Specs,
    ladle: Ladle,
    minima: Sequence[Target],
    ends: Sequence[Target],
    tight: Sequence[str],
) -> str:
    """Which additions break the `tight` limits, in the cheapest mix for the `minima` alone."""
    if (kg := cheapest_mix(ladle, minima)) is None:
        return ""
    before, after, each = (ladle.values(mix) for mix in (ladle.nothing, kg, np.diag(kg)))
    sentences = []
    for end in (end for end in ends if str(end) in tight and not end.holds(after)):
        raising = end.room(each) < end.room(before)
        if names := [*compress(specs.additions, raising)]:
            sentences.append(
                f" {listing(names)} bring{'s' * (len(names) == 1)} too much {end.name}: the"
                f" cheapest mix for the minima would take it to {_shown(end, after)}."
            )
    return "".join(sentences)


def _shown(end: Target, values: Mapping[str, Any]) -> str:
    return f"{float(end.value(values)):.6g}"
