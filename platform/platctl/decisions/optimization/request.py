"""A request to optimise: where it starts, what may vary, and what is wanted."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import Field
from pydantic.dataclasses import dataclass

from platctl.arguments import STRICTNESS, Names, Text, give
from platctl.decisions.question import SampleQuestion, conflict
from platctl.errors import Code, UsageError
from platctl.mentions import Argument
from platctl.plant.specs import finite_number

_MOST_VARIED = 12

Costs = Annotated[Mapping[Text, float | Text], give('each parameter\'s price, like {"V": 30}')]
Confidence = Annotated[float, Field(ge=0.5, lt=1), give("0.5 or more and under 1, like 0.9")]


@dataclass(frozen=True, kw_only=True, config=STRICTNESS)
class OptimizeRequest(SampleQuestion):
    """The arguments of `optimize`, checked. Ask with `optimize(store, **vars(request))`."""

    vary: Names
    grade: Text | None = None
    costs: Costs | None = None
    maximize: Names = ()
    minimize: Names = ()
    confidence: Confidence = 0.9

    def __post_init__(self) -> None:
        super().__post_init__()
        self.prices()
        if self.grade is not None and (self.heat is not None or self.names_a_sample):
            raise conflict("A heat or a sample has its own grade.", "Leave out `grade=`.", "grade")
        if len([*self.maximize, *self.minimize]) > 2:
            remedy = "Keep two, and turn the others into limits with `require=`."
            raise conflict(
                "`maximize=` and `minimize=` take at most two goals.", remedy, "maximize"
            )
        if not 0 < (count := len([*self.vary])) <= _MOST_VARIED:
            raise UsageError(
                f"`vary=` names {count or 'no'} parameters.",
                f"Give 1 to {_MOST_VARIED}, like V or Cr=0.9:1.2.",
                code=Code.INVALID_ARGUMENT,
                argument="vary",
            )

    def prices(self) -> dict[str, float]:
        costs = (self.costs or {}).items()
        return {name: finite_number(cost, Argument("costs", name)) for name, cost in costs}
