"""Imports a Typeform, as the JSON of its Create API.

docs/reference/typeform.md says what becomes of each part.
"""

from typing import Any

from django.utils.translation import gettext as _

from chat.interview.definitions.importers.losses import Loss
from chat.interview.definitions.importers.source import Source
from chat.interview.definitions.importers.typeform.assembly import Assembly
from chat.interview.definitions.importers.typeform.fields import FIELD_TYPES
from chat.interview.definitions.importers.typeform.form import Form
from chat.interview.definitions.importers.typeform.routes import Routes
from chat.interview.definitions.importers.typeform.sizes import refuse_if_too_large
from chat.interview.definitions.importers.typeform.steps import Steps
from chat.interview.definitions.importers.typeform.wording import opening_words
from chat.interview.languages import as_code


def is_typeform(document: Any) -> bool:
    if not isinstance(document, dict) or "questions" in {key.strip().lower() for key in document}:
        return False
    if document.keys() & {"thankyou_screens", "welcome_screens"}:
        return True
    fields = document.get("fields")
    if isinstance(fields, list) and any(isinstance(field, dict) for field in fields):
        return any(isinstance(field, dict) and _is_a_field(field) for field in fields)
    # One with no fields to know it by is claimed, so that its refusal says what is wrong with it.
    return {"title", "fields"} <= document.keys()


def translate(document: dict[str, Any]) -> tuple[dict[str, Any], list[Loss]]:
    """Returns a journey in format 2, with no slug, and all that it lacks of the form. Raises `Refusal`."""
    refuse_if_too_large(document)
    source = Source(document, _("The form"), {})
    form = Form(source)
    words = opening_words(form)
    items = Assembly(form, Routes(Steps(form))).items()
    hidden = [subject.key for subject in form.hidden.values()]
    language = as_code(source.inner("settings").text("language") or source.text("language"))
    return {
        "format": 2,
        "language": language,
        **words,
        "hidden": hidden,
        "questions": items,
    }, source.all_losses()


def _is_a_field(field: dict[str, Any]) -> bool:
    return "ref" in field or str(field.get("type")) in FIELD_TYPES
