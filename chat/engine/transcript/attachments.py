"""Reads stored files: for the model on each turn, and for whoever may read the conversation."""

import base64
import logging
from collections.abc import Iterable, Sequence
from uuid import UUID

from django.utils.translation import gettext as _

from chat.engine.core.parts import File
from chat.engine.errors import NotFound
from chat.models import Attachment, Conversation

logger = logging.getLogger(__name__)


def open_file(conversation: Conversation, file_id: UUID) -> tuple[Attachment, bytes]:
    try:
        attachment = conversation.attachments.get(pk=file_id)
        return attachment, attachment.read()
    except (Attachment.DoesNotExist, OSError):
        raise NotFound(_("That file is not in this conversation, or is no longer stored.")) from None


def find(files: Iterable[File]) -> list[Attachment]:
    return list(Attachment.objects.filter(pk__in=[file.id for file in files]))


def read_all(attachments: Iterable[Attachment]) -> dict[str, str]:
    """Returns `File.data` by id, for the attachments that can be read. It needs no database."""
    found = {}
    for attachment in attachments:
        try:
            data = attachment.read()
            text = data if attachment.part.is_text else base64.b64encode(data)
            found[str(attachment.pk)] = text.decode()
        except (OSError, UnicodeDecodeError) as error:
            logger.warning("File %s cannot be read: %s", attachment.pk, error)
    return found


def leave_out(conversation: Conversation, files: Sequence[File]) -> None:
    """Permanently stops sending these files to the model.

    Call it with the row locked, and start a new epoch.
    """
    for file in files:
        conversation.files_left_out[file.id] = {"name": file.name, "run": conversation.last_run_id}
        shown_in = conversation.messages.filter(role="user", content__contains=file.id)
        shown_in.update(revision=conversation.revision)
