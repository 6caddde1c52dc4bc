"""How many times a failed model call is retried, and how long to wait before each retry."""

import random
from dataclasses import dataclass

from chat.engine.core.model import ModelError


@dataclass(frozen=True, slots=True)
class Backoff:
    retries: int = 4
    first_delay: float = 0.5
    max_delay: float = 30.0  # Also caps `retry-after`, which a provider may set to hours.

    def delay(self, error: ModelError, retries_made: int) -> float:
        doubled = self.first_delay * 2**retries_made * random.uniform(0.75, 1.25)
        return min(max(doubled, error.retry_after or 0), self.max_delay)
