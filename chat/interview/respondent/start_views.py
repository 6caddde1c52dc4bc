"""A journey's start page, with its logo, images and colours."""

import uuid
from datetime import timedelta
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.http import require_http_methods, require_safe

from chat import conversations
from chat.conversations import Conversation, Refusal, Visitor
from chat.interview.answers.beginning import interviews_of
from chat.interview.definitions.publishing import spec_of, worded_version
from chat.interview.interviewer.availability import model_for
from chat.interview.languages import in_best_language, languages_wanted
from chat.interview.models import Interview, Journey, Logo, Picture, Version
from chat.interview.respondent import admission, theme
from chat.views import shows_refusals, visitor_of, with_guest_cookie

DOUBLE_CLICK = timedelta(seconds=10)
_for_good = cache_control(public=True, max_age=365 * 24 * 3600, immutable=True)


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def start(request: HttpRequest, slug: str, secret: str = "") -> HttpResponse:
    journeys = Journey.objects.select_related("published").defer("draft")
    journey = get_object_or_404(journeys.exclude(published=None), slug=slug)
    assert journey.published
    journey.published.journey = journey
    with in_best_language(journey.published.all_languages, *languages_wanted(request)):
        return _start(request, journey=journey, version=worded_version(journey.published), secret=secret)


@shows_refusals
def _start(request: HttpRequest, journey: Journey, version: Version, secret: str) -> HttpResponse:
    if journey.requires_sign_in and not request.user.is_authenticated:
        return redirect_to_login(request.get_full_path())
    link = admission.find_link(journey, secret) if secret else None
    problem, is_open = None, True
    try:
        admission.check_open(visitor_of(request), journey, link)
    except Refusal as refusal:
        problem, is_open = refusal, False
    if request.method == "POST" and is_open:
        try:
            return with_guest_cookie(
                request, lambda visitor: redirect(_start_once(request, visitor, version, secret))
            )
        except Refusal as refusal:
            problem = refusal

    is_known = bool(visitor_of(request).guest or request.user.is_authenticated)

    def show(visitor: Visitor) -> HttpResponse:
        admission.hidden_in(request.GET.dict(), version)  # A value that is too long is refused here already.
        context = {
            "earlier": interview_to_resume(request, visitor, version) if is_known and not link else None,
            "is_open": is_open,
            "reopens": bool(link and link.interview_id),
            "problem": problem,
        }
        return render_start_page(request, version, context, status=problem.status if problem else 200)

    # The cookie comes with the page: a second click drops the response to the first, and any cookie in it.
    return with_guest_cookie(request, show)


def interview_to_resume(request: HttpRequest, visitor: Visitor, version: Version) -> Interview | None:
    # A link with other hidden values is for someone else, such as a second child.
    hidden = admission.hidden_in(request.GET.dict(), version)
    theirs = interviews_of(visitor, version.journey_id).filter(hidden__contains=hidden)
    return theirs.last() if version.resume else None


def render_start_page(
    request: HttpRequest, version: Version, context: dict[str, Any], status: int = 200
) -> HttpResponse:
    facts: dict[str, Any] = {
        "version": version,
        "has_model": model_for(version) is not None,
        "key": uuid.uuid4().hex,
    }
    outline = spec_of(version).outline
    facts |= {"count": len(outline.questions), "repeats": any(place.inner for place in outline.places)}
    return render(request, "interview/respondent/start.html", {**facts, **context}, status=status)


@require_safe
@_for_good
def logo(request: HttpRequest, digest: str) -> HttpResponse:
    image = get_object_or_404(Logo.objects.filter(journey__logo_digest=digest)[:1])
    return HttpResponse(bytes(image.data), content_type=image.media_type)


@require_safe
@_for_good
def image(request: HttpRequest, digest: str) -> HttpResponse:
    picture = get_object_or_404(Picture.objects.filter(digest=digest)[:1])
    return HttpResponse(
        bytes(picture.data), picture.media_type, headers={"X-Content-Type-Options": "nosniff"}
    )


@require_safe
@_for_good
def colours(request: HttpRequest, accent: str) -> HttpResponse:
    """Serves an accent colour as a stylesheet, because the CSP forbids inline styles."""
    return HttpResponse(theme.stylesheet(f"#{accent}"), content_type="text/css")


@transaction.atomic
def _start_once(request: HttpRequest, visitor: Visitor, version: Version, secret: str) -> Conversation:
    # The count locks its row, so the second click waits here until the first has committed.
    key = request.POST.get("key", "")
    is_repeat = key and conversations.tally(f"click {visitor.guest} {key}", DOUBLE_CLICK) > 1
    if is_repeat and (interview := interviews_of(visitor, version.journey_id).last()):
        return interview.conversation
    consents = request.POST.get("consent") == version.consent_digest
    utm = admission.utm_of(request.GET.dict())
    return admission.admit(
        visitor,
        version,
        consents=consents,
        utm=utm,
        hidden=admission.hidden_in(request.GET.dict(), version),
        secret=secret,
        time_zone=request.POST.get("time_zone", ""),
        waits=not (secret or visitor.user.is_authenticated),  # Any program can post this form.
    )
