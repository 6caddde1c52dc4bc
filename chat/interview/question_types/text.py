from collections.abc import Iterator, Sequence
from decimal import Decimal
from random import Random
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext
from pydantic import Field, field_validator

from chat.interview.expressions import patterns
from chat.interview.question_types.base import limits, samples
from chat.interview.question_types.base.fields import Caption
from chat.interview.question_types.base.options import Option
from chat.interview.question_types.base.registry import register
from chat.interview.question_types.base.tappable import WithShortcuts
from chat.interview.reading import free_text
from chat.interview.reading.no_value import read_no_value
from chat.interview.reading.numerals import show_decimal
from chat.interview.reading.outcomes import Found, NoValue, Outcome, Reading, Value

MAX_PATTERN_LENGTH = 1000


@register
class Text(WithShortcuts):
    name = "text"
    verbose_name = gettext_lazy("Short text")
    template = "interview/question_types/text.html"
    longest_reply = None
    is_free_text = True

    min_length: int | None = Field(None, ge=0, le=20_000)
    max_length: int | None = Field(None, ge=1)
    pattern: str = Field("", max_length=MAX_PATTERN_LENGTH)

    captions = {
        "min_length": Caption(gettext_lazy("Fewest characters"), is_rare=True),
        "max_length": Caption(gettext_lazy("Most characters"), is_rare=True),
        "pattern": Caption(
            gettext_lazy("Pattern"),
            gettext_lazy("A regular expression that the whole answer must match."),
            is_rare=True,
        ),
    }

    @field_validator("pattern")
    @classmethod
    def _compiles(cls, pattern: str) -> str:
        if not patterns.is_a_pattern(pattern):
            raise ValueError(
                _("This is not a regular expression, or it has look-around or a back-reference.")
            )
        return pattern

    def parse(self, text: str) -> Found:
        if self.pattern and not self.problem_with(text) and not any(map(str.isspace, text)):
            return [Reading(text)]  # A code is not talk.
        return free_text.read(text, self.wording, is_long=self.takes_paragraphs)

    def own_words(self, value: Any) -> Sequence[str]:
        return [value]

    def declined_by(self, text: str) -> NoValue | None:
        return read_no_value(text, may_be_a_name=True, next_is_an_answer=True)

    def _read_option(self, option: Option) -> Outcome:
        return Value(option.id)  # Even "Skip" or "Not sure".

    def problem_with(self, value: Any) -> str:
        if limits.is_outside(len(value), self.min_length, self.max_length):
            length = ngettext("That has %(length)s.", "That has %(length)s.", len(value))
            return " ".join([self.hint, length % {"length": _show_count(len(value))}])
        if self.pattern and not patterns.matches(value, self.pattern):
            return _("That is not in the form that is needed: %(pattern)s") % {"pattern": self.pattern}
        return ""

    @property
    def hint(self) -> str:
        least, most = self.min_length or 0, self.max_length or 0
        wordings = (
            ngettext("Use %(least)s to %(most)s character.", "Use %(least)s to %(most)s characters.", most),
            ngettext("Use at least %(least)s character.", "Use at least %(least)s characters.", least),
            ngettext("Use up to %(most)s character.", "Use up to %(most)s characters.", most),
        )
        return limits.in_words(self.min_length or None, self.max_length, _show_count, wordings)

    def sample_entry(self, chance: Random) -> Any:
        if self.pattern:
            return samples.text_matching(chance, self.pattern)
        return samples.text_between(
            chance, self.min_length, self.max_length, in_sentences=self.takes_paragraphs
        )

    def errors(self) -> Iterator[tuple[str, str]]:
        yield from limits.crossed_limits("max_length", self.min_length, self.max_length)
        yield from super().errors()


def _show_count(count: int) -> str:
    return show_decimal(Decimal(count))
