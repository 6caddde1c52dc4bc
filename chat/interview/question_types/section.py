from django.utils.translation import gettext_lazy
from pydantic import Field

from chat.interview.expressions.piping import Escaping
from chat.interview.question_types.base.fields import Caption, Line
from chat.interview.question_types.base.item import VisibleItem
from chat.interview.question_types.base.registry import register


@register
class Section(VisibleItem):
    """A heading for the questions that follow it, up to the next one."""

    name = "section"
    verbose_name = gettext_lazy("Heading")
    worded_fields = {**VisibleItem.worded_fields, "text": Escaping.TEXT}

    text: Line = Field(min_length=1, max_length=1000)

    captions = {
        "text": Caption(gettext_lazy("Heading")),
    }
