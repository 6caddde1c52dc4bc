import re

from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from pydantic import Field, field_validator

from chat.interview.expressions.piping import Escaping
from chat.interview.question_types.base.fields import Caption, Line, Prose
from chat.interview.question_types.base.item import VisibleItem
from chat.interview.question_types.base.registry import register


@register
class Ending(VisibleItem):
    """Ends the interview where it stands, if it applies. Nothing after it is asked."""

    name = "ending"
    verbose_name = gettext_lazy("Ending")
    worded_fields = {**VisibleItem.worded_fields, "text": Escaping.MARKDOWN, "redirect": Escaping.URL}

    text: Prose = Field("", max_length=10_000)
    redirect: Line = Field("", max_length=2000)

    captions = {
        "text": Caption(gettext_lazy("Last words")),
        "redirect": Caption(
            gettext_lazy("Then go to"),
            gettext_lazy("An address like https://example.org/next."),
            is_rare=True,
        ),
    }

    def __str__(self) -> str:
        """Returns the start of its words, since it has no label."""
        return (
            Truncator(" ".join(re.sub(r"[*_#`]", "", self.text[:300]).split())).chars(50) or super().__str__()
        )

    @field_validator("redirect")
    @classmethod
    def _has_a_fixed_host(cls, address: str) -> str:
        """Refuses an answer in the host, which would let anyone send people to a site of their own."""
        if address and not re.fullmatch(r"https?://[\w.:-]+([/?#]\S*)?", address):
            raise ValueError(
                _("Write an address like https://example.org/next. Answers can follow its host.")
            )
        return address
