from typing import Any
from uuid import UUID

import segno
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.safestring import mark_safe
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from chat.conversations import Conversation
from chat.interview.answers.answer_sheet import interview_of
from chat.interview.definitions.publishing import worded_version
from chat.interview.languages import in_best_language
from chat.interview.respondent.devices import commands
from chat.views import absolute, dialog, shows_refusals, visitor_of, with_guest_cookie


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def links(request: HttpRequest, conversation_id: UUID) -> HttpResponse:
    def fill(conversation: Conversation) -> dict[str, Any]:
        made = interview_of(conversation).device_links
        others = conversation.claims.filter(pk__in=made.values("claims")).exclude(
            guest=visitor_of(request).guest
        )
        is_shared = made.filter(expires_at__gt=timezone.now()).exists() or others.exists()
        return {"is_shared": is_shared, "days": commands.LINK_DAYS}

    def submit() -> dict[str, Any]:
        if "revoke" in request.POST:
            commands.revoke_links(visitor_of(request), conversation_id)
            return {"revoked": True}
        secret = commands.create_link(visitor_of(request), conversation_id)
        link = absolute(request, reverse("interview:redeem", args=[secret]))
        code = segno.make(link).svg_inline(omitsize=True, light="#fff", border=3, svgclass="qr")
        return {"link": link, "code": mark_safe(code)}

    return dialog(
        request, conversation_id, template="interview/respondent/device_links.html", fill=fill, submit=submit
    )


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@shows_refusals
def redeem(request: HttpRequest, secret: str) -> HttpResponse:
    """Shows a device link's page, and on a POST lets the browser in.

    A GET does not, since mail scanners and link previews fetch whatever they see.
    """
    if request.method == "POST":
        return with_guest_cookie(
            request, lambda visitor: redirect(commands.redeem_link(visitor, secret=secret))
        )
    interview = commands.find_link(secret).interview
    with in_best_language(interview.version.all_languages, interview.language):
        return render(
            request, "interview/respondent/redeem.html", {"version": worded_version(interview.version)}
        )


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@shows_refusals
def forget(request: HttpRequest, conversation_id: UUID) -> HttpResponse:
    if request.method != "POST":
        return dialog(
            request,
            conversation_id,
            template="interview/respondent/forget.html",
            fill=lambda conversation: {"interview": interview_of(conversation)},
            submit=lambda: None,
        )
    response = redirect(commands.forget(visitor_of(request), conversation_id))
    response["Clear-Site-Data"] = '"storage"'  # The browser may hold a message that was not sent.
    return response
