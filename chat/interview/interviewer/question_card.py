"""`askUser` in an interview: the server holds the card to its question and stores the tap."""

from collections.abc import Collection
from dataclasses import dataclass, fields
from typing import Any

from chat.agents import Card, Context, ToolError, ask_user
from chat.conversations import withdraw_cards
from chat.interview.answers import storing
from chat.interview.models import Answer, Interview
from chat.interview.reading import NoValue, Unclear


@dataclass(kw_only=True)
class QuestionCard(Card):
    def show(self, context: Context, arguments: dict[str, Any]) -> dict[str, Any]:
        interview = Interview.of(context.conversation)
        question = interview.sheet.applicable(arguments["fieldName"])
        if question is None:
            return ask_user.show(context, arguments)
        answer = interview.sheet.answers.get(question.key)
        # Only words can ask for a change, and then not to what those same words settled.
        if answer and (not interview.needs_model or answer.turn == interview.turn):
            raise ToolError(f"{question.key} is already settled. Ask a question that is still open.")
        # A call carries six options at most, so the operator's first six stand for all of them.
        is_fallback = [option["label"] for option in arguments["options"]] == question.labels[:6]
        if question.has_fixed_options or is_fallback:
            shown = {**arguments, "options": question.card_options}
            interview.offered.pop(question.key, None)
        else:
            shown = ask_user.show(context, arguments)
            interview.offered[question.key] = [option["label"] for option in shown["options"]]
        interview.open_key = question.key
        interview.save()
        return shown | {
            "multiSelect": question.multi,
            "allowOther": question.other,
            "allowSkip": not question.required,
        }

    def on_answer(self, context: Context, shown: dict[str, Any], result: Any) -> None:
        interview = Interview.of(context.conversation)
        labels, other = result["selected"], result.get("other", "")
        interview.turn += 1
        question = interview.sheet.applicable(shown["fieldName"])
        is_stored = False
        if question:
            offered = [option["label"] for option in shown["options"]]
            reading = (
                NoValue("skipped")
                if "skipped" in result
                else storing.read_picks(question, labels, other, offered)
            )
            said = ", ".join([*labels, other] if other else labels)
            if isinstance(reading, Unclear) or storing.must_explain(interview, question, reading):
                interview.unrecorded.append({"key": question.key, "text": said})
            else:
                source = Answer.Source.TYPED if other and not labels else Answer.Source.TAPPED
                storing.store(interview, question, reading, said=said, source=source)
                is_stored = True
        interview.needs_model |= bool(other) or not is_stored
        interview.save()


question_card = QuestionCard(**{field.name: getattr(ask_user, field.name) for field in fields(ask_user)})


def withdraw_stale_cards(interview: Interview, *, changed: Collection[str]) -> bool:
    """Closes cards whose question has just been settled another way, or has ceased to apply."""
    sheet = interview.sheet
    stale_keys = {*changed, *(q.key for q in sheet.questions if not sheet.applicable(q.key))}
    return withdraw_cards(
        interview.conversation,
        where=lambda call: call.name == question_card.name and (call.input or {})["fieldName"] in stale_keys,
    )
