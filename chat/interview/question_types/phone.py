from random import Random
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from pydantic import field_validator

from chat.interview.question_types.base.fields import Caption
from chat.interview.question_types.base.question import Question
from chat.interview.question_types.base.registry import register
from chat.interview.reading import phones
from chat.interview.reading.no_value import read_no_value
from chat.interview.reading.outcomes import Found, NoValue


@register
class Phone(Question):
    """A telephone number. The value is in E.164, such as "+442079460958"."""

    name = "phone"
    verbose_name = gettext_lazy("Phone number")
    template = "interview/question_types/phone.html"
    is_distinctive = True

    country: str = ""  # Where a number with no country code is taken to be.

    captions = {
        "country": Caption(
            gettext_lazy("Country"), gettext_lazy("Where a number with no country code is, such as GB or US.")
        ),
    }

    @field_validator("country")
    @classmethod
    def _is_known(cls, code: str) -> str:
        if code and not phones.is_a_country(code.strip().upper()):
            raise ValueError(_("Write a country’s two-letter code, such as US or GB."))
        return code.strip().upper()

    def parse(self, text: str) -> Found:
        return phones.read(text, self.country)

    def declined_by(self, text: str) -> NoValue | None:
        return read_no_value(text, is_an_address=True)

    @property
    def hint(self) -> str:
        return "" if self.country else _("Start with the country code, such as +1 or +44.")

    def sample(self, chance: Random) -> Any:
        return chance.choice(phones.examples(self.country or chance.choice(["GB", "US"])))

    def show(self, value: Any) -> str:
        return phones.show(value)
