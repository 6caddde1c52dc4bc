"""The limit on a person's text, which is well above real use."""

from django.utils.translation import gettext as _

from chat.engine.core.text import clean, is_blank
from chat.engine.errors import Refusal

MAX_MESSAGE_LENGTH = 20_000


def clean_text(text: str) -> str:
    """Returns a person's text as it is stored, or "" if it is blank. Raises `Refusal` if it is too long."""
    text = clean(text).replace("\r\n", "\n").strip()
    if len(text) > MAX_MESSAGE_LENGTH:
        raise Refusal(
            _("That is %(length)s characters long, and the limit is %(limit)s. Please shorten it.")
            % {"length": f"{len(text):,}", "limit": f"{MAX_MESSAGE_LENGTH:,}"}
        )
    return "" if is_blank(text) else text
