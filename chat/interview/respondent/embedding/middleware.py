"""Lets the sites that a journey lists frame its start page and its interviews, and nothing else."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from asgiref.sync import iscoroutinefunction
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import Resolver404, resolve
from django.utils.decorators import sync_and_async_middleware

from chat.agents import in_database
from chat.interview.models import Journey
from chat.views import allow_framing, has_frame_cookie, is_framed, use_frame_cookie, visitor_of

_START_PAGES = {"interview:embed", "interview:start"}
_RESPONDENTS_APPS = {"chat", "interview"}  # The workspace is "interview:manage".


@dataclass(frozen=True)
class Embedding:
    """The `request.embedding` of a page in another site's frame. `chat/base.html` includes its template."""

    origins: list[str]
    template: str = "interview/respondent/embedding/head.html"


def is_installed() -> bool:
    return f"{__name__}.{embed_journeys.__name__}" in settings.MIDDLEWARE


@sync_and_async_middleware
def embed_journeys(get_response: Callable[[HttpRequest], Any]) -> Callable[[HttpRequest], Any]:
    """Middleware that lets a journey's listed sites frame its pages. List it after Django's own."""

    async def respond_async(request: HttpRequest) -> Any:
        use_frame_cookie(request)
        embedding = await in_database(_find_embedding, request) if is_framed(request) else None
        return _allow(await get_response(request), embedding)

    def respond(request: HttpRequest) -> Any:
        use_frame_cookie(request)
        embedding = _find_embedding(request) if is_framed(request) else None
        return _allow(get_response(request), embedding)

    return respond_async if iscoroutinefunction(get_response) else respond


def _find_embedding(request: HttpRequest) -> Embedding | None:
    """Looks before the view runs, since erasing leaves no interview to ask afterwards."""
    try:
        match = resolve(request.path_info, getattr(request, "urlconf", None))
    except Resolver404:
        return None
    if match.view_name in _START_PAGES:
        journeys = Journey.objects.filter(slug=match.kwargs["slug"])
    elif (
        match.app_name in _RESPONDENTS_APPS
        and "conversation_id" in match.kwargs
        and has_frame_cookie(request)
    ):
        theirs = visitor_of(request).conversations().filter(pk=match.kwargs["conversation_id"])
        journeys = Journey.objects.filter(versions__interviews__conversation__in=theirs)
    else:
        return None
    # The list as it is published now, so that taking a site off it also reaches interviews under way.
    origins = journeys.values_list("published__embed", flat=True).first()
    if origins is None:
        return None
    embedding = vars(request)["embedding"] = Embedding(origins)
    return embedding


def _allow(response: HttpResponse, embedding: Embedding | None) -> HttpResponse:
    if embedding:
        allow_framing(response, embedding.origins)
    return response
