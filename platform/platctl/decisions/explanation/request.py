"""A request to explain a stored heat or sample."""

from pydantic.dataclasses import dataclass

from platctl.arguments import STRICTNESS, Names, Text
from platctl.decisions.question import SampleQuestion, conflict


@dataclass(frozen=True, kw_only=True, config=STRICTNESS)
class ExplainRequest(SampleQuestion):
    """The arguments of `explain`, checked. Ask with `explain(store, **vars(request))`."""

    billet: Text | None = None
    properties: Names = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.billet is not None and self.row is not None:
            raise conflict("A row has its own billet.", "Leave out `billet=`.", "billet")
        if self.billet is not None and self.heat is None:
            raise conflict("A billet is named within its heat.", "Add `heat=`.", "heat")
