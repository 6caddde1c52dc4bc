"""A file that was given as an answer, on its way to those who may read the answers."""

from uuid import UUID

from django.http import HttpResponse
from django.utils.translation import gettext as _

from chat.conversations import NotFound, Visitor
from chat.interview.access.activity import Action, log_once
from chat.interview.access.roles import abilities_of
from chat.interview.models import AnswerChange, Interview
from chat.views import file_response


def check_and_log_read(visitor: Visitor, interview: Interview, what: str) -> bool:
    """Returns whether the visitor may read its answers. If that is as staff, it logs `what` they read."""
    if visitor.owns(interview.conversation):
        return True
    if "view_interview" not in abilities_of(visitor.user, interview.journey_id):
        return False
    if interview.journey_id:
        log_once(visitor.user, interview.journey_id, Action.VIEWED, what, interview.pk)
    return True


def answer_file(visitor: Visitor, interview_id: UUID, file_id: UUID) -> HttpResponse:
    """Serves a file that was given as an answer.

    One that was only attached to a message is not served here: it goes with the transcript.
    """
    interview = Interview.objects.filter(pk=interview_id).select_related("conversation").first()
    given = AnswerChange.objects.filter(answer__interview=interview_id, value__id=str(file_id))
    if not (interview and given.exists() and check_and_log_read(visitor, interview, _("A file."))):
        raise NotFound(_("There is no such file."))
    return file_response(interview.conversation, file_id)
