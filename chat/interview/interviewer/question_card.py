"""`askUser` in an interview: the server holds the card to its question, and stores what is entered on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from django.utils.translation import gettext as _
from pydantic import BaseModel, Field, ValidationError

from chat.agents import Card, CardForm, Context, ToolError, ask_user
from chat.conversations import Conflict, Refusal, count_message
from chat.interview.answers.entered import form_data, is_set, read_entered
from chat.interview.answers.rows import Row
from chat.interview.interviewer import follow_ups, own_questions
from chat.interview.interviewer.events import CardAnswered, Event, OfferAnswered, Shown
from chat.interview.interviewer.notices import take_due_notices, unseen_alerts, unseen_before
from chat.interview.interviewer.offer_card import read_offer, show_offer
from chat.interview.interviewer.receipts import issue_receipts, receipt_for
from chat.interview.interviewer.state import Change, State, state_of
from chat.interview.interviewer.transitions import carry_out, withdraw_stale_cards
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
    """Draws a question with its `control`, an `offer` of readings, or else a plain `askUser`."""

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
        state = state_of(interview)
        if state.offers and state.is_server_speaking:
            return show_offer(state, arguments["lead"]) | _alerts_with_offer(interview)
        if state.sheet.spec.outline.at(path) is None:
            return _clarifying_card(context, state, arguments)
        by_model = bool(context.conversation.active_run) and not state.is_server_speaking
        row = _row_to_ask(state, path, by_model=by_model)
        arguments = _in_allowed_words(state, row, arguments) if by_model else arguments
        question, suggested = row.question, [option["label"] for option in arguments["options"]]
        if question.is_suggested and suggested and suggested != question.labels[:6]:
            options = ask_user.show(context, arguments)["options"]
            question, suggested = question.with_suggestions(options), [option["label"] for option in options]
        else:
            suggested = []
        # Its words before the card may have been dropped.
        is_asked = not arguments["question"] and not (by_model and own_questions.replies_are_held(state))
        notices, own_words = unseen_before(state, row), arguments["question"] if by_model else ""
        carry_out(interview, Shown(path, list(notices), suggested, own_words))
        interview.save_with_conversation()
        control = question.for_card()
        if row.answer and row.answer.value is not None:
            control["default"] = question.form_data(row.answer.value)
        return {
            "lead": arguments["lead"],
            "question": row.in_words(arguments["question"]),
            "options": _listed_options(control.get("options", []), question.labels),
            "multiSelect": bool(control.get("multi")),
            "fieldName": path,
            "allowOther": question.offers_other or not question.labels,
            "allowSkip": not question.required,
            "control": control,
            "notices": list(notices.values()),
            "keeps": row.shown,  # The answer that it has, if it was brought back to be changed.
            "entry": " · ".join(row.entry_names),
            "problem": row.problem,
            **({"private": True} if row.is_private else {}),
            # The model has asked it just above, so the card need not repeat it.
            "isAsked": is_asked and not notices,
        }

    def as_text(self, shown: dict[str, Any]) -> str:
        # A client may know only text, and cards with options. It must still get every notice and question.
        if "control" not in shown:
            return "\n\n".join(notice["text"] for notice in shown.get("notices", ()))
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
        if "offer" in shown:
            return read_offer(shown, form_data(data))
        if "control" not in shown:
            return super().read_submission(context, shown, data)
        state, data = state_of(Interview.of(context.conversation)), form_data(data, files)
        row = state.sheet.row(shown["fieldName"])
        if row is None:
            raise Conflict(_("This card has closed. You can type your answer instead."))
        if shown.get("keeps") and is_set(data, "keep"):
            return {"fieldName": row.path, "selected": [], "entered": shown["keeps"], "kept": True}
        if not is_set(data, "skip"):
            return _result(state, row, data)
        if row.question.required:
            raise Refusal(_("This question cannot be skipped."))
        other = {"other": data["other"]} if data.get("other") else {}
        return {"fieldName": row.path, "selected": [], **other, "skipped": True}

    def on_answer(self, context: Context, shown: dict[str, Any], result: Any) -> None:
        interview = Interview.of(context.conversation)
        action = carry_out(interview, _event(state_of(interview), shown, result))
        stored = {change.path for change in action.changes}
        if not stored:  # It brings the card back, so it could be sent for ever.
            count_message(interview.pk)
        issue_receipts(interview, [one["key"] for one in result.get("recorded", ()) if one["key"] in stored])
        withdraw_stale_cards(interview, action, but=shown)
        interview.save_with_conversation()


question_card = QuestionCard()


def _row_to_ask(state: State, path: str, *, by_model: bool) -> Row:
    """Returns the question, or raises `ToolError` if the model may not ask it now."""
    row = state.sheet.row(path)
    if row and row.is_private and by_model:
        row = None
    if row and row.answer and path != state.open:
        if not state.may_ask_again(row):
            raise ToolError(f"{path} is already settled. Ask a question that is still open.")
    elif row is None or not (row.answer or row in state.sheet.askable):
        raise ToolError(f"{path} does not apply, or its turn has not come. Ask one that is left to ask.")
    return row


def _in_allowed_words(state: State, row: Row, arguments: dict[str, Any]) -> dict[str, Any]:
    """Returns the call with the fixed words of a question that has them, or raises `ToolError`."""
    if row.is_asked_by_server:
        return {**arguments, "lead": None, "question": row.written}
    if not row.follows:
        return arguments
    if not follow_ups.takes_words(state, row):
        return {**arguments, "question": row.written if arguments["question"] else ""}
    words = arguments["question"] or row.written
    if problem := follow_ups.problem_with(words):
        raise ToolError(problem)
    if follow_ups.QUESTION_MARK.search(arguments["lead"] or ""):
        raise ToolError("A follow-up is one question, so its `lead` must ask nothing.")
    return {**arguments, "question": words}


def _alerts_with_offer(interview: Interview) -> dict[str, Any]:
    if not unseen_alerts(state_of(interview)):
        return {}
    notices = take_due_notices(interview)
    interview.save_with_conversation()
    return {"notices": notices}


def _listed_options(options: list[dict[str, Any]], labels: Sequence[str]) -> list[dict[str, Any]]:
    """Returns the options for a client that draws no control, with their labels as they are now shown."""
    if options and len(options) != len(labels):  # A long list's card has only the first few.
        return options
    return [
        {**option, "label": label}
        for option, label in zip(options or [{}] * len(labels), labels, strict=True)
    ]


def _clarifying_card(context: Context, state: State, arguments: dict[str, Any]) -> dict[str, Any]:
    if own_questions.are_barred(state):
        raise ToolError("No card of your own is allowed here. Ask a question that is left to ask, or none.")
    try:
        ask_user.input_model.model_validate(arguments)
    except ValidationError:
        raise ToolError(
            "No question has that fieldName. A card that only clarifies needs a question and 2 to 6 options."
        ) from None
    return ask_user.show(context, arguments)


def _result(state: State, row: Row, data: FormData) -> dict[str, Any]:
    """Returns the call's result, which has a `value` only where its labels and words would not give that."""
    question = state.question(row)
    outcome = read_entered(row, question, data)
    result: dict[str, Any] = {"fieldName": row.path, "selected": question.labels_posted(data)}
    is_unsure = isinstance(outcome, Unclear) and outcome.cause == "unsure"
    if data.get("other") or isinstance(outcome, NoValue) or is_unsure:
        result["other"] = data.get("other") or data.get("text", "")
    if isinstance(outcome, Unclear):
        # Words that give no value go on to the conversation, as a message would. A control keeps its mistake.
        takes_words = question.offers_other or not question.labels
        if outcome.cause == "limit" or not (result.get("other") and takes_words) or data.get("selected"):
            raise Refusal(outcome.question)
    elif isinstance(outcome, Value):
        if not result["selected"] and "other" not in result:
            return {**result, "entered": question.show(outcome.value), "value": outcome.value}
        if _outcome_in(result, state, row) != outcome:
            result["value"] = outcome.value
        change = Change.of(row, outcome)
        if (
            not result["selected"]
            and state.is_new(change)
            and (shown := state.shown(change)) != result["other"]
        ):
            result["recorded"] = [receipt_for(row, shown)]
    return result


def _event(state: State, shown: dict[str, Any], result: dict[str, Any]) -> Event:
    if "offer" in shown:
        return OfferAnswered(result["button"])
    row, labels, other = state.sheet.row(shown["fieldName"]), result["selected"], result.get("other", "")
    if row is None or "kept" in result:
        return CardAnswered(row.path if row else "clarify", has_words=row is None)
    outcome = _outcome_in(result, state, row)
    said = ", ".join(filter(None, [*labels, other, result.get("entered")]))
    # The tap is not counted yet, so a refusal that was explained on the last turn looks like a first one.
    if isinstance(outcome, Unclear) or state.replace(turn=state.turn + 1).must_explain(row, outcome):
        return CardAnswered(row.path, words=said, has_words=True)
    is_tapped = labels or not said or (row.question.submits_on_tap and not other)
    change = Change.of(
        row, outcome, said=said, source=Answer.Source.TAPPED if is_tapped else Answer.Source.TYPED
    )
    return CardAnswered(row.path, [change], has_words=bool(other))


def _outcome_in(result: dict[str, Any], state: State, row: Row) -> Outcome:
    if "value" in result:
        return Value(result["value"])
    if "skipped" in result:
        return NoValue("skipped")
    data = FormData({"selected": result["selected"], "other": [result.get("other", "")]})
    return read_entered(row, state.question(row), data)
