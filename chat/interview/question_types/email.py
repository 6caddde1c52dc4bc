from random import Random
from typing import Any

from django.utils.text import slugify
from django.utils.translation import gettext_lazy

from chat.interview.question_types.base import samples
from chat.interview.question_types.base.registry import register
from chat.interview.question_types.base.tappable import WithShortcuts
from chat.interview.reading import email
from chat.interview.reading.no_value import read_no_value
from chat.interview.reading.outcomes import Found, NoValue


@register
class Email(WithShortcuts):
    name = "email"
    verbose_name = gettext_lazy("Email address")
    template = "interview/question_types/email.html"
    is_distinctive = True

    def parse(self, text: str) -> Found:
        return email.read(text)

    def declined_by(self, text: str) -> NoValue | None:
        return read_no_value(text, is_an_address=True)

    def sample_entry(self, chance: Random) -> Any:
        return f"{slugify(samples.phrase(chance))}@example.com"
