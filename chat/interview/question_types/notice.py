from django.utils.translation import gettext_lazy
from pydantic import Field

from chat.interview.expressions.piping import Escaping
from chat.interview.question_types.base.fields import Caption, Prose
from chat.interview.question_types.base.item import VisibleItem
from chat.interview.question_types.base.registry import register


@register
class Notice(VisibleItem):
    """Markdown that the person is shown before whatever follows it. It takes no answer."""

    name = "notice"
    verbose_name = gettext_lazy("Notice")
    worded_fields = {**VisibleItem.worded_fields, "text": Escaping.MARKDOWN}

    text: Prose = Field(min_length=1, max_length=10_000)

    captions = {
        "text": Caption(gettext_lazy("Words")),
    }
