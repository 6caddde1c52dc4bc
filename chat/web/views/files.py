"""Serves a stored file so that no browser can take it for a page of this site."""

from pathlib import PurePosixPath
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.utils.http import content_disposition_header
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from chat.engine.transcript.attachments import open_file
from chat.engine.transcript.locking import find_conversation
from chat.models import Conversation
from chat.web.views.refusals import shows_refusals
from chat.web.views.visitors import visitor_of

SANDBOX = "default-src 'none'; frame-ancestors 'none'; sandbox"
# Once it is downloaded, a file's name decides what opens it. Any other name gets the first of these added.
_SUFFIXES = {
    "image/jpeg": (".jpg", ".jpeg"),
    "image/png": (".png",),
    "application/pdf": (".pdf",),
    "text/plain": (".txt", ".md", ".csv", ".tsv", ".json"),
}


@require_safe
@never_cache
@shows_refusals
def download(request: HttpRequest, conversation_id: UUID, file_id: UUID) -> HttpResponse:
    conversation = find_conversation(conversation_id)
    visitor_of(request).check_reads(conversation)
    return file_response(conversation, file_id)


def file_response(conversation: Conversation, file_id: UUID) -> HttpResponse:
    """Serves one of the conversation's attachments. The caller checks who may read it."""
    attachment, data = open_file(conversation, file_id)
    file, suffixes = attachment.part, _SUFFIXES[attachment.media_type]
    name = file.name if PurePosixPath(file.name).suffix.lower() in suffixes else file.name + suffixes[0]
    headers = {
        "Content-Type": f"{file.media_type}; charset=utf-8" if file.is_text else file.media_type,
        "Content-Disposition": content_disposition_header(not file.is_image, name),
        "Content-Security-Policy": SANDBOX,
        "Cross-Origin-Resource-Policy": "same-origin",
        "X-Content-Type-Options": "nosniff",
    }
    return HttpResponse(data, headers=headers)
