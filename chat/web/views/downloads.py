"""Lets a person download their conversation."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from chat.web.live import download
from chat.web.live.page import open_page
from chat.web.views.refusals import shows_refusals
from chat.web.views.visitors import visitor_of

_FORMATS = {"md": (download.as_markdown, "text/markdown"), "json": (download.as_json, "application/json")}


@require_safe
@never_cache
@shows_refusals
def chat(request: HttpRequest, conversation_id: UUID, suffix: str) -> HttpResponse:
    write, media_type = _FORMATS[suffix]
    with open_page(visitor_of(request), conversation_id) as page:
        name, text = slugify(str(page.conversation))[:60] or "chat", write(page)
    headers = {"Content-Disposition": content_disposition_header(True, f"{name}.{suffix}")}
    return HttpResponse(text, f"{media_type}; charset=utf-8", headers=headers)
