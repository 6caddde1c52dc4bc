"""Interactive tools: a template and a form, whose submission is the call's result."""

from dataclasses import dataclass
from typing import Any

from django import forms

from chat.engine.agents.agent import Context
from chat.engine.core.tools import Tool


class CardForm(forms.Form):
    def __init__(self, data: Any = None, *, shown: dict[str, Any]) -> None:
        super().__init__(data)
        self.shown = shown

    def result(self) -> Any:
        """What the model is told. Called on a valid form."""
        return self.cleaned_data


@dataclass(kw_only=True)
class Card(Tool):
    form: type[CardForm]

    def show(self, context: Context, arguments: dict[str, Any]) -> dict[str, Any]:
        """Returns what the card shows, which is stored. Raise `ToolError` to refuse the call."""
        return arguments

    def on_answer(self, context: Context, shown: dict[str, Any], result: Any) -> None:
        """Runs in the transaction that records the result."""
