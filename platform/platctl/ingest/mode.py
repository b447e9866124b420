"""What the user has said about one run of ingest."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from platctl.errors import UsageError


@dataclass(frozen=True)
class Mode:
    """`stored_units` give the unit of values that were stored without one. `suspects` are heats
    whose numbers an earlier source of this run has shown to be reused."""

    replace: bool = False
    append: bool = False
    dry_run: bool = False
    full: bool = False
    accept: bool = False
    remove_doubtful: bool = False
    remove_heats: Collection[str] = ()
    stored_units: Mapping[str, str] = field(default_factory=dict)
    suspects: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        if self.replace and self.append:
            raise UsageError("--replace and --append exclude each other. Give one.")

    @property
    def reads_all(self) -> bool:
        told = self.replace, self.append, self.remove_doubtful, self.remove_heats, self.stored_units
        return self.full or any(told)
