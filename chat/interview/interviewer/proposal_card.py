"""`proposeAnswers`: the model reads answers out of a file, and none is stored until the person agrees."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from django import forms
from django.utils.translation import gettext as _
from pydantic import BaseModel, Field

from chat.agents import Card, CardForm, Context, ToolError, quote
from chat.interview.answers import storing
from chat.interview.answers.applicable_questions import Sheet
from chat.interview.definitions.fields import Line
from chat.interview.interviewer.question_card import withdraw_stale_cards
from chat.interview.interviewer.quotes import pattern_for
from chat.interview.interviewer.record_tool import Recorded, read_recorded
from chat.interview.models import Answer, Interview
from chat.interview.reading import Unclear, Value, display


class Proposed(BaseModel):
    key: str = Field(description="The question's key.")
    passage: Line = Field(
        min_length=1, max_length=1000, description="The file's words that give it, copied exactly. Brief."
    )
    value: str | bool | int | float | list[str] = Field(description="As for recordAnswers.")


class ProposeAnswersInput(BaseModel):
    lead: str | None = Field(None, description="A sentence shown above the card.")
    answers: list[Proposed] = Field(min_length=1, max_length=200)


class ProposalForm(CardForm):
    """Nothing is ticked at first. One tap takes every answer, and a tick leaves one out."""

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
        sheet, shown, dropped = interview.sheet, [], {}
        order = {question.key: question.position for question in sheet.questions}
        # In the journey's order, since one answer can make a later question apply.
        for proposed in sorted(arguments["answers"], key=lambda answer: order.get(answer["key"], 0)):
            try:
                answer = _draft(interview, sheet, proposed, text)
            except ToolError as problem:
                dropped[proposed["key"]] = str(problem)
                continue
            sheet = sheet.with_answer(answer)
            question = next(question for question in sheet.questions if question.key == answer.key)
            words = {"label": str(question), "shown": display(answer.value, question.type)}
            shown.append({**proposed, "value": answer.value, **words})
        if not shown:
            raise ToolError(f"Nothing was shown: {quote(dropped)}")
        interview.open_key = ""  # What is typed past this card answers no question.
        interview.save()
        return {
            "lead": arguments["lead"],
            "question": _("Are these answers from your file right?"),
            "answers": shown,
            "dropped": dropped,
        }

    def on_answer(self, context: Context, shown: dict[str, Any], result: Any) -> None:
        interview = Interview.of(context.conversation)
        interview.turn += 1
        questions = {question.key: question for question in interview.sheet.questions}
        for answer in shown["answers"]:
            if answer["key"] in result["confirmed"]:
                question, value = questions[answer["key"]], Value(answer["value"])
                storing.store(interview, question, value, said=answer["passage"], source=Answer.Source.FILE)
        withdraw_stale_cards(interview, changed=result["confirmed"])
        interview.save()


proposal_card = ProposalCard()


def _text_of_files(context: Context) -> str | None:
    """None if there is an image or a PDF: the model sees words in those that the server cannot."""
    conversation = context.conversation
    files = list(conversation.attachments.exclude(pk__in=list(conversation.files_left_out)))
    if not files:
        raise ToolError("There is no file. Record what the person typed with recordAnswers.")
    if any(file.media_type != "text/plain" for file in files):
        return None
    texts = []
    for file in files:
        with suppress(OSError):  # The storage has lost it, so no passage can be from it.
            texts.append(file.read().decode())
    return "\n".join(texts)


def _draft(interview: Interview, sheet: Sheet, proposed: dict[str, Any], text: str | None) -> Answer:
    question = sheet.applicable(proposed["key"])
    if question is None:
        raise ToolError("There is no such question, or it does not apply.")
    if question.key in sheet.answers:
        raise ToolError("It is already settled, or proposed twice.")
    if text is not None and not pattern_for(proposed["passage"]).search(text):
        raise ToolError("That passage is not in the file. Copy its words exactly.")
    recorded = Recorded(key=question.key, said=proposed["passage"], value=proposed["value"])
    reading = read_recorded(interview, question, recorded)
    if not isinstance(reading, Value):
        raise ToolError(f"Unclear. Ask: {reading.question}" if isinstance(reading, Unclear) else "No value.")
    return storing.draft_answer(question, reading)
