"""Imports a Google Form, as the JSON of `forms.get`.

docs/reference/google-forms.md says what becomes of each part.
"""

from typing import Any

from django.utils.translation import gettext as _

from chat.conversations import Refusal
from chat.interview.definitions.importers.counts import refuse_if_too_many
from chat.interview.definitions.importers.google_forms.items import Items
from chat.interview.definitions.importers.google_forms.sections import Section, with_conditions
from chat.interview.definitions.importers.keys import shorten
from chat.interview.definitions.importers.losses import Loss
from chat.interview.definitions.importers.plain_words import for_file
from chat.interview.definitions.importers.repairs import repair
from chat.interview.definitions.importers.source import Source, quoted


def is_google_form(document: Any) -> bool:
    if not isinstance(document, dict) or "questions" in document:
        return False
    return "formId" in document or {"info", "items"} <= document.keys()


def translate(document: dict[str, Any]) -> tuple[dict[str, Any], list[Loss]]:
    """Returns a journey in format 2, with no slug, and all that it lacks of the form. Raises `Refusal`."""
    form = Source(document, _("The form"), {})
    sources = _sources(form)
    info, settings, items = form.inner("info"), form.inner("settings"), Items()
    sections = [Section("", items.email(settings))]
    for source in sources:
        if source.value("pageBreakItem") is not None:
            sections.append(Section(source.text("itemId")))
        sections[-1].add(*items.translate(source))
    questions = with_conditions(sections, form) + items.total(form)
    if not questions:
        raise Refusal(_("This is a Google Form with no questions. Save the whole answer of forms.get."))
    settings.lose_unread(ignored={"quizSettings"})
    publishing = form.inner("publishSettings").inner("publishState")
    if publishing.flag("isPublished") and not publishing.flag("isAcceptingResponses"):
        form.lose(_("It is closed to responses, and the journey is not."))
    if form.text("linkedSheetId"):
        form.lose(_("Answers do not go to its Google Sheet."))
    journey = {
        "format": 2,
        "title": shorten(info.text("title") or info.text("documentTitle") or _("Untitled form"), 200),
        "description": for_file({"": info.text("description")}, 10_000, form),
        "questions": questions,
    }
    repair(journey, items.sources)
    return journey, form.all_losses()


def _sources(form: Source) -> list[Source]:
    """Returns the form's items, each named for its losses, if there are not too many."""
    refuse_if_too_many(items=len(form.listed("items")))
    sources, questions, options = [], 0, 0
    for number, item in enumerate(form.each("items"), 1):
        question, group = item.inner("questionItem").inner("question"), item.inner("questionGroupItem")
        identifier = question.text("questionId") or item.text("itemId") or str(number)
        sources.append(form.named(item.data, f"{quoted(item.text('title'))} ({quoted(identifier)[1:-1]})"))
        columns = group.inner("grid").inner("columns").listed("options")
        questions += bool(question.data or group.data)
        options += len(question.inner("choiceQuestion").listed("options"))
        options += len(group.listed("questions")) * max(len(columns), 1)
    refuse_if_too_many(questions=questions, options=options)
    return sources
