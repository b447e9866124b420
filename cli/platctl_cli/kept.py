"""What a command hands over and says, which is kept while --save asks for a workbook."""

from contextvars import ContextVar
from dataclasses import dataclass, field

import platctl


@dataclass
class Kept:
    answer: "platctl.Worksheet | None" = None
    beside: "list[platctl.Worksheet]" = field(default_factory=list)
    facts: dict[str, object] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


KEPT: ContextVar[Kept | None] = ContextVar("kept", default=None)
