"""The public site. What is not published is a 404, except to staff who may view it."""

from typing import Any

from django.db.models import Prefetch, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from chat.editor.access import may_view
from chat.editor.models import HOME, Image, MenuItem, Page, Post, State


@require_safe
@never_cache
def home(request: HttpRequest) -> HttpResponse:
    pages = Page.objects.filter(state=State.PUBLISHED)
    if front := pages.filter(slug=HOME).first():
        return _show_page(request, front)
    # Ties are broken here and for posts, or saving a row unchanged could move it in the list.
    return _show(request, "index", pages=pages.order_by("title", "slug"), posts=_published_posts()[:5])


@require_safe
@never_cache
def page(request: HttpRequest, slug: str) -> HttpResponse:
    found = get_object_or_404(Page, slug=slug)
    if not (found.is_public or may_view(request.user, "page")):
        raise Http404
    return _show_page(request, found)


@require_safe
@never_cache
def posts(request: HttpRequest) -> HttpResponse:
    return _show(request, "posts", posts=_published_posts())


@require_safe
@never_cache
def post(request: HttpRequest, slug: str) -> HttpResponse:
    found = get_object_or_404(Post.objects.prefetch_related(_image_without_bytes()), slug=slug)
    if not (found.is_public or may_view(request.user, "post")):
        raise Http404
    return _show(request, "post", entry=found)


@require_safe
@never_cache
def image(request: HttpRequest, image_id: int) -> HttpResponse:
    found = get_object_or_404(Image, pk=image_id)
    if not (found.is_public or any(may_view(request.user, name) for name in ("image", "page", "post"))):
        raise Http404
    return HttpResponse(bytes(found.data), content_type=found.media_type)


def _published_posts() -> QuerySet[Post]:
    return Post.objects.filter(state=State.PUBLISHED).defer("body").order_by("-published_at", "slug")


def _image_without_bytes() -> Any:
    return Prefetch("image", Image.objects.defer("data"))


def _show_page(request: HttpRequest, page: Page) -> HttpResponse:
    return _show(request, "page", entry=page, sections=page.sections.prefetch_related(_image_without_bytes()))


def _show(request: HttpRequest, name: str, **context: Any) -> HttpResponse:
    return render(request, f"editor/site/{name}.html", {"menu": MenuItem.shown(), **context})
