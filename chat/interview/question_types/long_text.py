from django.utils.translation import gettext_lazy

from chat.interview.question_types.base.registry import register
from chat.interview.question_types.text import Text


@register
class LongText(Text):
    name = "long_text"
    verbose_name = gettext_lazy("Long text")
    template = "interview/question_types/long_text.html"
    takes_paragraphs = True
