"""Reading a formula or a constraint into steps of arithmetic. Nothing that a user types is run."""

import math
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from platctl.errors import Code, UsageError, listing, suggestion
from platctl.mentions import Argument
from platctl.plant.formula_words import Word, fault, needs_quotes, words_of
from platctl.plant.formulas import BUILT_IN, Constraint, Formula, formula_name
from platctl.plant.spelling import spelled

# A plant that leaves one of the other elements blank does not add it. Every steel has these.
_IN_EVERY_STEEL = ("C", "Mn")

_OPERATORS = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide}
_FUNCTIONS: dict[str, np.ufunc] = {
    "sqrt": np.sqrt,
    "ln": np.log,
    "log10": np.log10,
    "exp": np.exp,
    "abs": np.absolute,
    "min": np.minimum,
    "max": np.maximum,
}
_MOST_CHARACTERS = 1000
_MOST_STEPS = 2000
_DEEPEST = 30

# In postfix order: a number, a parameter's name, or what to do with the values before it.
_Steps = list[float | str | np.ufunc]


def parse_formula(
    text: str, named: Mapping[str, str], known: Collection[str] | None = None
) -> Formula:
    """`named` has the text of the plant's own formulas, and `known` the parameters that it records.

    A formula's name means the formula, though the plant records a number of that name too: the
    record would not follow a changed element. In quotes it means the record. An error's cause
    starts in lower case, for the caller to put the formula's place before it.
    """
    reader = _Reader(text, _Names(named, known))
    formula = reader.formula()
    reader.finish()
    return formula


def parse_constraint(
    text: str,
    named: Mapping[str, str],
    known: Collection[str] | None = None,
    argument: str = "constraints",
) -> Constraint:
    """A text like `Mn >= 2.5*C` or `0.3 <= C + Mn/6 <= 0.45`, with names as in `parse_formula`."""
    with placed(Argument(argument, text)):
        reader = _Reader(text, _Names(named, known))
        sides, signs = [reader.formula()], []
        while sign := reader.take("<=", ">=", "="):
            signs.append(sign)
            sides.append(reader.formula())
        reader.finish()
        if "=" in signs:
            raise fault("no heat hits a value exactly.", "Give a band, like 0.40 <= CEV <= 0.42.")
        if len(set(signs)) != 1 or len(signs) > 2:
            raise fault(
                "this is not one limit or one band.",
                'Write it in quotes, like "Mn >= 2.5*C" or "0.3 <= CEV <= 0.43".',
            )
        constraint = Constraint(text.strip(), tuple(sides if "<=" in signs else sides[::-1]))
        if not constraint.names:
            raise fault("it names no parameter.", 'Write it like "Mn >= 2.5*C".')
        ends = [float(side.value({})) for side in constraint.sides if not side.names]
        if ends != sorted(ends):
            raise fault("no value lies between its ends.", "Swap them.")
    return constraint


@contextmanager
def placed(place: Argument) -> Iterator[None]:
    """Tells which argument held a faulty formula."""
    try:
        yield
    except UsageError as error:
        raise UsageError(
            f"{place}: {error.cause}",
            error.remedy,
            code=error.code,
            argument=place.name,
            candidates=error.candidates,
        ) from None


@dataclass(frozen=True)
class _Names:
    named: Mapping[str, str]
    known: Collection[str] | None  # None takes any name for a parameter
    inside: tuple[str, ...] = ()  # the named formulas that are being read, outermost first

    @property
    def all(self) -> list[str]:
        return [*(self.known or ()), *self.named, *BUILT_IN]

    def recorded(self, typed: str) -> str | None:
        if self.known is None:
            return typed
        return name if (name := spelled(typed, self.known)) in self.known else None


class _Reader:
    """Recursive descent, with a method for each level of precedence."""

    def __init__(self, text: str, names: _Names, depth: int = 0) -> None:
        if len(text) > _MOST_CHARACTERS:
            raise fault(f"it has over {_MOST_CHARACTERS:,} characters.", "Shorten it.")
        self.text, self.names, self.depth = text.strip(), names, depth
        self.words = words_of(text, names.all)[::-1]
        self.left_out: list[str] = []

    @property
    def next(self) -> Word:
        return self.words[-1]

    def take(self, *signs: str) -> str | None:
        return self.words.pop().text if self.next.is_sign(*signs) else None

    def formula(self) -> Formula:
        steps = self._sum()
        return Formula(self.text, tuple(steps), tuple(dict.fromkeys(self.left_out)))

    def finish(self) -> None:
        if self.next.is_sign(")"):
            raise fault("a bracket is closed that was never opened.", "Check the brackets.")
        if self.next.is_sign("<=", ">=", "="):
            raise fault(f"a formula has no {self.next.text}.", "Write it like Mn / S.")
        if self.next.is_sign(","):
            raise fault("a comma stands outside min() and max().", "Give one formula at a time.")
        if self.next.kind != "end":
            # Not taken for a product, since the C of `finish_temp <= 900 C` is no carbon.
            raise fault(
                f"a sign is missing before {self.next.text}.",
                "Put one of + - * / there, and write numbers without units.",
            )

    def _sum(self) -> _Steps:
        steps = self._product()
        while sign := self.take("+", "-"):
            steps = _applied(_OPERATORS[sign], steps, self._product())
        return steps

    def _product(self) -> _Steps:
        steps = self._signed()
        while sign := self.take("*", "/"):
            steps = _applied(_OPERATORS[sign], steps, self._signed())
        return steps

    def _signed(self) -> _Steps:
        self.depth += 1
        if self.depth > _DEEPEST:
            raise fault(f"it is nested over {_DEEPEST} deep.", "Write it more simply.")
        if sign := self.take("+", "-"):
            steps = _applied(np.negative if sign == "-" else np.positive, self._signed())
        else:
            steps = self._value()
            if self.take("^"):
                steps = _applied(np.power, steps, self._signed())
        self.depth -= 1
        return steps

    def _value(self) -> _Steps:
        word = self.words.pop()
        if word.kind == "number":
            return _constant(float(word.text))
        if word.is_sign("("):
            steps = self._sum()
            self._close()
            return steps
        if word.kind == "name" and self.next.is_sign("("):
            return self._call(word.text)
        if word.kind in ("name", "quoted"):
            return self._name(word)
        where = "at the end" if word.kind == "end" else f"before {word.text}"
        raise fault(f"a number or a name is missing {where}.", "Complete the formula.")

    def _close(self) -> None:
        if self.next.kind == "end" or self.next.is_sign("<=", ">=", "="):
            raise fault("a bracket is never closed.", "Check the brackets.")
        if not self.take(")"):
            self.finish()

    def _call(self, name: str) -> _Steps:
        if (function := _FUNCTIONS.get(name.lower())) is None:
            remedy = f"Use * to multiply, or one of {listing(_FUNCTIONS)}."
            raise fault(f"{name}() is no function.", self._lacking_quotes() or remedy)
        self.take("(")
        steps = self._sum()
        if function.nin == 1:
            steps = _applied(function, steps)
        elif not self.next.is_sign(","):
            raise fault(f"{name}() needs two values.", f"Write it like {name}(0, Ti - 3.42*N).")
        while function.nin == 2 and self.take(","):
            steps = _applied(function, steps, self._sum())
        self._close()
        return steps

    def _name(self, word: Word) -> _Steps:
        names = self.names
        formula, recorded = formula_name(word.text, names.named), names.recorded(word.text)
        if names.inside and names.inside[-1] not in names.named:
            # Within a built-in formula. By its exact symbol: `v` may well be a speed.
            if names.known is None or word.text in names.known:
                return [word.text] if word.text in _IN_EVERY_STEEL else [word.text, 0.0, np.fmax]
            self.left_out.append(word.text)
            return [0.0]
        if recorded and (formula is None or (word.kind == "quoted" and names.known is not None)):
            return [recorded]
        if formula is None:
            raise self._unknown(word.text)
        lacking = [e for e in _IN_EVERY_STEEL if names.known is not None and e not in names.known]
        if formula in names.named or not lacking:
            return self._named(formula)
        if recorded:
            return [recorded]
        raise fault(
            f"{formula} needs {' and '.join(lacking)}, which the store does not record.",
            "Write your own formula with the store's names, under [formulas].",
        )

    def _named(self, name: str) -> _Steps:
        names = self.names
        if name in names.inside:
            circle = " → ".join((*names.inside[names.inside.index(name) :], name))
            raise fault(
                f"{name} is defined by itself: {circle}.",
                "Break the circle. A name in quotes means the recorded parameter.",
            )
        within = _Names(names.named, names.known, (*names.inside, name))
        reader = _Reader(names.named.get(name, BUILT_IN.get(name, "")), within, self.depth)
        formula = reader.formula()
        reader.finish()
        self.left_out += formula.left_out
        return list(formula.steps)

    def _unknown(self, typed: str) -> UsageError:
        known = self.names.all
        remedy = suggestion(typed, known)
        if typed.lower() in ("ppm", "mpa", "mm", "wt"):
            remedy = "Write numbers in the store's units, without the unit: 5 ppm is 0.0005."
        return UsageError(
            f"the store has no numeric parameter or formula {typed}.",
            self._lacking_quotes() or remedy,
            code=Code.UNKNOWN_NAME,
            candidates=known,
            name=typed,
        )

    def _lacking_quotes(self) -> str | None:
        known, text = self.names.all, self.text.casefold()
        for name in known:
            is_bare = re.search(rf"(?<![\w.'\"“]){re.escape(name.casefold())}(?![\w.])", text)
            if is_bare and needs_quotes(name, known):
                return f"Put the name in quotes: '{name}'."
        return None


def _applied(function: np.ufunc, *operands: _Steps) -> _Steps:
    """Numbers are worked out at once, so that what can never be computed is refused here."""
    numbers = [o[0] if len(o) == 1 and isinstance(o[0], float) else None for o in operands]
    if function is np.divide and numbers[1] == 0:
        raise fault("it divides by zero.", "Check what stands under the division.")
    if None not in numbers:
        with np.errstate(all="ignore"):
            return _constant(float(function(*np.array(numbers))))
    steps = [*(step for operand in operands for step in operand), function]
    if len(steps) > _MOST_STEPS:
        raise fault(f"written out, it has over {_MOST_STEPS:,} terms.", "Write it more simply.")
    return steps


def _constant(value: float) -> _Steps:
    if not math.isfinite(value):
        raise fault("a number in it is too large, or undefined.", "Check its powers and roots.")
    return [value]
