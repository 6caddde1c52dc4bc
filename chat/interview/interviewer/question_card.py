"""`askUser` in an interview: the server holds the card to its question, and stores what is entered on it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from django.utils.translation import gettext as _
from pydantic import BaseModel, Field, ValidationError

from chat.agents import Card, CardForm, Context, ToolError, ask_user
from chat.conversations import Conflict, Refusal, withdraw_cards
from chat.interview.answers import storing
from chat.interview.answers.answer_sheet import sheet_of
from chat.interview.answers.entered import form_data, is_set, read_entered
from chat.interview.answers.rows import Row
from chat.interview.interviewer.notices import take_unseen
from chat.interview.models import Answer, Interview
from chat.interview.question_types.base.fields import Line
from chat.interview.question_types.base.question import FormData
from chat.interview.question_types.base.registry import item_types
from chat.interview.reading.outcomes import NoValue, Outcome, Unclear, Value


class Suggestion(BaseModel):
    label: Line = Field(min_length=1, max_length=200, description="A few words.")
    description: str | None = Field(None, max_length=500, description="Only if the label needs it.")


class QuestionInput(BaseModel):
    lead: str | None = Field(
        None, description="A sentence shown above the card. Put here, not in prose, what must be read first."
    )
    question: Line = Field("", max_length=1000, description="Leave it out only if you have just asked it.")
    options: list[Suggestion] = Field(
        [], max_length=6, description="2 to 6, where you suggest options or clarify. Otherwise none."
    )
    multiSelect: bool = Field(False, description="For a card that clarifies: whether several can be picked.")
    fieldName: str = Field("", max_length=500, description='The question’s key, or "clarify".')


@dataclass(kw_only=True)
class QuestionCard(Card):
    """A card with a `control` asks one of the journey's questions. Any other is a plain `askUser`."""

    name: str = ask_user.name
    description: str = (
        "Shows the person a question as a card, and waits for the answer. For one of the interview's "
        "questions, the server adds its options or its control, and stores what is entered."
    )
    input_model: type[BaseModel] = QuestionInput
    says: str = "lead"
    template: str = "interview/interviewer/question_card.html"
    form: type[CardForm] = ask_user.form

    def show(self, context: Context, arguments: dict[str, Any]) -> dict[str, Any]:
        interview, path = Interview.of(context.conversation), arguments["fieldName"]
        if sheet_of(interview).spec.outline.at(path) is None:
            return _clarifying_card(context, arguments)
        row = row_to_ask(interview, path)
        suggested = [option["label"] for option in arguments["options"]]
        interview.offered.pop(path, None)
        question = row.question
        if question.is_suggested and suggested and suggested != question.labels[:6]:
            options = ask_user.show(context, arguments)["options"]
            question = question.with_suggestions(options)
            interview.offered[path] = [option["label"] for option in options]
        notices = take_unseen(interview, row)
        interview.open_key = path
        interview.save()
        control = question.for_card()
        return {
            "lead": arguments["lead"],
            "question": row.in_words(arguments["question"]),
            "options": control.get("options") or [{"label": label} for label in question.labels],
            "multiSelect": bool(control.get("multi")),
            "fieldName": path,
            "allowOther": question.offers_other or not question.labels,
            "allowSkip": not question.required,
            "control": control,
            "notices": notices,
            "entry": " · ".join(row.entry_names),
            "problem": row.problem,
            # The model has asked it just above, so the card need not repeat it.
            "isAsked": not arguments["question"] and not notices,
        }

    def as_text(self, shown: dict[str, Any]) -> str:
        # A client may know only text, and cards with options. It must still get every notice and question.
        if "control" not in shown:
            return ""
        passages = [
            (notice.get("heading"), notice.get("text"), notice["help"]) for notice in shown["notices"]
        ]
        question = "" if shown["options"] or shown["isAsked"] else shown["question"]
        return "\n\n".join(filter(None, [*chain(*passages), shown["problem"], question]))

    def takes_files(self, shown: dict[str, Any]) -> bool:
        return "control" in shown and getattr(item_types()[shown["control"]["type"]], "takes_a_file", False)

    def read_submission(
        self, context: Context, shown: dict[str, Any], data: Any, files: Sequence[Any] = ()
    ) -> Any:
        if "control" not in shown:
            return super().read_submission(context, shown, data)
        interview, data = Interview.of(context.conversation), form_data(data, files)
        row = sheet_of(interview).row(shown["fieldName"])
        if row is None:
            raise Conflict(_("This card has closed. You can type your answer instead."))
        if not is_set(data, "skip"):
            return _result(interview, row, data)
        if row.question.required:
            raise Refusal(_("This question cannot be skipped."))
        other = {"other": data["other"]} if data.get("other") else {}
        return {"fieldName": row.path, "selected": [], **other, "skipped": True}

    def on_answer(self, context: Context, shown: dict[str, Any], result: Any) -> None:
        interview = Interview.of(context.conversation)
        labels, other = result["selected"], result.get("other", "")
        interview.turn += 1
        is_stored = False
        if row := sheet_of(interview).row(shown["fieldName"]):
            reading = _reading_in(result, interview, row)
            said = ", ".join(filter(None, [*labels, other, result.get("entered")]))
            if isinstance(reading, Unclear) or storing.must_explain(interview, row, reading):
                interview.unrecorded.append({"key": row.path, "text": said})
            else:
                is_tapped = labels or not said or (row.question.submits_on_tap and not other)
                source = Answer.Source.TAPPED if is_tapped else Answer.Source.TYPED
                storing.store(interview, row, reading, said=said, source=source)
                withdraw_stale_cards(interview, changed=(), but=row.path)
                is_stored = True
        interview.needs_model |= bool(other) or not is_stored
        interview.save()


question_card = QuestionCard()


def row_to_ask(interview: Interview, path: str) -> Row:
    """Returns the question, or raises `ToolError` if the model may not ask it now."""
    sheet = sheet_of(interview)
    row = sheet.row(path)
    if row and row.answer:
        # Re-ask an answered question only after a typed message, and not in the turn that answered it.
        if row.is_an_entry or not interview.needs_model or row.answer.turn == interview.turn:
            raise ToolError(f"{path} is already settled. Ask a question that is still open.")
    elif row not in sheet.askable:
        raise ToolError(f"{path} does not apply, or its turn has not come. Ask one that is left to ask.")
    assert row
    return row


def withdraw_stale_cards(interview: Interview, *, changed: Collection[str], but: str = "") -> bool:
    """Closes cards whose question was settled another way, has ceased to apply, or reads otherwise."""
    sheet = sheet_of(interview)

    def is_stale(call: Any) -> bool:
        path = call.input["fieldName"] if call.name == question_card.name else ""
        if path == but or sheet.spec.outline.at(path) is None:
            return False
        row = sheet.row(path)
        if row is None or path in changed or (row.answer is None and row not in sheet.askable):
            return True
        can_change = row.place.pipes_answers or "filter" in row.place.expressions
        return (
            can_change and path not in interview.offered and call.input["control"] != row.question.for_card()
        )

    return withdraw_cards(interview.conversation, where=is_stale)


def _clarifying_card(context: Context, arguments: dict[str, Any]) -> dict[str, Any]:
    try:
        ask_user.input_model.model_validate(arguments)
    except ValidationError:
        raise ToolError(
            "No question has that fieldName. A card that only clarifies needs a question and 2 to 6 options."
        ) from None
    return ask_user.show(context, arguments)


def _result(interview: Interview, row: Row, data: FormData) -> dict[str, Any]:
    """Returns the call's result, which has a `value` only where its labels and words would not give that."""
    question = storing.as_asked(interview, row)
    reading = read_entered(row, question, data)
    result: dict[str, Any] = {"fieldName": row.path, "selected": question.labels_posted(data)}
    if data.get("other") or isinstance(reading, NoValue):
        result["other"] = data.get("other") or data.get("text", "")
    if isinstance(reading, Unclear):
        # Words that give no value go on to the conversation, as a message would. A control keeps its mistake.
        is_talk = (
            "other" in result and not data.get("selected") and (question.offers_other or not question.labels)
        )
        if reading.cause == "limit" or not is_talk:
            raise Refusal(reading.question)
    elif isinstance(reading, Value):
        if not result["selected"] and "other" not in result:
            return {**result, "entered": question.show(reading.value), "value": reading.value}
        if _reading_in(result, interview, row) != reading:
            result["value"] = reading.value
    return result


def _reading_in(result: dict[str, Any], interview: Interview, row: Row) -> Outcome:
    if "value" in result:
        return Value(result["value"])
    if "skipped" in result:
        return NoValue("skipped")
    if not result["selected"]:
        return storing.read(interview, row, result["other"])
    data = FormData({"selected": result["selected"], "other": [result.get("other", "")]})
    return read_entered(row, storing.as_asked(interview, row), data)
