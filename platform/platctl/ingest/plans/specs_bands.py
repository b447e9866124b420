"""Reading the band that a limit is for, such as `16 < thickness <= 40`. It is never run."""

import math
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations

from platctl.errors import UsageError, listing, suggestion
from platctl.ingest.plans.specs_checks import fault
from platctl.plant import formula_words
from platctl.plant.bands import DIMENSION, Band, Span, band_names
from platctl.plant.formula_words import Word, needs_quotes, words_of
from platctl.plant.formulas import DECIMALS
from platctl.plant.names import split_unit
from platctl.plant.quantities import Quantity, Step
from platctl.plant.spelling import spelled

_LIKE = 'Write it like "thickness <= 16" or "16 < thickness <= 40", without units.'
_MOST_CHARACTERS, _MOST_NAMES, _MOST_BANDS = 1000, 3, 100


def read_band(
    place: str,
    where: str | None,
    dimension: float | None,
    parameters: Collection[Quantity],
    properties: Collection[Quantity],
) -> Band:
    known = {each.name: each for each in (*parameters, Quantity(DIMENSION, Step.OTHER, "mm", 0))}
    spans = [] if dimension is None else [Span(DIMENSION, dimension, dimension, True, True)]
    try:
        if where is not None:
            if len(where) > _MOST_CHARACTERS:
                raise formula_words.fault("it is too long.", _LIKE)
            words = words_of(where, [*known, *(each.name for each in properties)])[:-1]
            spans += [s for clause in _clauses(words) for s in _spans(clause, known, properties)]
    except UsageError as error:
        remedy = error.remedy if "+ - * /" not in error.remedy else _LIKE
        raise fault(f'{place}: in "{where}", {error.cause}', remedy, field="band") from None
    for span in spans:
        _check_possible(place, span, known[span.name])
    if (band := Band.of(*spans)).is_empty:
        cause = f'{place}: no steel lies in "{where}"' + f" at {dimension or 0:g} mm" * bool(
            dimension
        )
        raise fault(f"{cause}.", "Put the lower end first, and check the signs.", field="band")
    return band


def check_bands(place: str, bands: Sequence[Band]) -> None:
    """Those of one limit."""
    if len(bands) > _MOST_BANDS or len(band_names(bands)) > _MOST_NAMES:
        raise fault(
            f"{place} has {len(bands)} bands, by {listing(band_names(bands))}.",
            f"Give at most {_MOST_BANDS}, by at most {_MOST_NAMES} parameters.",
            field="band",
        )
    for first, second in combinations(bands, 2):
        if not (first or second):
            remedy = "Keep one, or say with where or dimension which steel each is for."
            raise fault(f"{place} has two limits without a band.", remedy, field="band")
        if first and second and not (both := first & second).is_empty:
            raise fault(
                f'{place}: the bands "{first}" and "{second}" overlap, at {both}.',
                "Give each piece of steel one band: where one ends with <=, start the next with <.",
                field="band",
            )


def _clauses(words: list[Word]) -> Iterator[list[Word]]:
    """The parts between `and`s, with each minus joined to its number."""
    clause: list[Word] = []
    for word in words:
        if word.kind == "name" and word.text.casefold() == "and":
            yield clause
            clause = []
        elif word.kind == "number" and clause and clause[-1].is_sign("-"):
            clause[-1] = Word("number", f"-{word.text}")
        else:
            clause.append(word)
    yield clause


def _spans(
    words: list[Word], known: dict[str, Quantity], properties: Collection[Quantity]
) -> Iterator[Span]:
    sides, signs = words[::2], words[1::2]
    at = next((at for at, side in enumerate(sides) if side.kind in ("name", "quoted")), None)
    is_sound = len(words) in (3, 5) and all(sign.is_sign("<=", ">=", "=") for sign in signs)
    if at is None or not is_sound or (len(sides) == 3 and at != 1):
        quoted = [name for name in known if needs_quotes(name, known)]
        quotes = f" A name such as '{quoted[0]}' needs its quotes." if quoted else ""
        raise formula_words.fault("this is no band.", _LIKE + quotes)
    quantity = _quantity(sides[at].text, known, properties)
    name, others = quantity.name, [side for side in sides if side is not sides[at]]
    if quantity.is_text:
        if len(words) > 3 or not signs[0].is_sign("=") or not others[0].text.strip():
            raise formula_words.fault(f"{name} holds texts.", f"Write it like {name} = 'T'.")
        yield Span(name, level=others[0].text.strip())
        return
    if len({sign.text for sign in signs}) > 1:
        raise formula_words.fault("its signs point different ways.", _LIKE)
    for position, (sign, side) in enumerate(zip(signs, others, strict=True)):
        if side.kind != "number" or not math.isfinite(end := float(side.text)):
            raise formula_words.fault(f"{side.text} is no number.", _LIKE)
        end = round(end, DECIMALS)
        if sign.is_sign("="):
            yield Span(name, end, end, has_low=True, has_high=True)
        elif sign.is_sign("<=") == (position < at):
            yield Span(name, low=end, has_low=not sign.is_strict)
        else:
            yield Span(name, high=end, has_high=not sign.is_strict)


def _quantity(typed: str, known: dict[str, Quantity], properties: Collection[Quantity]) -> Quantity:
    if (name := spelled(typed, known)) in known:
        return known[name]
    if len(alike := [n for n in known if split_unit(n)[0].casefold() == typed.casefold()]) == 1:
        return known[alike[0]]
    if typed.casefold() in (each.name.casefold() for each in properties):
        remedy = "A band is on the dimension or on a parameter, such as the thickness."
        raise formula_words.fault(f"{typed} is a lab result.", remedy)
    raise formula_words.fault(f"the store has no parameter {typed}.", suggestion(typed, known))


def _check_possible(place: str, span: Span, quantity: Quantity) -> None:
    low = -math.inf if quantity.low is None else min(quantity.low, 0)
    high = math.inf if quantity.high is None else quantity.high
    if span.level is None and (span & Span(span.name, low, high, True, True)).is_empty:
        allowed = f"{low:g} to {high:g} {quantity.unit or 'in its own unit'}"
        cause = f"{place}: no steel has {span}; allowed {allowed}."
        raise fault(cause, "Is the unit right?", field="band")
