"""The page on which a chat about the results is started."""

from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from chat import conversations
from chat.interview.workspace.asking.access import ABILITY, AGENT_NAME, chats_about
from chat.interview.workspace.asking.agent import page_context
from chat.interview.workspace.asking.scope import Scope
from chat.interview.workspace.pages import READS_AND_POSTS, Visit, journey_page
from chat.views import visitor_of

_CHATS_LISTED = 20


@journey_page(ABILITY, READS_AND_POSTS)
def ask(visit: Visit) -> HttpResponse:
    scope = Scope(visit.journey.pk)
    context, question = page_context(scope), visit.request.POST.get("question", "")
    if visit.is_post and context["estimate"]:
        try:
            return redirect(_start(visit, scope, question).url)
        except conversations.Refusal as refusal:
            context["problem"] = str(refusal)
    chats = chats_about(visit.journey.pk).filter(user=visit.user, archived=False).order_by("-updated_at")
    return visit.render(
        "asking/page",
        status=422 if visit.is_post else 200,
        question=question,
        chats=chats[:_CHATS_LISTED],
        has_interviews=visit.journey.interviews.exists(),
        **context,
    )


@transaction.atomic
def _start(visit: Visit, scope: Scope, question: str) -> conversations.Chat:
    if not (question := conversations.clean_text(question)):
        raise conversations.Refusal(_("Type a question first."))
    chat = conversations.start(
        AGENT_NAME,
        options={"journey": visit.journey.pk, "private": sorted(scope.private)},
        visitor=visitor_of(visit.request),
        time_zone=timezone.get_current_timezone_name(),
    )
    with conversations.locked(chat.id) as conversation:
        conversation.title = Truncator(" ".join(question.split())).chars(80)
    chat.send(question)
    return chat
