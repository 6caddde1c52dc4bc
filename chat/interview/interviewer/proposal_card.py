"""`proposeAnswers`: the model reads answers out of a file, and none is stored until the person agrees."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from django import forms
from django.utils.translation import gettext as _
from pydantic import BaseModel, Field

from chat.agents import Card, CardForm, Context, ToolError, quote
from chat.interview.answers import storing
from chat.interview.answers.answer_sheet import AnswerSheet, sheet_of
from chat.interview.answers.rows import Row
from chat.interview.interviewer.events import CardAnswered, Shown
from chat.interview.interviewer.quotes import pattern_for
from chat.interview.interviewer.records import read_value
from chat.interview.interviewer.state import Change
from chat.interview.interviewer.transitions import carry_out, withdraw_stale_cards
from chat.interview.models import Answer, Interview
from chat.interview.question_types.base.fields import Line
from chat.interview.reading.outcomes import Unclear, Value


class Proposed(BaseModel):
    key: str = Field(max_length=500, description="The question's key.")
    passage: Line = Field(
        min_length=1, max_length=1000, description="The file's words that give it, copied exactly. Brief."
    )
    value: str | bool | int | float | list[str] = Field(description="As for recordAnswers.")


class ProposeAnswersInput(BaseModel):
    lead: str | None = Field(None, description="A sentence shown above the card.")
    answers: list[Proposed] = Field(min_length=1, max_length=200)


class ProposalForm(CardForm):
    """Accepts the proposed answers.

    Nothing is ticked at first: one tap takes them all, and a tick leaves one out.
    """

    without = forms.Field(required=False, widget=forms.CheckboxSelectMultiple)
    use = forms.CharField(required=False)

    def clean(self) -> dict[str, Any]:
        keys = [answer["key"] for answer in self.shown["answers"]]
        without, use = self.cleaned_data["without"] or (), self.cleaned_data.get("use")
        if use not in ("these", "none") or not set(without) <= set(keys):
            raise forms.ValidationError(_("That is not one of the options on this card."))
        confirmed = [key for key in keys if use == "these" and key not in without]
        return {"confirmed": confirmed, "declined": [key for key in keys if key not in confirmed]}

    def result(self) -> dict[str, Any]:
        return self.cleaned_data | ({"not shown": self.shown["dropped"]} if self.shown["dropped"] else {})


@dataclass(kw_only=True)
class ProposalCard(Card):
    name: str = "proposeAnswers"
    description: str = (
        "Shows the person the answers that a file of theirs gives, and waits while they confirm them or "
        "leave some out. The server checks every value, and stores those that are confirmed."
    )
    input_model: type[BaseModel] = ProposeAnswersInput
    says: str = "lead"
    template: str = "interview/interviewer/proposal.html"
    form: type[CardForm] = ProposalForm

    def show(self, context: Context, arguments: dict[str, Any]) -> dict[str, Any]:
        interview, text = Interview.of(context.conversation), _text_of_files(context)
        sheet, shown, dropped = sheet_of(interview), [], {}
        # In the journey's order, since one answer can make a later question apply.
        for proposed in sorted(
            arguments["answers"], key=lambda answer: sheet.spec.outline.sort_key(answer["key"])
        ):
            try:
                row, value = _read(sheet, proposed, text)
            except ToolError as problem:
                dropped[proposed["key"]] = str(problem)
                continue
            sheet = sheet.with_answer(storing.draft_answer(row, value))
            words = {"label": row.label, "shown": row.question.show(value.value)}
            shown.append({**proposed, "value": value.value, **words})
        if not shown:
            raise ToolError(f"Nothing was shown: {quote(dropped)}")
        carry_out(interview, Shown(""))  # What is typed past this card answers no question.
        interview.save_with_conversation()
        return {
            "lead": arguments["lead"],
            "question": _("Are these answers from your file right?"),
            "answers": shown,
            "dropped": dropped,
        }

    def on_answer(self, context: Context, shown: dict[str, Any], result: Any) -> None:
        interview = Interview.of(context.conversation)
        changes = [
            Change(path=one["key"], value=one["value"], said=one["passage"], source=Answer.Source.FILE)
            for one in shown["answers"]
            if one["key"] in result["confirmed"]
        ]
        withdraw_stale_cards(interview, carry_out(interview, CardAnswered(changes=changes)), but=shown)
        interview.save_with_conversation()


proposal_card = ProposalCard()


def _text_of_files(context: Context) -> str | None:
    """Returns the text of the files that were sent, or None if any is an image or a PDF.

    The model sees words in those that the server cannot.
    """
    conversation = context.conversation
    inputs = conversation.inputs.filter(private=False)
    sent = {part["id"] for parts in inputs.values_list("files", flat=True) for part in parts}
    files = list(conversation.attachments.filter(pk__in=sent - conversation.files_left_out.keys()))
    if not files:
        raise ToolError("There is no file. Record what the person typed with recordAnswers.")
    if any(file.media_type != "text/plain" for file in files):
        return None
    texts = []
    for file in files:
        with suppress(OSError):  # The storage has lost it, so no passage can be from it.
            texts.append(file.read().decode())
    return "\n".join(texts)


def _read(sheet: AnswerSheet, proposed: dict[str, Any], text: str | None) -> tuple[Row, Value]:
    row = sheet.row(proposed["key"])
    if row is None or row.is_private:
        raise ToolError("There is no such question, or it does not apply.")
    if row.answer:
        raise ToolError("It is already settled, or proposed twice.")
    if row.question.needs_the_person or row.question.verbatim or row.follows:
        raise ToolError("Only the person can answer this, on its card.")
    if text is not None and not pattern_for(proposed["passage"]).search(text):
        raise ToolError("That passage is not in the file. Copy its words exactly.")
    reading = row.accept(read_value(row.question, proposed["value"]))
    if not isinstance(reading, Value):
        raise ToolError(f"Unclear. Ask: {reading.question}" if isinstance(reading, Unclear) else "No value.")
    return row, reading
