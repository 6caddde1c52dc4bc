"""Imports a FHIR R4 Questionnaire, alone or in a Bundle.

docs/reference/fhir.md says what becomes of each part.
"""

from typing import Any

from django.utils.translation import gettext as _

from chat.conversations import Refusal
from chat.interview.definitions.importers.fhir.assembly import Assembly
from chat.interview.definitions.importers.fhir.elements import Element
from chat.interview.definitions.importers.fhir.questionnaire import Questionnaire
from chat.interview.definitions.importers.losses import Loss
from chat.interview.definitions.importers.plain_words import for_file
from chat.interview.definitions.importers.repairs import repair
from chat.interview.definitions.importers.source import Source, quoted
from chat.interview.languages import as_code


def is_fhir(document: Any) -> bool:
    return isinstance(document, dict) and document.get("resourceType") in ("Questionnaire", "Bundle")


def translate(document: dict[str, Any]) -> tuple[dict[str, Any], list[Loss]]:
    """Returns a journey in format 2, with no slug, and all that it lacks of the form. Raises `Refusal`."""
    file = Source(document, _("The form"), {})
    resources = [file, *(entry.inner("resource") for entry in file.each("entry"))]
    found = [resource for resource in resources if resource.text("resourceType") == "Questionnaire"]
    if not found:
        raise Refusal(_("This is a FHIR Bundle with no Questionnaire in it."))
    for other in found[1:]:
        lost = _("Only the Bundle’s first Questionnaire is imported, and not %(title)s.")
        file.lose(lost % {"title": quoted(other.text("title") or other.text("name") or other.text("id"))})
    language = as_code(found[0].text("language"))
    root = Element(found[0], language or "en")
    form = Questionnaire(root, [Element(resource, root.language) for resource in resources])
    assembly = Assembly(form)
    title = root.words("title") or root.words("name") or root.words("id") or {"": _("Questionnaire")}
    url, version = root.source.text("url"), root.source.text("version")
    journey = {
        "format": 2,
        **({"language": language} if language else {}),
        "title": for_file(title, 200, file),
        "description": for_file(root.words("description"), 10_000, file),
        "questions": assembly.items(),
        "fhir": {
            "questionnaire": f"{url}|{version}" if url and version else url,
            "items": [one.origin for one in form.fhir_items if one.type != "display"],
        },
    }
    if not journey["questions"]:
        raise Refusal(_("This is a FHIR Questionnaire with no items to show."))
    root.lose_unread_extensions()
    repair(journey, assembly.sources)
    return journey, file.all_losses()
