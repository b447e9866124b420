"""Which samples and parameters a dataset is to hold."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Annotated, Any, Literal

import polars as pl
from pydantic import Field, GetPydanticSchema, WrapValidator
from pydantic.dataclasses import dataclass

from platctl.arguments import STRICTNESS, Checked, Day, Names, Seed, Text, give
from platctl.errors import Code, PlatctlError, UsageError, listing
from platctl.plant.spelling import resolve_name

USUAL_INPUTS = 34  # as in the paper
# How `condition=` names the samples that state none.
NO_CONDITION = "none"


def _whole_stays_whole(given: object, validate: Any) -> Any:
    """140 and 140.0 are written differently, and so give different digests."""
    number = validate(given)
    return given if type(given) is int else number


_Number = Annotated[float, WrapValidator(_whole_stays_whole)]
_Names = Annotated[Sequence[str], GetPydanticSchema(lambda _, schema: schema(Names))]
_Inputs = Annotated[
    Literal["auto", "all"] | Annotated[int, Field(ge=1)] | Annotated[_Names, Field(min_length=1)],
    Field(union_mode="left_to_right"),
    give("a number from 1, auto, all, or a list of names"),
]


@dataclass(frozen=True, config=STRICTNESS)
class Request(Checked):
    """What to train on. A field that takes names takes a list of them, or one as a text.

    Attributes:
        dimension: The billet dimension in mm. It is needed where the samples have several.
        grade: Train on this grade alone.
        condition: The test condition, where there are several; "none" for samples without one.
        properties: The properties to predict. By default all that enough heats have.
        since: The first day of casting to use, as a date, a datetime or ISO text.
        until: The last such day.
        parameters: At most so many inputs, "all" that pass the other checks, or exactly the
            named ones. "auto" is the paper's 34, or more where they predict held-out heats better.
        exclude: Parameters to leave out.
        verification: The share of heats that is held out.
        split: Hold out "random" heats, or by "time" the newest. "auto" is by time where the
            heats have times.
        seed: The same seed gives the same model.
        keep: Inputs to take, though they look like results or would lose in the selection.
    """

    dimension: Annotated[_Number, give("a size in mm, such as 140")] | None = None
    grade: Text | None = None
    condition: Text | None = None
    properties: _Names = ()
    since: Day | None = None
    until: Day | None = None
    parameters: _Inputs = "auto"
    exclude: _Names = ()
    verification: Annotated[
        float,
        Field(ge=0, le=0.5),
        WrapValidator(_whole_stays_whole),
        give("a share of heats from 0 to 0.5"),
    ] = 0.15
    split: Annotated[Literal["auto", "random", "time"], give("auto, random or time")] = "auto"
    seed: Seed = 0
    keep: _Names = ()

    def __post_init__(self) -> None:
        if self.split == "time" and not self.verification:
            raise UsageError(
                "`split='time'` needs heats to verify on.",
                "Give `verification=` above 0.",
                code=Code.CONFLICTING_ARGUMENTS,
                argument="verification",
            )

    def record(self) -> dict[str, Any]:
        """The request as plain JSON."""
        return {k: v.isoformat() if isinstance(v, date) else v for k, v in vars(self).items()}

    @staticmethod
    def from_record(record: dict[str, Any]) -> "Request":
        """Older records may hold False for 0, and any empty value for no day."""
        values: dict[str, Any] = {k: int(v) if type(v) is bool else v for k, v in record.items()}
        values |= {day: values[day] or None for day in ("since", "until")}
        return Request(**values)


def choose_samples(
    samples: pl.DataFrame, request: Request
) -> tuple[pl.DataFrame, Request, dict[str, int]]:
    """The samples that meet the request, the request with its open choices settled, and how many
    samples each filter passed over."""
    if samples.is_empty():
        raise PlatctlError(
            "The store holds no lab results.",
            "Load some with `platctl.ingest_file()`, naming the result columns with `properties=`.",
            code=Code.NOT_ENOUGH_DATA,
        )
    passed_over: dict[str, int] = {}

    def keep(name: str, wanted: pl.Expr) -> None:
        nonlocal samples
        kept = samples.filter(wanted)
        if len(kept) < len(samples):
            passed_over[name] = len(samples) - len(kept)
        samples = kept

    if request.grade is not None:
        grade = resolve_name(request.grade, _present(samples["grade"]), "grade", "grade")
        request = replace(request, grade=grade)
        keep("other_grade", pl.col("grade") == grade)
    if request.since or request.until:
        day, is_dated = pl.col("time").dt.date(), samples["time"].count()
        keep("other_period", day.is_between(request.since or date.min, request.until or date.max))
        if samples.is_empty():
            raise PlatctlError(
                f"No sample has a time{' between `since=` and `until=`' if is_dated else ''}.",
                f"{'Widen' if is_dated else 'Drop'} the period, or load the times with `time=`.",
                code=Code.NOT_ENOUGH_DATA,
                argument="since" if request.since else "until",
            )
    request = replace(request, dimension=_dimension(samples, request.dimension))
    if request.dimension is not None:
        # Samples of no known dimension stay in the dataset, where a named rule excludes them.
        keep("other_dimension", (pl.col("dimension") == request.dimension).fill_null(True))
    request = replace(request, condition=_condition(samples, request))
    keep("other_condition", pl.col("condition").eq_missing(request.condition))
    return samples, request, passed_over


def check_dimension(samples: pl.DataFrame, wanted: float | None) -> list[float]:
    """The samples' dimensions, among which must be the one that is wanted."""
    known: list[float] = _present(samples["dimension"])
    if wanted is not None and wanted not in known:
        names = listing(f"{dimension:g}" for dimension in known)
        raise PlatctlError(
            f"No lab sample has dimension {wanted:g} mm.",
            f"Choose from {names}." if known else "They state none: leave out `dimension=`.",
            code=Code.UNKNOWN_NAME,
            argument="dimension",
            candidates=known,
        )
    return known


def _dimension(samples: pl.DataFrame, wanted: float | None) -> float | None:
    known = check_dimension(samples, wanted)
    if wanted is None and len(known) > 1:
        names = listing(f"{dimension:g}" for dimension in known)
        raise _train_apart(f"have several dimensions ({names} mm)", "dimension", known)
    return known[0] if wanted is None and known else wanted


def _condition(samples: pl.DataFrame, request: Request) -> str | None:
    usable = samples.filter(pl.col("dimension").eq_missing(request.dimension), ~pl.col("void"))
    known: list[str] = _present(usable["condition"].fill_null(NO_CONDITION)) or [NO_CONDITION]
    if request.condition is None and len(known) > 1:
        several = f"were tested in several conditions ({listing(known)})"
        raise _train_apart(several, "condition", known)
    chosen = resolve_name(request.condition or known[0], known, "condition", "condition")
    return chosen if chosen in _present(usable["condition"]) else None


def _train_apart(several: str, argument: str, known: list[Any]) -> UsageError:
    return UsageError(
        f"The samples {several}, which train apart.",
        f"Choose one with `{argument}=`.",
        code=Code.AMBIGUOUS,
        argument=argument,
        candidates=known,
    )


def _present(column: pl.Series) -> list[Any]:
    return column.drop_nulls().unique().sort().to_list()
