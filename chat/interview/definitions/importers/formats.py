"""Reads a form in any format that Journey takes, knowing the format by the file's content."""

import hashlib
from typing import Any

from django.utils.text import slugify
from django.utils.translation import gettext as _

from chat.conversations import Refusal
from chat.interview.definitions.importers import fhir, google_forms, surveyjs, typeform, workbooks, xlsform
from chat.interview.definitions.importers.losses import Loss
from chat.interview.definitions.journey_file import read_journey, read_json
from chat.interview.definitions.schema import JourneySpec
from chat.interview.definitions.translations import flatten
from chat.interview.definitions.validation import check

_JSON_FORMATS = [
    (typeform.is_typeform, typeform.translate),
    (google_forms.is_google_form, google_forms.translate),
    (fhir.is_fhir, fhir.translate),
    (surveyjs.is_surveyjs, surveyjs.translate),
]


def read_form(content: bytes, *, slug: str = "") -> tuple[JourneySpec, list[Loss]]:
    """Returns the journey, and all that could not be carried over to it. Raises `Refusal`."""
    if workbooks.is_workbook(content):
        return _as_journey(*xlsform.translate(content), slug=slug)
    _refuse_if_named(_kind_by_first_bytes(content))
    document = read_json(content)
    for is_its, translate in _JSON_FORMATS:
        if is_its(document):
            return _as_journey(*translate(document), slug=slug)
    _refuse_if_named(_kind_by_keys(document))
    return read_journey(content, slug=slug), []


def _as_journey(journey: dict[str, Any], losses: list[Loss], *, slug: str) -> tuple[JourneySpec, list[Loss]]:
    flat = flatten(journey)
    return check({**flat, "slug": slug or _slug_from(flat["title"])}), losses


def _slug_from(title: str) -> str:
    # Titles with no Latin letter must still differ, or one form would be published over another.
    return slugify(title)[:50].strip("-_") or f"form-{hashlib.sha256(title.encode()).hexdigest()[:8]}"


def _refuse_if_named(kind: str) -> None:
    if kind:
        advice = _(
            "Journey imports its own journey files, XLSForms, and the JSON of a Typeform, a Google Form, "
            "a SurveyJS survey or a FHIR Questionnaire."
        )
        raise Refusal(_("This is %(kind)s.") % {"kind": kind} + f" {advice}")


def _kind_by_first_bytes(content: bytes) -> str:
    start = content[:100].removeprefix(b"\xef\xbb\xbf").lstrip()
    if start.startswith(b"%PDF-"):
        return _("a PDF")
    return _("an HTML or XML file") if start.startswith(b"<") else ""


def _kind_by_keys(document: Any) -> str:
    if isinstance(document, list):
        return _("a JSON list, such as an export of answers, and not a form")
    keys = {key.strip().lower() for key in document} if isinstance(document, dict) else set()
    if "resourcetype" in keys:
        return _("a FHIR %(resource)s") % {"resource": str(document.get("resourceType", ""))[:40]}
    if {"total_items", "items"} <= keys:
        return _("a list of Typeform’s responses or forms, and not one form")
    return "" if keys & {"questions", "slug", "title", "format"} else _("JSON of no kind that Journey knows")
