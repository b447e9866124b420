"""Which samples and parameters a dataset is to hold."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from numbers import Integral
from typing import Any, Literal

import polars as pl

from platctl.errors import PlatctlError, UsageError, listing
from platctl.plant.lists import as_names
from platctl.plant.spelling import resolve_name

# How --condition names the samples that state none.
NO_CONDITION = "none"


@dataclass(frozen=True)
class Request:
    """Where a field takes names, it takes a list, a tuple, or one name as a text."""

    dimension: float | None = None
    grade: str | None = None
    condition: str | None = None
    properties: Sequence[str] = ()
    since: date | None = None
    until: date | None = None
    # At most this many, or "all" that pass the other checks, or exactly the named ones.
    parameters: int | Sequence[str] = 34
    exclude: Sequence[str] = ()
    verification: float = 0.15
    split: Literal["random", "time"] = "random"
    seed: int = 0
    # Inputs to take, though they look like results or would lose in the selection.
    keep: Sequence[str] = ()

    def __post_init__(self) -> None:
        for name in ("properties", "exclude", "keep"):
            object.__setattr__(self, name, as_names(getattr(self, name)))
        object.__setattr__(self, "parameters", _count_or_names(self.parameters))
        if not 0 <= self.verification <= 0.5:
            raise UsageError(
                f"--verification is {self.verification:g}. Give a share of heats from 0 to 0.5."
            )
        if self.split not in ("random", "time"):
            raise UsageError(f"--split is {self.split}. Give random or time.")
        if self.split == "time" and not self.verification:
            raise UsageError("--split time needs heats to verify on. Give --verification above 0.")
        if not 0 <= self.seed < 2**32:
            raise UsageError(f"--seed is {self.seed}. Give a whole number from 0 to {2**32 - 1}.")

    def record(self) -> dict[str, Any]:
        return {k: v.isoformat() if isinstance(v, date) else v for k, v in vars(self).items()}

    @staticmethod
    def from_record(record: dict[str, Any]) -> "Request":
        values = dict(record)
        for key in ("since", "until"):
            values[key] = values[key] and date.fromisoformat(values[key])
        return Request(**values)


def _count_or_names(given: object) -> int | Sequence[str]:
    if isinstance(given, str) and given == "all":
        return given
    if isinstance(given, Integral) and int(given) >= 1:
        return int(given)
    if isinstance(given, Iterable) and (names := as_names(given)):
        return names
    raise UsageError("--parameters takes a number from 1, all, or a list of names.")


def choose_samples(
    samples: pl.DataFrame, request: Request
) -> tuple[pl.DataFrame, Request, dict[str, int]]:
    """The samples that meet the request, the request with its open choices settled, and how many
    samples each filter passed over."""
    if samples.is_empty():
        raise PlatctlError(
            "The store holds no lab results. Load some with `platctl ingest`, naming the result"
            " columns with --property."
        )
    passed_over: dict[str, int] = {}

    def keep(name: str, wanted: pl.Expr) -> None:
        nonlocal samples
        kept = samples.filter(wanted)
        if len(kept) < len(samples):
            passed_over[name] = len(samples) - len(kept)
        samples = kept

    if request.grade is not None:
        grade = resolve_name(request.grade, _present(samples["grade"]), "grade")
        request = replace(request, grade=grade)
        keep("other_grade", pl.col("grade") == grade)
    if request.since or request.until:
        day = pl.col("time").dt.date()
        keep("other_period", day.is_between(request.since or date.min, request.until or date.max))
        if samples.is_empty():
            raise PlatctlError(
                "No sample has a time between --since and --until. Widen the period, or load the"
                " times with --time."
            )
    request = replace(request, dimension=_dimension(samples, request.dimension))
    if request.dimension is not None:
        # Samples of no known dimension stay in the dataset, where a named rule excludes them.
        keep("other_dimension", (pl.col("dimension") == request.dimension).fill_null(True))
    request = replace(request, condition=_condition(samples, request))
    keep("other_condition", pl.col("condition").eq_missing(request.condition))
    return samples, request, passed_over


def _dimension(samples: pl.DataFrame, wanted: float | None) -> float | None:
    known: list[float] = _present(samples["dimension"])
    names = listing(f"{dimension:g}" for dimension in known)
    if wanted is not None and wanted not in known:
        remedy = f"Choose from {names}." if known else "They state none: leave out --dimension."
        raise PlatctlError(f"No lab sample has dimension {wanted:g} mm. {remedy}")
    if wanted is None and len(known) > 1:
        raise UsageError(
            f"The samples have several dimensions ({names} mm), which train apart."
            " Choose one with --dimension."
        )
    return known[0] if wanted is None and known else wanted


def _condition(samples: pl.DataFrame, request: Request) -> str | None:
    usable = samples.filter(pl.col("dimension").eq_missing(request.dimension), ~pl.col("void"))
    known: list[str] = _present(usable["condition"].fill_null(NO_CONDITION)) or [NO_CONDITION]
    if request.condition is None and len(known) > 1:
        raise UsageError(
            f"The samples were tested in several conditions ({listing(known)}), which train apart."
            " Choose one with --condition."
        )
    chosen = resolve_name(request.condition or known[0], known, "condition")
    return chosen if chosen in _present(usable["condition"]) else None


def _present(column: pl.Series) -> list[Any]:
    return column.drop_nulls().unique().sort().to_list()
