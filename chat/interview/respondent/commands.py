"""What a respondent can do besides talk. Each command is one transaction and is safe to repeat."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from chat.conversations import (
    Conflict,
    Conversation,
    NotFound,
    Refusal,
    TooMany,
    Visitor,
    clean_text,
    count_message,
    is_a_time_zone,
    locked,
    locked_for,
    locked_with_files,
    snapshot,
    start,
    tally,
    wake,
    withdraw_cards,
)
from chat.interview.agent import Interviewer
from chat.interview.analysis.control import request_summary
from chat.interview.answers.answer_sheet import interview_of, sheet_of, worded_for_staff
from chat.interview.answers.beginning import begin
from chat.interview.answers.entered import form_data, is_set, read_entered
from chat.interview.answers.rows import Row
from chat.interview.interviewer.availability import model_for
from chat.interview.interviewer.events import Confirmed, Edited, Event, Undone
from chat.interview.interviewer.language_tool import switch_language
from chat.interview.interviewer.notices import due_notices
from chat.interview.interviewer.receipts import change_that_undoes
from chat.interview.interviewer.state import Change, state_of
from chat.interview.interviewer.transitions import carry_out, withdraw_stale_cards
from chat.interview.languages import in_best_language
from chat.interview.models import Answer, Interview, Invitee, Journey, Triage, Version
from chat.interview.outbound.mail import notify
from chat.interview.outbound.webhooks import announce
from chat.interview.question_types.base.question import FormData
from chat.interview.reading.outcomes import NoValue, Outcome, Unclear
from chat.interview.reports.building import request_report
from chat.interview.signals import send_completed

MAX_EDITS_A_DAY = 300
MAX_CONFIRMS_A_DAY = 10  # Each is sent to the webhooks, and a change can reopen an interview.


@contextmanager
def locked_interview(visitor: Visitor, conversation_id: UUID) -> Iterator[Interview]:
    with locked_for(visitor, conversation_id) as conversation:
        interview = interview_of(conversation)
        begin(interview)
        yield interview
        interview.save_with_conversation()


def find_row(interview: Interview, path: str) -> Row:
    row = sheet_of(interview).row(path)
    if row is None:
        raise NotFound(_("This interview has no such question."))
    return row


def start_interview(
    visitor: Visitor,
    *,
    version: Version,
    utm: Mapping[str, str] = {},
    prefill: Mapping[str, str] = {},
    hidden: Mapping[str, str] = {},
    time_zone: str = "",
    waits: bool = False,
) -> Conversation:
    """Starts an interview, in the active language if it has that. `admission.admit` checks access first."""
    options = {"version": version.pk, "utm": dict(utm), "prefill": prefill, "hidden": hidden, "waits": waits}
    time_zone = time_zone if is_a_time_zone(time_zone) else version.time_zone
    with in_best_language(version.all_languages):
        chat = start(Interviewer, options=options, visitor=visitor, time_zone=time_zone)
    return Conversation.objects.get(pk=chat.id)


def note_presence(visitor: Visitor, conversation_id: UUID) -> None:
    """Counts the interview as begun, though nothing is answered yet."""
    with locked_for(visitor, conversation_id) as conversation:
        interview = interview_of(conversation)
        begin(interview)
        interview.save(update_fields=["journey"])


def skip_question(visitor: Visitor, conversation_id: UUID, *, key: str) -> None:
    with locked_interview(visitor, conversation_id) as interview:
        row = find_row(interview, key)
        if row.question.required:
            raise Refusal(_("This question cannot be skipped."))
        if row is state_of(interview).open_row:
            _change(interview, row, NoValue("skipped"), said="", source=Answer.Source.TAPPED)


def correct_answer(
    visitor: Visitor, conversation_id: UUID, *, key: str, posted: FormData, uploads: Sequence[Any] = ()
) -> None:
    """Takes what the Edit form posts: the fields of the question's control, or `skip` for no answer."""
    if uploads:
        with snapshot(conversation_id) as conversation:
            visitor.check_owns(conversation)
            if not find_row(interview_of(conversation), key).question.takes_a_file:
                raise Refusal(_("This question does not take a file."))
    with locked_with_files(visitor, conversation_id, uploads) as (conversation, files):
        interview, data = interview_of(conversation), form_data(posted, files)
        row = find_row(interview, key)
        question = state_of(interview).question(row)
        # A radio button cannot be cleared, so new words beside one replace it. Old words give way to it.
        other = data.get("other") or (data.get("text", "") if question.offers_other else "")
        if "was" in data or (other and question.submits_on_tap):
            is_new = other and (other != data.get("was") or not data.get("selected"))
            picked = {name: data.getlist(name) for name in ("selected", "by")}
            data = FormData({"other": [other]} if is_new else picked)
        elif other:
            data["other"] = other

        if is_set(posted, "skip") or "instead" in posted:  # A page from an older version posts "instead".
            reading = row.accept(NoValue("skipped"))
        else:
            reading = read_entered(row, question, data)
        typed = data.get("other") or data.get("text", "")
        said = ", ".join(filter(None, [*question.labels_posted(data), typed]))
        if not uploads:  # Those were counted as they came in.
            count_message(conversation_id)
        _count_edit(interview)
        source = Answer.Source.TYPED if typed else Answer.Source.TAPPED
        _change(interview, row, reading, said=said, source=source)
        interview.save_with_conversation()


def correct_as_staff(conversation_id: UUID, *, key: str, text: str) -> None:
    """Changes an answer to what staff typed. The caller checks the permission."""
    with locked(conversation_id) as conversation:
        interview, text = interview_of(conversation), clean_text(text)
        with worded_for_staff(interview):
            row = find_row(interview, key)
            if row.question.needs_the_person:
                raise Refusal(_("Only the person can answer this one."))
            outcome = row.accept(state_of(interview).question(row).read(text))
        _change(interview, row, outcome, said=text, source=Answer.Source.STAFF)
        interview.save_with_conversation()


def enter_as_staff(conversation_id: UUID, *, key: str, posted: FormData) -> None:
    """Takes a question's control, in an interview that staff fill in. The caller checks the permission."""
    with locked(conversation_id) as conversation:
        interview, data = interview_of(conversation), form_data(posted)
        row = find_row(interview, key)
        is_skipped = is_set(posted, "skip")
        reading = row.accept(NoValue("skipped")) if is_skipped else read_entered(row, row.question, data)
        _change(interview, row, reading, said="", source=Answer.Source.STAFF)
        interview.save_with_conversation()


def undo(visitor: Visitor, conversation_id: UUID, *, key: str, receipt: int | None) -> None:
    """Takes back the answer on a receipt. Once that answer has changed, its Undo does nothing."""
    with locked_interview(visitor, conversation_id) as interview:
        row = sheet_of(interview).row(key)
        if row and row.answer and receipt is not None and row.answer.receipt == receipt:
            count_message(conversation_id)
            change = change_that_undoes(row)
            if change.state == "open" and interview.status == Interview.Status.COMPLETED:
                raise Refusal(_("Your answers are already in. To change this one, use Edit."))
            _carry_out(interview, Undone(change))


def remove_entry(visitor: Visitor, conversation_id: UUID, *, key: str) -> None:
    with locked_interview(visitor, conversation_id) as interview:
        row = sheet_of(interview).row(key)
        if row is None and key in sheet_of(interview).answers:
            return  # It was removed already, so this is the same request again.
        if row is None or not row.is_an_entry:
            raise NotFound(_("This interview has no such entry."))
        count_message(conversation_id)
        _change(interview, row, row.accept(NoValue("skipped")), said="", source=Answer.Source.TAPPED)


def choose_language(visitor: Visitor, conversation_id: UUID, *, language: str) -> None:
    with locked_interview(visitor, conversation_id) as interview:
        if language == interview.language:
            return
        if language not in interview.version.all_languages:
            raise Refusal(_("This interview does not come in that language."))
        count_message(conversation_id)
        if switch_language(interview, language):
            wake(interview.conversation)


def confirm(visitor: Visitor, conversation_id: UUID, *, revision: int | None) -> None:
    with locked_interview(visitor, conversation_id) as interview:
        complete(interview, revision=revision)


def complete(interview: Interview, *, revision: int | None) -> None:
    """Confirms the answers as they stood at that revision. Call it with the conversation's row locked."""
    if interview.status == Interview.Status.COMPLETED:
        return
    if interview.status != Interview.Status.REVIEW:
        raise Conflict(_("There are still questions to answer."))
    if revision != interview.revision:
        raise Conflict(_("Your answers have changed. Please look them over again before you confirm."))
    if tally(f"confirm {interview.pk}", timedelta(days=1)) > MAX_CONFIRMS_A_DAY:
        raise TooMany(_("You have sent these answers many times today. Please confirm them tomorrow."))
    _check_response_limit(interview)
    interview.status, interview.completed_at = Interview.Status.COMPLETED, timezone.now()
    carry_out(interview, Confirmed())
    withdraw_cards(interview.conversation)
    # Staff may have read it while it was unfinished.
    Triage.objects.filter(interview=interview).update(mark=Triage.Mark.NEW)
    Invitee.objects.filter(link__interview=interview).update(due_at=None)  # No more reminders.
    announce(interview, "interview.completed")
    notify(interview)
    send_completed(interview)
    request_summary(interview)
    if interview.version.report and model_for(interview.version):
        request_report(interview)


def build_report(visitor: Visitor, conversation_id: UUID) -> None:
    with locked_interview(visitor, conversation_id) as interview:
        request_report(interview)


def _check_response_limit(interview: Interview) -> None:
    """Refuses a response beyond the journey's most. The lock makes those who confirm at once take turns."""
    if interview.journey and interview.journey.max_responses:
        journey = Journey.objects.select_for_update(no_key=True).defer("draft").get(pk=interview.journey.pk)
        if journey.max_responses and journey.completed_count >= journey.max_responses:
            raise Conflict(_("Sorry: the last place was taken while you were answering."))


def _count_edit(interview: Interview) -> None:
    """Counts an Edit against the day's limit, since each one adds to an answer's history."""
    if tally(f"edit {interview.pk}", timedelta(days=1)) > MAX_EDITS_A_DAY:
        raise TooMany(_("That is a lot of changes for one day. Please make the rest tomorrow."))


def _change(interview: Interview, row: Row, reading: Outcome, *, said: str, source: str) -> None:
    """Stores an answer given outside the talk, which can settle the open question or make another apply."""
    if isinstance(reading, Unclear):
        raise Refusal(reading.question)
    _carry_out(interview, Edited(Change.of(row, reading, said=said, source=source)))


def _carry_out(interview: Interview, event: Event) -> None:
    """Carries out an event, and wakes the interviewer if the person would have nothing to do."""
    was_open = state_of(interview).open_row
    withdrew = withdraw_stale_cards(interview, carry_out(interview, event))
    state = state_of(interview)
    is_left_waiting = not state.open_row and (was_open or state.sheet.remaining)
    is_owed = withdrew or is_left_waiting or state.server_speaks_next or due_notices(state)
    if is_owed and not interview.entered_by:  # Nobody is in the conversation of one that staff fill in.
        wake(interview.conversation)
