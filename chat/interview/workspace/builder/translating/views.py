"""Adds and removes a journey's languages, and shows one's translations beside the journey's own words."""

from collections import Counter
from typing import Any

from asgiref.sync import async_to_sync
from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.db import connection
from django.http import HttpResponse
from django.utils.translation import gettext as _

from chat.ai import ModelError, ObjectError, get_model
from chat.conversations import Conflict, Refusal
from chat.interview.definitions.publishing import working_copy
from chat.interview.definitions.schema import MAX_LANGUAGES
from chat.interview.definitions.translations import objects_in
from chat.interview.languages import (
    as_code,
    has_a_catalogue,
    is_right_to_left,
    language_menu,
    name_of_language,
)
from chat.interview.question_types.base.fields import tidy_prose
from chat.interview.text import storable
from chat.interview.workspace.builder.draft import Draft
from chat.interview.workspace.builder.finishing import DraftCheck, file_of
from chat.interview.workspace.builder.rules import rules_for
from chat.interview.workspace.builder.saving import changing
from chat.interview.workspace.builder.translating.doubts import name_for
from chat.interview.workspace.builder.translating.drafting import draft_translations
from chat.interview.workspace.builder.translating.phrases import Phrase, phrases_of
from chat.interview.workspace.pages import POSTS, READS_AND_POSTS, Visit, journey_page

PHRASES_A_PAGE = 100


@journey_page("change_journey", READS_AND_POSTS)
def translate(visit: Visit) -> HttpResponse:
    query, draft = visit.request.GET, Draft(working_copy(visit.journey))
    others = draft.document.get("languages", [])
    language = query.get("lang", "") or next(iter(others), "")
    if language and language not in others:
        raise Conflict(
            _("The journey does not have that language any more. Go back, and copy what you typed.")
        )
    if visit.is_post and language:
        _save(visit, language)
        if "draft" in visit.request.POST:
            _have_drafted(visit, language)
        return visit.go_to("translations", query=query.urlencode())
    phrases, doubts = phrases_of(draft), visit.journey.doubts
    shown = [one for one in phrases if language and ("flagged" not in query or one.flag(language, doubts))]
    page = Paginator(shown, PHRASES_A_PAGE).get_page(query.get("page"))
    main = draft.document.get("language", "")
    return visit.render(
        "builder/translations",
        main=main,
        main_name=name_of_language(main, "en") if main else "",
        menu=language_menu(main, *others),
        others=[_summary(code, phrases, doubts) for code in others],
        chosen=language and _summary(language, phrases, doubts),
        page=page,
        rows=[_row(draft, one, language, doubts) for one in page],
        mistakes=DraftCheck(draft, file_of(visit.journey)).listed
        if language and DraftCheck(draft).spec
        else [],
        has_model=get_model() is not None,
    )


@journey_page("change_journey", POSTS)
def change_languages(visit: Visit) -> HttpResponse:
    try:
        return _change_languages(visit)
    except Refusal as refusal:
        messages.error(visit.request, str(refusal))
        return visit.go_to("translations")


def _change_languages(visit: Visit) -> HttpResponse:
    data = visit.request.POST
    added, removed = as_code(data.get("add", "")), as_code(data.get("remove", ""))
    if removed:
        question = _("Remove %(name)s?") % {"name": name_of_language(removed, "en")}
        explanation = _("Its translations leave the draft. Published versions keep theirs.")
        if asking := visit.ask_first(
            question, explanation, button=_("Remove"), back=visit.url("translations")
        ):
            return asking
    with changing(visit) as draft:
        document = draft.document
        others = [
            code
            for code in dict.fromkeys([*document.get("languages", []), added])
            if code not in ("", removed)
        ]
        main = as_code(str(data.get("main", document.get("language", "")))) or (
            settings.LANGUAGE_CODE if others else ""
        )
        if main in others:
            raise Refusal(
                _("The journey cannot both be written in %(name)s and be translated into it.")
                % {"name": name_of_language(main, "en")}
            )
        if len(others) >= MAX_LANGUAGES:
            raise Refusal(_("A journey can have up to %(limit)d languages.") % {"limit": MAX_LANGUAGES})
        document |= {"language": main, "languages": others}
        for holder, _path in objects_in(document):
            for key in [key for key in holder if removed and key.endswith(f"@{removed}")]:
                del holder[key]
    return visit.go_to("translations", query=f"lang={added}" if added else "")


def _save(visit: Visit, language: str) -> None:
    """Stores the translations that this user changed, and takes the flag off those that they checked."""
    data = visit.request.POST
    with changing(visit) as draft:
        phrases, doubts = {one.id: one for one in phrases_of(draft)}, visit.journey.doubts
        for name in data.getlist("phrase"):
            typed, phrase = tidy_prose(storable(data.get(f"text-{name}", ""))), phrases.get(name)
            text = rules_for(draft, phrase.node).names.read(typed) if phrase else typed
            was = data.get(f"was-{name}")
            if was != name_for(language, typed):
                if phrase is None or was != name_for(
                    language, _shown(draft, phrase, phrase.translation(language))
                ):
                    warning = _(
                        "Somebody has just changed or deleted the same words, so this is not saved: %(text)s"
                    )
                    messages.warning(visit.request, warning % {"text": typed})
                    continue
                phrase.translate(language, text)
            elif phrase is None or f"checked-{name}" not in data:
                continue
            doubts.pop(phrase.name_in_doubts(language), None)
        visit.journey.save(update_fields=["doubts"])
    messages.success(visit.request, _("Saved."))


def _have_drafted(visit: Visit, language: str) -> None:
    """Has the model draft what is missing or outdated on this page."""
    if get_model() is None:
        raise Conflict(_("Drafting needs a model, and none is set up."))
    draft, on_page = (
        Draft(working_copy(visit.journey)),
        set(visit.request.POST.getlist("phrase")[:PHRASES_A_PAGE]),
    )
    flags = (
        (one, one.flag(language, visit.journey.doubts)) for one in phrases_of(draft) if one.id in on_page
    )
    wanted = [one for one, flag in flags if flag in ("missing", "outdated")]
    if not wanted:
        return
    before = {one.id: (one.words, one.translation(language)) for one in wanted}
    connection.close()  # Back to the pool, for as long as the model works.
    try:
        drafted = async_to_sync(draft_translations)(
            wanted, draft.document.get("title", ""), language, visit.user
        )
    except (ModelError, ObjectError) as error:
        messages.error(visit.request, _("The model gave no usable draft. %(why)s") % {"why": error})
        return
    with changing(visit) as draft:
        for one in phrases_of(draft) if language in draft.document.get("languages", ()) else ():
            if one.id in drafted and before[one.id] == (one.words, one.translation(language)):
                one.translate(language, drafted[one.id])
                visit.journey.doubts[one.name_in_doubts(language)] = None
        visit.journey.save(update_fields=["doubts"])
    note = _("The AI drafted %(done)d of %(count)d. Have somebody who reads the language check them.")
    messages.info(visit.request, note % {"done": len(drafted), "count": len(wanted)})


def _summary(language: str, phrases: list[Phrase], doubts: Any) -> dict[str, Any]:
    flags = Counter(one.flag(language, doubts) for one in phrases)
    return {
        "code": language,
        "name": name_of_language(language, "en"),
        "direction": "rtl" if is_right_to_left(language) else "ltr",
        "has_a_catalogue": has_a_catalogue(language),
        "missing": flags["missing"],
        "to_check": flags["outdated"] + flags["drafted"],
    }


def _row(draft: Draft, phrase: Phrase, language: str, doubts: Any) -> dict[str, Any]:
    text, flag = _shown(draft, phrase, phrase.translation(language)), phrase.flag(language, doubts)
    written_for = doubts[phrase.name_in_doubts(language)] if flag == "outdated" else ""
    return {
        "phrase": phrase,
        "words": _shown(draft, phrase, phrase.words),
        "text": text,
        "was": name_for(language, text),
        "flag": flag,
        "written_for": _shown(draft, phrase, written_for),
    }


def _shown(draft: Draft, phrase: Phrase, text: str) -> str:
    return str(tidy_prose(rules_for(draft, phrase.node).names.show(text)))
