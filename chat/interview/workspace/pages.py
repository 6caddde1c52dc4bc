"""What the workspace's pages share: signing in, access to the journey and the viewer's time zone."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from chat.conversations import is_a_time_zone
from chat.interview.access import activity
from chat.interview.access.roles import abilities_of
from chat.interview.models import Journey
from chat.views import shows_refusals

View = Callable[..., Any]
READS, POSTS, READS_AND_POSTS = ["GET", "HEAD"], ["POST"], ["GET", "HEAD", "POST"]
ZONE_COOKIE = "journey_zone"  # Set by `workspace.js`.


@dataclass
class Visit:
    """A request to one of a journey's pages, by a user who may open it."""

    request: HttpRequest
    journey: Journey
    abilities: frozenset[str]

    @property
    def user(self) -> Any:
        return self.request.user

    @property
    def is_post(self) -> bool:
        return self.request.method == "POST"

    def require(self, ability: str) -> None:
        if ability not in self.abilities:
            raise PermissionDenied

    def render(self, template: str, *, status: int = 200, **context: Any) -> HttpResponse:
        context = {"journey": self.journey, "can": self.abilities, **context}
        return render(self.request, f"interview/workspace/{template}.html", context, status=status)

    def url(self, page: str, *arguments: Any, query: str = "") -> str:
        path = reverse(f"interview:manage:{page}", args=[self.journey.slug, *arguments])
        return f"{path}?{query}" if query else path

    def go_to(self, page: str, *arguments: Any, query: str = "") -> HttpResponse:
        return redirect(self.url(page, *arguments, query=query))

    def ask_first(
        self, question: str, explanation: str, *, button: str, back: str, fields: Any = None
    ) -> HttpResponse | None:
        """Returns a page that asks for confirmation, or None if the request has it already.

        The page posts the same fields again, or those in `fields`.
        """
        if "sure" in self.request.POST:
            return None
        posted = [(name, one) for name, values in self.request.POST.lists() for one in values]
        return self.render(
            "confirm",
            question=question,
            explanation=explanation,
            button=button,
            back=back,
            fields=fields or posted,
        )

    def log(self, action: activity.Action, what: str, interview_id: UUID | None = None) -> None:
        activity.log(self.user, self.journey.pk, action, what, interview_id)

    def log_once(self, action: activity.Action, what: str, interview_id: UUID | None = None) -> None:
        activity.log_once(self.user, self.journey.pk, action, what, interview_id)


def page(methods: list[str] = READS) -> Callable[[View], View]:
    """Makes a view for signed-in users, with their browser's time zone active."""

    def decorate(view: View) -> View:
        @wraps(view)
        def in_their_zone(request: HttpRequest, **arguments: Any) -> Any:
            zone = request.COOKIES.get(ZONE_COOKIE, "")
            with timezone.override(zone if is_a_time_zone(zone) else None):
                return view(request, **arguments)

        return require_http_methods(methods)(never_cache(login_required(shows_refusals(in_their_zone))))

    return decorate


def journey_page(ability: str, methods: list[str] = READS) -> Callable[[View], View]:
    """Makes a view that takes a `Visit`. With no `ability` named, any one in the journey will do."""

    def decorate(view: View) -> View:
        @wraps(view)
        def with_access(request: HttpRequest, slug: str, **arguments: Any) -> Any:
            visit = visit_to(request, slug=slug)
            if ability:
                visit.require(ability)
            return view(visit, **arguments)

        return page(methods)(with_access)

    return decorate


def visit_to(request: HttpRequest, **lookup: Any) -> Visit:
    journey = get_object_or_404(Journey.objects.select_related("published"), **lookup)
    if not (abilities := abilities_of(request.user, journey.pk)):
        raise Http404  # As if it did not exist.
    return Visit(request, journey, abilities)
