"""A mail to a respondent, in the journey's branding, as text and as HTML."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.template.loader import render_to_string
from django.urls import reverse

from chat.interview.languages import active_language, is_right_to_left
from chat.interview.models import Version
from chat.interview.respondent import theme


@dataclass(frozen=True)
class Letter:
    """A mail to a respondent. Make it, and render it, with the reader's language active."""

    version: Version  # Worded in that language.
    site: str
    subject: str
    paragraphs: Sequence[str]
    answers: Sequence[tuple[str, str]] = ()
    button: str = ""
    link: str = ""
    small_print: str = ""
    unsubscribe: str = ""
    language: str = field(default_factory=active_language)

    @property
    def sender(self) -> str:
        return _one_line(self.version.name)

    @property
    def direction(self) -> str:
        return "rtl" if is_right_to_left(self.language) else "ltr"

    def as_email(self) -> Mapping[str, Any]:
        """Returns the arguments for `send_email`, other than the address and the id."""
        digest = self.version.journey.logo_digest
        context = {
            "letter": self,
            "accent": theme.on_white(self.version.accent or theme.OWN_COLOUR),
            "logo": digest and self.site + reverse("interview:logo", args=[digest]),
        }
        one_click = {
            "List-Unsubscribe": f"<{self.unsubscribe}>",
            "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
        }
        return {
            "subject": _one_line(self.subject),
            "body": render_to_string("interview/mail/letter.txt", context).strip() + "\n",
            "html": render_to_string("interview/mail/letter.html", context),
            "sender_name": self.sender,
            "headers": one_click if self.unsubscribe else {},
        }


def _one_line(text: str) -> str:
    return " ".join(text.split())
