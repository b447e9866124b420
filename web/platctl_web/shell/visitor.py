"""Who is asking. The guard puts one into each request's state."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Visitor:
    name: str
    role: str

    @property
    def may_write(self) -> bool:
        return self.role == "write"

    def may_cancel(self, author: str) -> bool:
        return self.may_write or author == self.name
