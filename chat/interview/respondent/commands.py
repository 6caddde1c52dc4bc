"""What a respondent can do besides talk. Each command is one transaction and is safe to repeat."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from chat.conversations import (
    Conflict,
    Conversation,
    NotFound,
    Refusal,
    Visitor,
    add_input,
    clean_text,
    locked,
    locked_for,
    start_conversation,
    wake,
    withdraw_cards,
)
from chat.interview.agent import Interviewer
from chat.interview.answers import storing
from chat.interview.interviewer.availability import model_for
from chat.interview.interviewer.question_card import withdraw_stale_cards
from chat.interview.models import Answer, Interview, Question, Version
from chat.interview.outbound.mail import notify
from chat.interview.outbound.webhooks import announce
from chat.interview.reading import NoValue, Unclear
from chat.interview.reports.building import request_report


@contextmanager
def locked_interview(visitor: Visitor, conversation_id: UUID) -> Iterator[Interview]:
    with locked_for(visitor, conversation_id) as conversation:
        interview = interview_of(conversation)
        yield interview
        interview.save()


def interview_of(conversation: Conversation) -> Interview:
    try:
        return Interview.of(conversation)
    except Interview.DoesNotExist:
        raise NotFound(_("This conversation is not an interview.")) from None


def find_question(interview: Interview, key: str) -> Question:
    question = interview.sheet.applicable(key)
    if question is None:
        raise NotFound(_("This interview has no such question."))
    return question


def start_interview(
    visitor: Visitor, *, version: Version, utm: Mapping[str, str] = {}, prefill: Mapping[str, str] = {}
) -> Conversation:
    """`admission.admit` decides who may."""
    options = {"version": version.pk, "utm": dict(utm), "prefill": prefill}
    return start_conversation(visitor, agent_name=Interviewer.name, options=options)


def skip_question(visitor: Visitor, conversation_id: UUID, *, key: str) -> None:
    with locked_interview(visitor, conversation_id) as interview:
        question = find_question(interview, key)
        if question.required:
            raise Refusal(_("This question cannot be skipped."))
        if question is interview.open_question:
            storing.store(interview, question, NoValue("skipped"), said="", source=Answer.Source.TAPPED)
            add_input(interview.conversation, text=_("Skip"), key="")


def correct_answer(
    visitor: Visitor, conversation_id: UUID, *, key: str, text: str = "", labels: Sequence[str] = ()
) -> None:
    """Takes what the edit form holds: typed text, picked labels, or both."""
    with locked_interview(visitor, conversation_id) as interview:
        _correct(interview, key, text, labels, Answer.Source.TYPED if text else Answer.Source.TAPPED)


def correct_as_staff(conversation_id: UUID, *, key: str, text: str) -> None:
    """The caller checks the permission."""
    with locked(conversation_id) as conversation:
        interview = interview_of(conversation)
        _correct(interview, key, text, (), Answer.Source.STAFF)
        interview.save()


def _correct(interview: Interview, key: str, text: str, labels: Sequence[str], source: str) -> None:
    question, text = find_question(interview, key), clean_text(text)
    offered = interview.offered.get(key) or question.labels
    if not set(labels) <= set(offered):
        raise Refusal(_("That is not one of the options."))
    # A radio button cannot be cleared, so words typed beside one replace it.
    picked = [] if text and not question.multi else [label for label in offered if label in labels]
    reading = storing.read_picks(question, picked, text, offered)
    if isinstance(reading, Unclear):
        raise Refusal(reading.question)
    storing.store(
        interview, question, reading, said=", ".join([*picked, text] if text else picked), source=source
    )
    follow_up_change(interview, key)


def follow_up_change(interview: Interview, key: str) -> None:
    """An answer changed outside the talk can settle the open question, or make another apply."""
    withdrew = withdraw_stale_cards(interview, changed=[key])
    if withdrew or (interview.sheet.remaining and not interview.open_question):
        wake(interview.conversation)


def confirm(visitor: Visitor, conversation_id: UUID, *, revision: int | None) -> None:
    with locked_interview(visitor, conversation_id) as interview:
        if interview.status == Interview.Status.COMPLETED:
            return
        if interview.status != Interview.Status.REVIEW:
            raise Conflict(_("There are still questions to answer."))
        if revision != interview.revision:
            raise Conflict(_("Your answers have changed. Please look them over again before you confirm."))
        interview.status, interview.completed_at = Interview.Status.COMPLETED, timezone.now()
        withdraw_cards(interview.conversation)
        announce(interview, "interview.completed")
        notify(interview)
        if interview.version.report and model_for(interview.version):
            request_report(interview)


def build_report(visitor: Visitor, conversation_id: UUID) -> None:
    with locked_interview(visitor, conversation_id) as interview:
        request_report(interview)
