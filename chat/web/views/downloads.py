"""Lets a person download their conversation."""

from datetime import timedelta
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from chat.engine.access.rate_limits import tally
from chat.engine.errors import TooMany
from chat.engine.transcript.locking import find_conversation
from chat.web.live import download
from chat.web.live.page import open_page
from chat.web.views.refusals import shows_refusals
from chat.web.views.visitors import visitor_of

MAX_DOWNLOADS_A_MINUTE = 6
_FORMATS = {"md": (download.as_markdown, "text/markdown"), "json": (download.as_json, "application/json")}


@require_safe
@never_cache
@shows_refusals
def chat(request: HttpRequest, conversation_id: UUID, suffix: str) -> HttpResponse:
    write, media_type = _FORMATS[suffix]
    visitor = visitor_of(request)
    visitor.check_reads(find_conversation(conversation_id))
    # It reads the whole conversation, and so costs far more than a page.
    if tally(f"download {conversation_id}", timedelta(minutes=1)) > MAX_DOWNLOADS_A_MINUTE:
        raise TooMany(_("That is a lot of downloads at once. Please wait a minute."))
    with open_page(visitor, conversation_id) as page:
        content = download.read_chat(page)
    name, text = slugify(content["title"])[:60] or "chat", write(content, page.agent)
    headers = {"Content-Disposition": content_disposition_header(True, f"{name}.{suffix}")}
    return HttpResponse(text, f"{media_type}; charset=utf-8", headers=headers)
