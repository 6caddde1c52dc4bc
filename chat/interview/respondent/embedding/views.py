"""The loader that a host's page runs, and the first page of its frame."""

from django.core.exceptions import ImproperlyConfigured
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.http import require_safe

from chat.interview.definitions.publishing import worded_version
from chat.interview.languages import in_best_language, languages_wanted
from chat.interview.models import Interview, Journey, Version
from chat.interview.respondent import admission
from chat.interview.respondent.embedding import middleware
from chat.interview.respondent.start_views import interview_to_resume
from chat.views import has_frame_cookie, set_frame_cookie, shows_refusals, visitor_of

COOKIE_WAS_SET = "cookie-set"  # No hidden value can have this name.


@require_safe
@cache_control(public=True, max_age=3600)
def loader(request: HttpRequest) -> HttpResponse:
    """Serves the script without its comments and indentation. Its address must outlast upgrades."""
    lines = render_to_string("interview/respondent/embedding/embed.js").splitlines()
    code = "\n".join(text for line in lines if (text := line.strip()) and not text.startswith("//"))
    headers = {"Cross-Origin-Resource-Policy": "cross-origin"}
    return HttpResponse(code, "text/javascript; charset=utf-8", headers=headers)


@require_safe
@never_cache
def enter(request: HttpRequest, slug: str) -> HttpResponse:
    if not middleware.is_installed():
        raise ImproperlyConfigured(
            f"To embed a journey, add '{middleware.__name__}.embed_journeys' to MIDDLEWARE."
        )
    journey = get_object_or_404(
        Journey.objects.select_related("published").exclude(published=None), slug=slug
    )
    assert journey.published
    with in_best_language(journey.published.all_languages, *languages_wanted(request)):
        response = _enter(request, version=worded_version(journey.published))
    set_frame_cookie(request, response)
    return response


@shows_refusals
def _enter(request: HttpRequest, version: Version) -> HttpResponse:
    """Checks that the browser keeps the frame's cookie, and then resumes or offers to start."""
    query = _what_the_journey_takes(request, version)
    start_page = version.journey.get_absolute_url()
    needs_sign_in = version.journey.requires_sign_in and not request.user.is_authenticated
    if not (has_frame_cookie(request) or COOKIE_WAS_SET in request.GET):
        return redirect(f"{request.path}?{urlencode({**query, 'framed': '', COOKIE_WAS_SET: ''})}")
    if needs_sign_in or not has_frame_cookie(request):
        context = {
            "version": version,
            "needs_sign_in": needs_sign_in,
            "link": f"{start_page}?{urlencode(query)}".removesuffix("?"),
        }
        return render(request, "interview/respondent/embedding/new_tab.html", context)
    earlier = interview_to_resume(request, visitor_of(request), version)
    # It opens with no tap, so a page with fewer hidden values must not find somebody else's.
    is_theirs = earlier and earlier.hidden == admission.hidden_in(query, version)
    if earlier and is_theirs and earlier.status != Interview.Status.COMPLETED:
        return redirect(f"{reverse('chat:conversation', args=[earlier.pk])}?framed")
    return redirect(f"{start_page}?{urlencode({**query, 'framed': ''})}")


def _what_the_journey_takes(request: HttpRequest, version: Version) -> dict[str, str]:
    """Returns the language, UTM and hidden values in the query.

    The loader passes on all of its page's query, since it cannot know the journey's hidden values.
    """
    given = request.GET.dict()
    language = {"lang": given["lang"][:24]} if given.get("lang") else {}
    return {**language, **admission.utm_of(given), **admission.hidden_in(given, version)}
