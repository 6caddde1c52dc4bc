from django.utils.translation import gettext_lazy
from pydantic import Field

from chat.interview.expressions.piping import Escaping
from chat.interview.question_types.base.fields import Caption, Prose
from chat.interview.question_types.base.item import Shown
from chat.interview.question_types.base.registry import register


@register
class Notice(Shown):
    """Markdown that the person is shown before whatever follows it. It takes no answer."""

    name = "notice"
    verbose_name = gettext_lazy("Notice")
    worded_fields = {**Shown.worded_fields, "text": Escaping.MARKDOWN}

    text: Prose = Field(min_length=1, max_length=10_000)

    captions = {
        "text": Caption(gettext_lazy("Words")),
    }
