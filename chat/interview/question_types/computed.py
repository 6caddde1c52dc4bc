from django.utils.translation import gettext_lazy
from pydantic import Field

from chat.interview.question_types.base.fields import Caption, Expression, Line
from chat.interview.question_types.base.item import Item
from chat.interview.question_types.base.registry import register


@register
class Computed(Item):
    """A value that is worked out from the answers. The person sees it only where it is piped into words."""

    name = "computed"
    verbose_name = gettext_lazy("Score or calculation")

    value: Expression = Field(min_length=1)
    label: Line = Field("", max_length=100)
    export: bool = True  # Off for a step on the way to another value.

    captions = {
        "label": Caption(gettext_lazy("Name")),
        "value": Caption(gettext_lazy("Value"), control="score"),
        "export": Caption(gettext_lazy("Show it with the answers")),
    }
