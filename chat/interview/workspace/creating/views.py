"""Makes a draft from a blank, a description, pasted questions, a file, a template or another journey."""

import json
from collections.abc import Callable
from functools import cache
from importlib.resources import files

from asgiref.sync import async_to_sync
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import connection, transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _

from chat.ai import ModelError, ObjectError, get_model
from chat.conversations import Conflict, Refusal, clean_text
from chat.interview.access.activity import Action, log
from chat.interview.access.roles import abilities_of, journeys_for, make_owner, may_create
from chat.interview.definitions.drafting import draft_journey
from chat.interview.definitions.importers.formats import read_form
from chat.interview.definitions.importers.pasted import read_questions
from chat.interview.definitions.journey_file import MAX_BYTES, write_journey
from chat.interview.definitions.publishing import create_draft, keep_pictures, offer_as_draft, working_copy
from chat.interview.definitions.validation import as_document
from chat.interview.models import Journey
from chat.interview.workspace.builder.draft import Document, new_id
from chat.interview.workspace.builder.finishing import file_of
from chat.interview.workspace.pages import POSTS, READS_AND_POSTS, Visit, journey_page, page


@page(READS_AND_POSTS)
def create(request: HttpRequest) -> HttpResponse:
    if not may_create(request.user):
        raise PermissionDenied
    way, problem = request.POST.get("way", ""), ""
    if request.method == "POST":
        try:
            return _open(request, _WAYS.get(way, _blank)(request))
        except Refusal as refusal:
            problem = str(refusal)
    context = {"way": way, "problem": problem, "has_model": get_model() is not None, "templates": templates()}
    return render(request, "interview/workspace/create.html", context, status=422 if problem else 200)


@journey_page("view_journey", POSTS)
def duplicate(visit: Visit) -> HttpResponse:
    if not may_create(visit.user):
        raise PermissionDenied
    document = working_copy(visit.journey)
    title = _("%(title)s (copy)") % {"title": document.get("title", "")[:190]}
    copy = _create(visit.request, {**document, "title": title})
    messages.success(
        visit.request, _("This is a copy. Its logo, settings, people and webhooks start afresh.")
    )
    return _open(visit.request, copy)


@journey_page("view_journey")
def download(visit: Visit) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, f"{visit.journey.slug}.json")}
    return HttpResponse(write_journey(file_of(visit.journey)), "application/json", headers=headers)


@cache
def templates() -> dict[str, Document]:
    found = sorted(files("chat.interview").joinpath("journeys/templates").iterdir(), key=lambda one: one.name)
    return {one.name.removesuffix(".json"): json.loads(one.read_bytes()) for one in found}


def _open(request: HttpRequest, journey: Journey) -> HttpResponse:
    if "change_journey" in abilities_of(request.user, journey.pk):
        return redirect("interview:manage:build", journey.slug)
    messages.info(request, _("The draft is made. Somebody who may change journeys can now publish it."))
    return redirect("interview:manage:home")


@transaction.atomic
def _create(request: HttpRequest, document: Document) -> Journey:
    journey = create_draft(document)
    make_owner(request.user, journey)
    log(request.user, journey.pk, Action.CHANGED, _("Made the journey."))
    return journey


def _title(request: HttpRequest) -> str:
    if title := " ".join(clean_text(request.POST.get("title", "")).split())[:200]:
        return title
    raise Refusal(_("Give it a title."))


def _blank(request: HttpRequest) -> Journey:
    return _create(request, {"format": 2, "title": _title(request), "questions": [{"key": new_id()}]})


def _paste(request: HttpRequest) -> Journey:
    questions = read_questions(request.POST.get("questions", ""))
    journey = _create(request, {"format": 2, "title": _title(request), "questions": questions})
    messages.success(request, _("Here is a draft. Check each question’s type before you publish."))
    return journey


def _template(request: HttpRequest) -> Journey:
    if (document := templates().get(request.POST.get("template", ""))) is None:
        raise Refusal(_("Choose a template."))
    return _create(request, document)


def _import(request: HttpRequest) -> Journey:
    if "file" not in request.FILES:
        raise Refusal(_("Choose a file."))
    spec, losses = read_form(request.FILES.getlist("file")[0].read(MAX_BYTES + 1))
    if journey := offer_as_draft(spec, journeys_for(request.user, "change_journey")):
        log(request.user, journey.pk, Action.CHANGED, _("Imported a file as the draft."))
        messages.success(
            request, _("The file is now this journey’s draft. Nothing changes until you publish.")
        )
    else:
        if journeys_for(request.user).filter(slug=spec.slug).exists():
            warning = _(
                "“%(slug)s” has a draft already, or is not yours to change. So this is a new journey."
            )
            messages.warning(request, warning % {"slug": spec.slug})
        journey = _create(request, as_document(spec))
    Journey.objects.filter(pk=journey.pk).update(losses=list(map(str, losses)))
    keep_pictures(journey, (place.item for place in spec.outline.places))
    return journey


def _describe(request: HttpRequest) -> Journey:
    description = clean_text(request.POST.get("description", ""))
    if get_model() is None:
        raise Conflict(_("Drafting needs a model, and none is set up."))
    if not description:
        raise Refusal(_("Describe what you need to learn."))
    connection.close()  # Back to the pool, for as long as the model works.
    try:
        document = async_to_sync(draft_journey)(description, request.user)
    except (ModelError, ObjectError) as error:
        raise Refusal(_("The model gave no usable draft. %(why)s") % {"why": error}) from None
    messages.success(request, _("Here is a draft. Check it before you publish."))
    return _create(request, document)


_WAYS: dict[str, Callable[[HttpRequest], Journey]] = {
    "describe": _describe,
    "paste": _paste,
    "import": _import,
    "template": _template,
}
