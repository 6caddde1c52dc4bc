"""The ways to a new journey: blank, described to the model, imported or duplicated."""

from typing import Any

from asgiref.sync import async_to_sync
from django.contrib import messages
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from chat.ai import ModelError, ObjectError, get_model
from chat.conversations import Conflict, Refusal, clean_text
from chat.interview.definitions.drafting import draft_journey
from chat.interview.definitions.importers import read_form
from chat.interview.definitions.journey_file import MAX_BYTES, write_journey
from chat.interview.definitions.publishing import create_draft, offer_as_draft, working_copy
from chat.interview.definitions.validation import as_document
from chat.interview.models import Journey
from chat.interview.workspace.pages import go_to, log, render_page, require


def create(request: HttpRequest) -> HttpResponse:
    way, problem = request.POST.get("way", ""), None
    if request.method == "POST":
        try:
            journey = {"describe": _describe, "import": _import}.get(way, _blank)(request)
        except Refusal as refusal:
            problem = str(refusal)
        else:
            log(request, journey, _("Made a draft."))
            return go_to("builder", journey)
    context: dict[str, Any] = {"way": way, "problem": problem, "has_model": get_model() is not None}
    return render_page(request, "create", None, _("New journey"), status=422 if problem else 200, **context)


@require_POST
def duplicate(request: HttpRequest, journey: Journey) -> HttpResponse:
    require(request, "view_journey")
    document = working_copy(journey)
    copy = create_draft(
        {**document, "title": _("%(title)s (copy)") % {"title": document.get("title", "")[:190]}}
    )
    messages.success(request, _("This is a copy. Its logo, settings and webhooks start afresh."))
    return go_to("builder", copy)


def export(request: HttpRequest, journey: Journey) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, f"{journey.slug}.json")}
    return HttpResponse(write_journey(working_copy(journey)), "application/json", headers=headers)


def _blank(request: HttpRequest) -> Journey:
    title = " ".join(clean_text(request.POST.get("title", "")).split())[:200]
    if not title:
        raise Refusal(_("Give it a title."))
    return create_draft({"title": title, "questions": [{}]})


def _import(request: HttpRequest) -> Journey:
    if "file" not in request.FILES:
        raise Refusal(_("Choose a file."))
    spec, losses = read_form(request.FILES.getlist("file")[0].read(MAX_BYTES + 1))
    for loss in losses:
        messages.warning(request, _("Not carried over. %(loss)s") % {"loss": loss})
    if request.user.has_perm("interview.change_journey") and (journey := offer_as_draft(spec)):
        messages.success(
            request, _("The file is now this journey’s draft. Nothing changes until you publish it.")
        )
        return journey
    if Journey.objects.filter(slug=spec.slug).exists():
        warning = _(
            "“%(slug)s” has a draft already, or is not yours to change. "
            "So this is a new journey, with a link of its own."
        )
        messages.warning(request, warning % {"slug": spec.slug})
    return create_draft(as_document(spec))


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
    return create_draft(document)
