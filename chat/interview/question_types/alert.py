from collections.abc import Iterator

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from pydantic import Field

from chat.interview.question_types.base.fields import Caption, Line, Prose
from chat.interview.question_types.base.item import Item
from chat.interview.question_types.base.registry import register


@register
class Alert(Item):
    """Shows a fixed message and tells staff, as soon as `when` holds or the model sees what `watch` says."""

    name = "alert"
    verbose_name = gettext_lazy("Alert")

    text: Prose = Field(min_length=1, max_length=10_000)
    label: Line = Field("", max_length=100)
    watch: Line = Field("", max_length=1000)

    captions = {
        "text": Caption(
            gettext_lazy("Message"),
            gettext_lazy("The person is shown this at once, and your staff are told."),
        ),
        "label": Caption(gettext_lazy("Name"), gettext_lazy("What your staff see.")),
        "when": Caption(gettext_lazy("Raise it when"), control="condition"),
        "watch": Caption(
            gettext_lazy("Or have the AI watch for"),
            gettext_lazy(
                "Such as “any thought of self-harm”. The AI can miss things, and never sees private answers."
            ),
        ),
    }

    def errors(self) -> Iterator[tuple[str, str]]:
        if not (self.when or self.watch):
            yield "when", _("Give it a condition, or say what the AI is to watch for.")
