from typing import NamedTuple


class Loss(NamedTuple):
    """Something in a form that its journey does not have."""

    where: str  # The question, by its words and its identifier in the source, or else a part of the form.
    what: str

    def __str__(self) -> str:
        return f"{self.where}: {self.what}"
