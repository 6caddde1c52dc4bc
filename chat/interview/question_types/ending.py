import re

from django.utils.translation import gettext as _
from pydantic import Field, field_validator

from chat.interview.expressions.piping import Escaping
from chat.interview.question_types.base.fields import Line, Prose
from chat.interview.question_types.base.item import Shown
from chat.interview.question_types.base.registry import register


@register
class Ending(Shown):
    """Ends the interview where it stands, if it applies. Nothing after it is asked."""

    name = "ending"
    worded_fields = {**Shown.worded_fields, "text": Escaping.MARKDOWN, "redirect": Escaping.URL}

    text: Prose = Field("", max_length=10_000)
    redirect: Line = Field("", max_length=2000)

    @field_validator("redirect")
    @classmethod
    def _has_a_fixed_host(cls, address: str) -> str:
        """An answer in the host would let anyone send people to a site of their own."""
        if address and not re.fullmatch(r"https?://[\w.:-]+([/?#]\S*)?", address):
            raise ValueError(
                _("Write an address like https://example.org/next. Answers can follow its host.")
            )
        return address
