"""The dialog that asks for an email, and the page on which its reader confirms that they want a copy."""

from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from chat.conversations import Conversation
from chat.interview.answers.answer_sheet import interview_of
from chat.interview.definitions.publishing import worded_version
from chat.interview.languages import in_best_language
from chat.interview.respondent.mail import commands
from chat.views import absolute, dialog, shows_refusals, visitor_of


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def ask(request: HttpRequest, conversation_id: UUID) -> HttpResponse:
    def fill(conversation: Conversation) -> dict[str, Any]:
        interview = interview_of(conversation)
        address = request.POST.get("address", "") or commands.invited_address(interview)
        return {"offered": commands.offered_mail(interview), "address": address}

    def submit() -> dict[str, Any]:
        address, site = request.POST.get("address", ""), absolute(request, "/").removesuffix("/")
        return {
            "sent": commands.ask_for_mail(visitor_of(request), conversation_id, address=address, site=site)
        }

    return dialog(
        request, conversation_id, template="interview/respondent/ask_for_mail.html", fill=fill, submit=submit
    )


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@shows_refusals
def copy(request: HttpRequest, token: str) -> HttpResponse:
    """Offers a copy of the answers, and on a POST mails it.

    A GET does not, since mail scanners fetch whatever they see.
    """
    interview, address = commands.find_offer(token)
    if request.method == "POST":
        commands.take_offer(token, site=absolute(request, "/").removesuffix("/"))
    with in_best_language(interview.version.all_languages, interview.language):
        context = {"version": worded_version(interview.version), "address": address}
        return render(request, "interview/respondent/copy.html", context)
