from collections.abc import Mapping, Sequence
from random import Random
from typing import Any, Literal
from uuid import UUID

from django.urls import reverse
from django.utils.text import slugify
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from chat.conf import setting
from chat.interview.question_types.base import samples
from chat.interview.question_types.base.fields import Caption
from chat.interview.question_types.base.question import FormData, Question
from chat.interview.question_types.base.registry import register
from chat.interview.reading.outcomes import Outcome, Unclear, Value

_MEDIA_TYPES = {"image": "image/", "pdf": "application/pdf", "text": "text/plain"}
_EXTENSIONS = {"image": "png", "pdf": "pdf", "text": "txt"}
_FOR_THE_PICKER = {"image": "image/*", "pdf": ".pdf", "text": "text/*,.csv,.md,.json"}


@register
class File(Question):
    """An upload.

    The value names one of the conversation's attachments: its `id`, `name`, `media_type` and `size`.
    """

    name = "file"
    verbose_name = gettext_lazy("File")
    template = "interview/question_types/file.html"
    answer_format = "You cannot record this one: the person chooses a file on its card."
    needs_the_person = True
    takes_a_file = True

    accept: list[Literal["image", "pdf", "text"]] = []  # With none, all three.

    captions = {
        "accept": Caption(
            gettext_lazy("Accept only"),
            choices={
                "image": gettext_lazy("Images"),
                "pdf": gettext_lazy("PDFs"),
                "text": gettext_lazy("Text files"),
            },
        ),
        "default": None,
    }

    def parse(self, text: str) -> Unclear:
        return Unclear("no_file", _("This one needs a file. Please choose it on the card."))

    def read_control(self, data: FormData) -> Outcome:
        if len(files := data.getlist("files")) != 1 or not isinstance(files[0], dict):
            return Unclear("no_file", _("Choose one file."))
        return Value(files[0])

    def load(self, value: Any) -> Value | Unclear:
        """Reads an exported file value, or a name alone, as a simulation gives it."""
        given = {"name": value} if isinstance(value, str) else value
        if not isinstance(given, dict) or not isinstance(given.get("name"), str):
            return Unclear("no_file", _("Choose one file."))
        return Value(given)

    def problem_with(self, value: Any) -> str:
        media_types = tuple(_MEDIA_TYPES[kind] for kind in self.accept or _MEDIA_TYPES)
        return "" if str(value.get("media_type", media_types[0])).startswith(media_types) else self.hint

    @property
    def hint(self) -> str:
        return {
            "image": _("Choose an image of up to 10 MB."),
            "pdf": _("Choose a PDF of up to 10 MB."),
            "text": _("Choose a text file of up to 10 MB."),
            "image pdf": _("Choose an image or a PDF of up to 10 MB."),
            "image text": _("Choose an image or a text file of up to 10 MB."),
            "pdf text": _("Choose a PDF or a text file of up to 10 MB."),
            "image pdf text": _("Choose an image, a PDF or a text file of up to 10 MB."),
        }[" ".join(sorted({*(self.accept or _MEDIA_TYPES)}))]

    def sample(self, chance: Random) -> Any:
        extension = _EXTENSIONS[chance.choice(self.accept or [*_EXTENSIONS])]
        return f"{slugify(samples.phrase(chance))}.{extension}"

    def form_data(self, value: Any) -> dict[str, list[str]]:
        return {"text": [value["name"]]}

    def control_context(self, data: FormData) -> dict[str, Any]:
        return {**super().control_context(data), "accept": ",".join(_FOR_THE_PICKER[k] for k in self.accept)}

    def show(self, value: Any) -> str:
        return str(value["name"])

    def operand(self, value: Any) -> Any:
        return value["name"]

    def exported(self, value: Any, interview_id: UUID) -> Any:
        site, where = setting("JOURNEY_URL") or "", [interview_id, value["id"]]
        url, api_url = reverse("interview:file", args=where), reverse("interview:api_file", args=where)
        return {**value, "url": site + url, "api_url": site + api_url}

    @property
    def columns(self) -> Sequence[str]:
        return ["", "url"]

    def cells(self, value: Any) -> Mapping[str, str]:
        return {"": value["name"], "url": value["url"]}
