"""A file that was given as an answer, on its way to those who may read the answers."""

from uuid import UUID

from django.http import HttpResponse
from django.utils.translation import gettext as _

from chat.conversations import NotFound, Visitor
from chat.interview.models import AnswerChange, Interview
from chat.views import file_response


def may_read_answers(visitor: Visitor, interview: Interview) -> bool:
    user = visitor.user
    is_staff = user.is_active and user.is_staff and user.has_perm("interview.view_interview")
    return is_staff or visitor.owns(interview.conversation)


def answer_file(visitor: Visitor, interview_id: UUID, file_id: UUID) -> HttpResponse:
    """Files that were only attached to a message are not served here: they go with the transcript."""
    interview = Interview.objects.filter(pk=interview_id).select_related("conversation").first()
    given = AnswerChange.objects.filter(answer__interview=interview_id, value__id=str(file_id))
    if not (interview and may_read_answers(visitor, interview) and given.exists()):
        raise NotFound(_("There is no such file."))
    return file_response(interview.conversation, file_id)
