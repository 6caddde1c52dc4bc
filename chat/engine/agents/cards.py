"""Interactive tools: a template and a form, whose submission is the call's result."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django import forms

from chat.engine.agents.agent import Context
from chat.engine.core.tools import Tool
from chat.engine.errors import Refusal
from chat.models import Attachment


class CardForm(forms.Form):
    def __init__(self, data: Any = None, *, shown: dict[str, Any]) -> None:
        super().__init__(data)
        self.shown = shown

    def result(self) -> Any:
        """Returns what the model is told. Called on a valid form."""
        return self.cleaned_data


@dataclass(kw_only=True)
class Card(Tool):
    form: type[CardForm]

    def show(self, context: Context, arguments: dict[str, Any]) -> dict[str, Any]:
        """Returns what the card shows, which is stored. Raise `ToolError` to refuse the call."""
        return arguments

    def as_text(self, shown: dict[str, Any]) -> str:
        """Returns Markdown that a client of the HTTP API is sent as text, before the call."""
        return ""

    def takes_files(self, shown: dict[str, Any]) -> bool:
        """Returns whether the card's form can post `files`."""
        return False

    def read_submission(
        self, context: Context, shown: dict[str, Any], data: Any, files: Sequence[Attachment] = ()
    ) -> Any:
        """Checks what the card posted and returns the call's result, or raises `Refusal`."""
        form = self.form(data, shown=shown)
        if not form.is_valid():
            raise Refusal(" ".join(str(error) for errors in form.errors.values() for error in errors))
        return form.result()

    def on_answer(self, context: Context, shown: dict[str, Any], result: Any) -> None:
        """Runs in the transaction that records the result."""
