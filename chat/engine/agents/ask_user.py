"""The `askUser` card: a question with options to tap."""

import re
from dataclasses import dataclass
from typing import Annotated, Any

from django import forms
from django.core.validators import ProhibitNullCharactersValidator
from django.utils.translation import gettext as _
from pydantic import AfterValidator, BaseModel, Field

from chat.engine.access.text_limits import clean_text
from chat.engine.agents.agent import Context
from chat.engine.agents.cards import Card, CardForm
from chat.engine.core.text import is_blank
from chat.engine.core.tools import ToolError

_OTHER = re.compile(r"(other|something else)\W*(\(?please specify\)?|\(?specify\)?)?", re.IGNORECASE)


def _one_line(text: str) -> str:
    if is_blank(text):
        raise ValueError("must not be blank")
    return " ".join(text.split())


Line = Annotated[str, AfterValidator(_one_line)]


class Option(BaseModel):
    label: Line = Field(max_length=200, description="A few words.")
    description: str | None = Field(None, max_length=500, description="Only if the label needs it.")


class AskUserInput(BaseModel):
    lead: str | None = Field(
        None, description="A sentence shown above the card. Put here, not in prose, what must be read first."
    )
    question: Line = Field(max_length=1000)
    options: list[Option] = Field(min_length=2, max_length=6, description="2 to 6 distinct options.")
    multiSelect: bool = Field(False, description="Whether several options can be picked.")
    fieldName: str = Field("", max_length=200, description="What the answer is for, such as primaryGoal.")


class TypedText(forms.CharField):
    """A text field that replaces NUL characters, which Django's own field would refuse."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.validators = [v for v in self.validators if not isinstance(v, ProhibitNullCharactersValidator)]

    def to_python(self, value: Any) -> str:
        return clean_text(value or "")


class AskUserForm(CardForm):
    selected = forms.Field(required=False, widget=forms.CheckboxSelectMultiple)
    other = TypedText(required=False)
    skip = forms.BooleanField(required=False)

    def clean(self) -> dict[str, Any]:
        picked, other = set(self.cleaned_data["selected"] or ()), self.cleaned_data["other"]
        labels = [option["label"] for option in self.shown["options"]]
        if not picked.issubset(labels) or (other and not self.shown["allowOther"]):
            raise forms.ValidationError(_("That is not one of the options on this card."))
        if len(picked) > 1 and not self.shown["multiSelect"]:
            raise forms.ValidationError(_("Pick just one option."))
        if self.cleaned_data["skip"]:
            if not self.shown["allowSkip"]:
                raise forms.ValidationError(_("This question cannot be skipped."))
            picked = set()
        elif not picked and not other:
            raise forms.ValidationError(
                _("Pick an option, or type your own.") if self.shown["allowOther"] else _("Pick an option.")
            )
        return {**self.cleaned_data, "selected": [label for label in labels if label in picked]}

    def result(self) -> dict[str, Any]:
        result = {"fieldName": self.shown["fieldName"], "selected": self.cleaned_data["selected"]}
        if self.cleaned_data["other"]:
            result["other"] = self.cleaned_data["other"]
        if self.cleaned_data["skip"]:
            result["skipped"] = True
        return result


@dataclass(kw_only=True)
class AskUser(Card):
    name: str = "askUser"
    description: str = (
        "Shows the person a question with options to tap, and waits for the answer. Use it whenever the "
        "answer is likely to be one of a few; ask open questions in prose. The card adds an Other option "
        "for typing, so do not list one. The result has the labels picked and any text typed."
    )
    input_model: type[BaseModel] = AskUserInput
    says: str = "lead"
    template: str = "chat/cards/ask_user.html"
    form: type[CardForm] = AskUserForm

    def show(self, context: Context, arguments: dict[str, Any]) -> dict[str, Any]:
        options = {o["label"]: o for o in arguments["options"] if not _OTHER.fullmatch(o["label"])}
        if not options:
            raise ToolError("options: list real options. The card adds Other itself.")
        return {**arguments, "options": list(options.values()), "allowOther": True, "allowSkip": False}


ask_user = AskUser()
