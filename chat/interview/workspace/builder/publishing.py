"""Publishes or discards the draft, and reads and restores earlier versions."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from chat.interview.access.activity import Action
from chat.interview.definitions.publishing import document_of, publish, working_copy
from chat.interview.definitions.validation import as_document
from chat.interview.languages import name_of_language
from chat.interview.models import Journey
from chat.interview.workspace.builder.changes import changes_between, settings_in_words
from chat.interview.workspace.builder.draft import Document, Draft, DraftNode
from chat.interview.workspace.builder.finishing import DraftCheck, History, file_of
from chat.interview.workspace.builder.saving import lock
from chat.interview.workspace.builder.translating.phrases import phrases_of
from chat.interview.workspace.embedding import with_sites
from chat.interview.workspace.pages import READS_AND_POSTS, Visit, journey_page


@journey_page("change_journey", READS_AND_POSTS)
@transaction.atomic
def review(visit: Visit) -> HttpResponse:
    """Shows what would change, or the mistakes that stand in the way, and publishes just what it showed."""
    data, journey = visit.request.POST, lock(visit) if visit.is_post else visit.journey
    if "discard" in data and journey.published:
        question, explanation = (
            _("Discard the draft?"),
            _("Every change since it was last published is lost."),
        )
        asking = visit.ask_first(question, explanation, button=_("Discard"), back=visit.url("publish"))
        return asking or _replace_draft(visit, None, _("Discarded the draft."))
    draft = Draft(working_copy(journey))
    checked = DraftCheck(draft, file_of(journey))
    mistakes = checked.listed or _hidden_with_old_keys(journey, draft)
    is_stale = visit.is_post and data.get("revision") != str(journey.draft_revision)
    if visit.is_post and checked.spec and not (is_stale or mistakes):
        version = journey.published = publish(checked.spec)
        journey.draft, journey.losses, journey.draft_revision = None, [], journey.draft_revision + 1
        pairs = zip(draft.nodes, checked.spec.outline.places, strict=True)
        journey.final_keys = {node.name: place.name for node, place in pairs if node.name != place.name}
        journey.save(update_fields=["draft", "losses", "draft_revision", "final_keys"])
        visit.log(Action.CHANGED, _("Published version %(number)d.") % {"number": version.number or 0})
        if version.number == 1:
            messages.success(visit.request, _("Published. Here is its link."))
        else:
            messages.success(
                visit.request, _("Published. Interviews already under way keep their questions.")
            )
        return visit.go_to("share")
    changes = []
    if checked.spec and journey.published:
        changes = changes_between(document_of(journey.published), as_document(checked.spec))
    languages = draft.document.get("languages", ())
    flags = [
        (one, code, flag)
        for one in (phrases_of(draft) if languages else ())
        for code in languages
        if (flag := one.flag(code, journey.doubts))
    ]
    return visit.render(
        "builder/publish",
        status=409 if is_stale else 422 if visit.is_post else 200,
        is_stale=is_stale,
        mistakes=mistakes,
        changes=changes,
        flagged=len(flags),
        outdated=[
            (one.words, name_of_language(code, "en")) for one, code, flag in flags if flag == "outdated"
        ],
        question_count=sum(node.is_a_question for node in draft.nodes),
    )


@journey_page("view_journey")
def versions(visit: Visit) -> HttpResponse:
    listed = visit.journey.versions.exclude(number=None).order_by("-number")
    page = Paginator(listed, 50).get_page(visit.request.GET.get("page"))
    return visit.render("builder/versions", page=page)


@journey_page("view_journey", READS_AND_POSTS)
@transaction.atomic
def version(visit: Visit, number: int) -> HttpResponse:
    shown = get_object_or_404(visit.journey.versions, number=number)
    if visit.is_post:
        visit.require("change_journey")
        question = _("Restore version %(number)d?") % {"number": number}
        explanation = _("It takes the place of the draft, whose changes are lost.")
        if lock(visit).draft is not None and (
            asking := visit.ask_first(question, explanation, button=_("Restore"), back=visit.url("versions"))
        ):
            return asking
        messages.success(
            visit.request, _("That version is now the draft. Nothing changes until you publish.")
        )
        now = working_copy(visit.journey)
        branding = {name: now.get(name, "") for name in ("name", "accent")}  # It is among the settings.
        # An old version must not let a site that was removed back in.
        restored = with_sites(document_of(shown) | branding, now.get("embed", []))
        return _replace_draft(
            visit,
            restored,
            _("Restored version %(number)d.") % {"number": number},
        )
    draft, earlier = Draft(document_of(shown)), visit.journey.versions.filter(number=number - 1).first()
    return visit.render(
        "builder/version",
        version=shown,
        changes=changes_between(document_of(earlier), document_of(shown)) if earlier else [],
        items=[(node, _what_is_set(draft, node)) for node in [None, *draft.nodes]],
    )


def _hidden_with_old_keys(journey: Journey, draft: Draft) -> list[tuple[DraftNode | None, str]]:
    """Returns a mistake for each new hidden value that would share a column with an earlier question."""
    new = {*draft.document.get("hidden", ())}.difference(
        *journey.versions.exclude(number=None).values_list("hidden", flat=True)
    )
    problem = _("A question once went by “%(name)s”. Give that value from the link another name.")
    return [(None, problem % {"name": name}) for name in sorted(new and new & History.of(journey).keys)]


def _what_is_set(draft: Draft, node: DraftNode | None) -> list[tuple[str, str]]:
    values = node.item if node else draft.document
    return [
        pair
        for key, pair in settings_in_words(draft, node).items()
        if key in values and key != "question" and pair[1]
    ]


def _replace_draft(visit: Visit, document: Document | None, what: str) -> HttpResponse:
    journey = visit.journey
    journey.draft, journey.losses, journey.draft_revision = document, [], journey.draft_revision + 1
    journey.save(update_fields=["draft", "losses", "draft_revision"])
    visit.log(Action.CHANGED, what)
    return visit.go_to("build")
