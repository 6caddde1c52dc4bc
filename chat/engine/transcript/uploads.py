"""A message's files on their way in: checked and stored with no lock, then attached under it."""

import hashlib
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from uuid import UUID

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile, UploadedFile
from django.db import connection
from django.db.models import Sum
from django.utils.translation import gettext as _

from chat.conf import setting
from chat.engine.access import rate_limits
from chat.engine.access.visitors import Visitor
from chat.engine.core.parts import File
from chat.engine.errors import Refusal
from chat.engine.files.checking import check, tidy_name
from chat.engine.files.content import MEGABYTE, Content, Unusable
from chat.engine.transcript.locking import locked, locked_for
from chat.models import Attachment, Conversation

MAX_FILE_BYTES = 10 * MEGABYTE
MAX_FILES_A_MESSAGE = 5
# Every file is sent again on each turn, so these are for a conversation. Its files and pages are held to
# what the API takes in one request with its smallest models.
MAX_FILES = 100
MAX_PAGES = 100
MAX_GUEST_PAGES = 30
MAX_ENCODED_BYTES = 20 * MEGABYTE
MAX_TEXT_BYTES = 400 * 1024

_GUEST_STORAGE_LOCK = 0x6A66696C6573  # Any number that nothing else locks.

Uploads = Sequence["UploadedFile[bytes]"]


@dataclass(frozen=True)
class Received:
    attachments: Sequence[Attachment] = ()  # Not saved yet.
    digest: str = ""


@contextmanager
def receive(conversation_id: UUID, uploads: Uploads) -> Iterator[Received]:
    """Checks and stores the files around a transaction, and afterwards removes those that it did not keep.

    The caller has checked that the visitor may attach files here.
    """
    if not uploads:
        yield Received()
        return
    if len(uploads) > MAX_FILES_A_MESSAGE:
        raise Refusal(_("A message can have up to %(limit)d files.") % {"limit": MAX_FILES_A_MESSAGE})
    if not connection.in_atomic_block:
        connection.close()  # Back to the pool, for as long as checking takes.
    attachments: list[Attachment] = []
    digest = hashlib.sha256()
    try:
        for upload in uploads:
            name, data = tidy_name(upload.name or ""), upload.read(MAX_FILE_BYTES + 1)
            digest.update(name.encode() + hashlib.sha256(data).digest())
            attachments.append(_store(conversation_id, name, _checked(name, data)))
        yield Received(attachments, digest.hexdigest())
    finally:
        saved = Attachment.objects.filter(pk__in=[attachment.pk for attachment in attachments])
        for path in {attachment.path for attachment in attachments} - {row.path for row in saved}:
            default_storage.delete(path)


@contextmanager
def locked_with_files(
    visitor: Visitor, conversation_id: UUID, uploads: Uploads
) -> Iterator[tuple[Conversation, Sequence[Attachment]]]:
    """Locks the conversation as `locked_for` does, and stores the uploads as attachments of no message.

    Check first that the visitor may send any, since checking a file is slow.
    """
    with receive(conversation_id, uploads) as received, locked_for(visitor, conversation_id) as conversation:
        if received.attachments:
            rate_limits.count_message(conversation.pk)
            attach(conversation, received.attachments)
        yield conversation, received.attachments


def add_file(conversation_id: UUID, name: str, data: bytes) -> File:
    """Checks a file that no visitor sent, and adds it to the conversation within the same limits."""
    upload: UploadedFile[bytes] = SimpleUploadedFile(name, data)
    with receive(conversation_id, [upload]) as received, locked(conversation_id) as conversation:
        attach(conversation, received.attachments)
    return received.attachments[0].part


def attach(conversation: Conversation, attachments: Sequence[Attachment]) -> None:
    """Adds the files to the conversation, within its limits. Call it with the row locked."""
    held = list(conversation.attachments.exclude(pk__in=list(conversation.files_left_out)))
    for attachment in attachments:
        held.append(attachment)
        if problem := _excess(held, is_guest=conversation.user_id is None):
            raise _refusal(attachment.name, problem)
    if conversation.user_id is None:
        _check_guest_storage(sum(attachment.size for attachment in attachments))
    Attachment.objects.bulk_create(attachments)


def _checked(name: str, data: bytes) -> Content:
    if len(data) > MAX_FILE_BYTES:
        raise _refusal(name, _("A file can be up to %(limit)d MB.") % {"limit": MAX_FILE_BYTES // MEGABYTE})
    try:
        return check(data)
    except Unusable as reason:
        raise _refusal(name, str(reason)) from None


def _store(conversation_id: UUID, name: str, content: Content) -> Attachment:
    # A name that no page shows, and no extension, in case a site serves its storage to the public.
    path = default_storage.save(f"chat/{uuid.uuid4().hex}", ContentFile(content.data))
    return Attachment(
        conversation_id=conversation_id,
        name=name,
        media_type=content.media_type,
        size=len(content.data),
        pages=content.pages,
        path=path,
    )


def _excess(held: Sequence[Attachment], *, is_guest: bool) -> str:
    if len(held) > MAX_FILES:
        return _("A conversation can have up to %(limit)d files.") % {"limit": MAX_FILES}
    pages, limit = sum(file.pages for file in held), MAX_GUEST_PAGES if is_guest else MAX_PAGES
    if held[-1].pages and pages > limit:
        return _(
            "A conversation can have %(limit)d PDF pages, and this would make %(pages)d. "
            "Attach only the pages that matter."
        ) % {"limit": limit, "pages": pages}
    if sum(file.size for file in held if file.media_type == "text/plain") > MAX_TEXT_BYTES:
        return _(
            "That is more text than the model can keep in mind: a conversation can have %(limit)d kB. "
            "Attach only the part that matters."
        ) % {"limit": MAX_TEXT_BYTES // 1024}
    if sum(-(-file.size // 3) * 4 for file in held) > MAX_ENCODED_BYTES:
        return _(
            "There is no room for it: a conversation’s files can come to %(limit)d MB "
            "(%(encoded)d MB as they are sent to the model). Attach a smaller one."
        ) % {"limit": MAX_ENCODED_BYTES * 3 // 4 // MEGABYTE, "encoded": MAX_ENCODED_BYTES // MEGABYTE}
    return ""


def _check_guest_storage(adding: int) -> None:
    if not (limit := setting("JOURNEY_GUEST_FILES_MB") * MEGABYTE):
        return
    with connection.cursor() as cursor:  # Held until the commit, so that the next upload counts this one.
        cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_GUEST_STORAGE_LOCK])
    used = Attachment.objects.filter(conversation__user=None).aggregate(size=Sum("size", default=0))["size"]
    if used + adding > limit:
        raise Refusal(_("This site has no room for more files just now. You can paste the words instead."))


def _refusal(name: str, reason: str) -> Refusal:
    return Refusal(_("“%(name)s” was not attached. %(reason)s") % {"name": name, "reason": reason})
