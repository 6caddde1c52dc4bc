"""The editor. Every button saves the draft first, so none loses what was typed or needs a script."""

import re
from collections.abc import Iterator
from itertools import count, takewhile
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from chat.interview.definitions import format_1
from chat.interview.definitions.errors import FieldError, InvalidJourney
from chat.interview.definitions.publishing import freeze_preview, is_published, publish, working_copy
from chat.interview.definitions.validation import check
from chat.interview.models import Journey
from chat.interview.respondent.admission import hidden_in
from chat.interview.respondent.commands import start_interview
from chat.interview.respondent.start_views import render_start_page
from chat.interview.workspace.builder_forms import (
    Document,
    JourneyForm,
    Part,
    QuestionForm,
    ReportForm,
    SectionForm,
    WordingForm,
    give_keys,
    read_yes_and_no,
)
from chat.interview.workspace.pages import go_to, log, render_page
from chat.views import shows_refusals, visitor_of

_LIST_ACTION = re.compile(r"(add|remove|up|down) (question|section) ?(\d{1,4})?")


def edit(request: HttpRequest, journey: Journey) -> HttpResponse:
    if request.method != "POST":
        return _show(request, journey, working_copy(journey), with_mistakes="check" in request.GET)
    action = request.POST.get("do", "")
    with transaction.atomic():
        journey = Journey.objects.select_for_update(no_key=True).get(pk=journey.pk)
        try:
            document = _read(request.POST, journey)
        except LookupError:
            messages.error(
                request, _("Someone else has removed a question that you had open. This is their draft.")
            )
            return _show(request, journey, working_copy(journey), status=409)
        anchor = _rearrange(document, action)
        if request.POST.get("revision") != str(journey.draft_revision) and document != working_copy(journey):
            messages.error(
                request, _("Someone else has saved this journey. Save again to replace their changes.")
            )
            return _show(request, journey, document, status=409)
        journey.draft = None if action == "discard" and journey.published else document
        journey.draft_revision += 1
        is_sound = bool(anchor) or action == "discard" or _finish(request, journey, document, action)
        journey.save(update_fields=["draft", "draft_revision"])
    if is_sound and action in ("preview", "publish"):
        return go_to("preview" if action == "preview" else "share", journey)
    return redirect(request.path + (anchor if is_sound else "?check"))


@shows_refusals
def preview(request: HttpRequest, journey: Journey) -> HttpResponse:
    try:
        spec = check(working_copy(journey))
    except InvalidJourney:
        return redirect(go_to("builder", journey)["Location"] + "?check")
    with transaction.atomic():
        version = freeze_preview(journey, spec)
        if request.method == "POST":
            return redirect(
                start_interview(
                    visitor_of(request), version=version, hidden=hidden_in(request.GET.dict(), version)
                )
            )
        page = render_start_page(request, version, {"is_open": True})
        transaction.set_rollback(True)  # Looking stores nothing.
        return page


def _finish(request: HttpRequest, journey: Journey, document: Document, action: str) -> bool:
    """Returns whether the draft is free of mistakes."""
    try:
        spec = check(document)
    except InvalidJourney:
        messages.error(request, _("The draft is saved, but it has mistakes. They are marked below."))
        return False
    if action == "publish":
        version = journey.published = publish(spec)
        log(request, journey, _("Published version %(number)d.") % {"number": version.number or 0})
        messages.success(request, _("Published. Interviews already under way keep their questions."))
    elif action != "preview":
        messages.success(request, _("The draft is saved."))
    if is_published(spec, journey):
        journey.draft = None
    return True


def _read(data: QueryDict, journey: Journey) -> Document:
    """Returns the form's document, with all that the form cannot show taken from the working copy."""
    before = working_copy(journey)

    def prefixes(name: str) -> Iterator[str]:
        return takewhile(lambda prefix: prefix in data, (f"{name}-{index}" for index in count()))

    def question(index: int, prefix: str) -> Document:
        if f"{prefix}-kept" not in data:
            return QuestionForm.read(data, prefix)
        same = [item for item in before["questions"] if item.get("key") == data[f"{prefix}-kept"]]
        in_place = [item for item in same if item in before["questions"][index : index + 1]]
        return {**(in_place or same)[0], **WordingForm.read(data, prefix)}

    document = {
        **{name: value for name, value in before.items() if name != "report"},
        **JourneyForm.read(data, "journey"),
        "questions": [question(index, prefix) for index, prefix in enumerate(prefixes("question"))],
    }
    give_keys(document["questions"])
    read_yes_and_no(document["questions"])
    report = {
        **ReportForm.read(data, "report"),
        "sections": [SectionForm.read(data, prefix) for prefix in prefixes("section")],
    }
    return {**document, "report": report} if any(report.values()) else document


def _rearrange(document: Document, action: str) -> str:
    """Carries out a button on a list, if it is one, and returns the place to scroll back to."""
    if not (found := _LIST_ACTION.fullmatch(action)):
        return ""
    verb, name, index = found[1], found[2], int(found[3] or 0)
    items = (
        document["questions"]
        if name == "question"
        else document.setdefault("report", {}).setdefault("sections", [])
    )
    if verb == "add":
        items.append({})
        index = len(items) - 1
    elif index < len(items):
        item = items.pop(index)
        index = max(index + (1 if verb == "down" else -1), 0)
        if verb != "remove":
            items.insert(index, item)
    return f"#{name}-{index}"


def _show(
    request: HttpRequest,
    journey: Journey,
    document: Document,
    *,
    with_mistakes: bool = False,
    status: int = 200,
) -> HttpResponse:
    report, questions = document.get("report", {}), document.get("questions", [])
    forms: dict[tuple[Any, ...], Part] = {
        (): JourneyForm(document, prefix="journey"),
        ("report",): ReportForm(report, prefix="report"),
    }
    keys = [
        ("", "—"),
        *(
            (q["key"], (q.get("label") or q["question"])[:60])
            for q in _flattened(questions)
            if q.get("key") and "question" in q
        ),
    ]
    for index, question in enumerate(questions):
        # The full form lists every question in each condition, which would make a long journey's page huge.
        is_short = len(questions) <= format_1.MOST_QUESTIONS or not question.get("question")
        form_type = QuestionForm if format_1.question_fits(question) and is_short else WordingForm
        forms["questions", index] = form_type(question, prefix=f"question-{index}")
    for index, section in enumerate(report.get("sections", [])):
        forms["report", "sections", index] = SectionForm(section, prefix=f"section-{index}")
    for form in forms.values():
        for name in form.fields.keys() & {"when_key", "of"}:
            # A key that no question has any more stays on offer, so that its mistake can be shown.
            lost = [(key, key)] if (key := form.initial.get(name)) and key not in dict(keys) else []
            form.fields[name].widget.choices = keys + lost
    for mistake in _mistakes_in(document) if with_mistakes else ():
        _mark(forms, mistake, document)
    return render_page(
        request,
        "builder",
        journey,
        _("Edit"),
        status=status,
        form=forms[()],
        report=forms["report",],
        questions=[form for form in forms.values() if isinstance(form, QuestionForm | WordingForm)],
        sections=[form for form in forms.values() if isinstance(form, SectionForm)],
    )


def _flattened(questions: list[Document]) -> Iterator[Document]:
    for question in questions:
        if "questions" not in question:
            yield question
        elif not question.get("repeat"):
            yield from _flattened(question["questions"])


def _mistakes_in(document: Document) -> list[FieldError]:
    try:
        check(document)
    except InvalidJourney as mistakes:
        return mistakes.found
    return []


def _mark(forms: dict[tuple[Any, ...], Part], mistake: FieldError, document: Document) -> None:
    length = max(length for length in range(len(mistake.location) + 1) if mistake.location[:length] in forms)
    form, rest = forms[mistake.location[:length]], mistake.location[length:]
    name = "_".join(map(str, rest[: 2 if rest[:1] == ("when",) else 1]))
    if name in form.fields or not isinstance(form, WordingForm):
        form.mistakes.setdefault(name, []).append(mistake.problem)
    else:
        form.mistakes.setdefault("kept", []).append(mistake.within(document))
    if name in form.fields:
        form.fields[name].widget.attrs |= {
            "aria-invalid": "true",
            "aria-describedby": f"{form[name].auto_id}-mistake",
        }
