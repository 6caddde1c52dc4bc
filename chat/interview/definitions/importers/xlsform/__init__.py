"""Imports an XLSForm, as ODK and KoboToolbox use it.

docs/reference/xlsform.md says what becomes of each part.
"""

from typing import Any

from django.utils.translation import gettext as _

from chat.interview.definitions.importers.keys import shorten
from chat.interview.definitions.importers.losses import Loss
from chat.interview.definitions.importers.xlsform.form import Form
from chat.interview.definitions.importers.xlsform.items import Items
from chat.interview.definitions.importers.xlsform.repairs import repair
from chat.interview.definitions.importers.xlsform.sheets import read_sheets


def translate(content: bytes) -> tuple[dict[str, Any], list[Loss]]:
    """Returns a journey in format 2, with no slug, and all that it lacks of the form. Raises `Refusal`."""
    form = Form(read_sheets(content))
    items = Items(form)
    questions = items.of(form.top)
    title = form.settings["form_title"] or form.settings["form_id"] or _first_words(form) or _("Form")
    journey = {
        "format": 2,
        "title": shorten(" ".join(title.split()), 200),
        "language": form.languages.main,
        "hidden": items.hidden,
        "questions": questions,
    }
    repair(journey, form)
    return journey, form.losses()


def _first_words(form: Form) -> str:
    return next((shorten(field.words, 60) for field in form.fields if field.words), "")
