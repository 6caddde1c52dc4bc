"""Changes to a request's body that get past a model's refusal of it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Fix(ABC):
    @abstractmethod
    def apply(self, body: Json) -> list[str]:
        """Changes the body in place. Returns the names of the settings that were lost."""

    @property
    def is_remembered(self) -> bool:
        """Whether the model's later requests need it too."""
        return True


@dataclass(frozen=True)
class LeaveOut(Fix):
    """Removes a field when it has this value. The model may accept another."""

    field: str
    value: str  # Its `repr`, since a list cannot be hashed.
    setting: str

    def apply(self, body: Json) -> list[str]:
        if self.field not in body or repr(body[self.field]) != self.value:
            return []
        del body[self.field]
        return [self.setting]
