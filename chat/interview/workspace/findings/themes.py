"""One open question's themes, and one theme's own page, where it is renamed, merged or split."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.utils.translation import gettext as _

from chat.conversations import Refusal
from chat.interview.access.activity import Action
from chat.interview.analysis import labels
from chat.interview.analysis.control import analysis_of, model_of
from chat.interview.analysis.estimates import estimate
from chat.interview.analysis.phrases import commonest_phrases
from chat.interview.analysis.questions import OpenQuestion, open_questions
from chat.interview.models import Analysis, Label
from chat.interview.text import storable, whole_number
from chat.interview.workspace.findings.analyses import status_of, steer
from chat.interview.workspace.findings.theme_counts import ThemeCounts
from chat.interview.workspace.inbox.filters import Filters
from chat.interview.workspace.pages import READS_AND_POSTS, Visit, journey_page

QUOTES_A_PAGE = 50
_QUOTES_A_THEME = 3


def find_question(visit: Visit, name: str) -> tuple[OpenQuestion, Analysis]:
    if (question := open_questions(visit.journey).get(name)) is None:
        raise Http404
    return question, analysis_of(visit.journey, name)


def counts_under(filters: Filters, analysis: Analysis) -> ThemeCounts:
    return ThemeCounts([analysis], filters.interviews if filters.is_narrowed or filters.problem else None)


@journey_page("view_interview", READS_AND_POSTS)
def show_all(visit: Visit, name: str) -> HttpResponse:
    question, analysis = find_question(visit, name)
    subject = _("the themes of “%(name)s”") % {"name": question.label}
    if visit.is_post:
        visit.require("change_interview")
        return steer(visit, analysis, subject) or visit.go_to("themes", name)
    filters = Filters(visit.request.GET, visit.journey)
    if "op" in visit.request.GET and not filters.problem:
        return visit.go_to("themes", name, query=filters.query.urlencode())
    counts, status = counts_under(filters, analysis), status_of(visit, analysis)
    themes = counts.by_analysis()[analysis.pk]
    for theme in themes:
        theme.quotes = list(counts.quotes_for(theme.label)[:_QUOTES_A_THEME])
    has_phrases = not status["model"] or not (themes or status["is_working"])
    visit.log_once(Action.VIEWED, _("The themes of “%(name)s”.") % {"name": question.label})
    return visit.render(
        "findings/themes",
        question=question,
        filters=filters,
        view=filters.query,
        themes=themes,
        without_a_theme=counts.findings.filter(evidence=None).count(),
        phrases=has_phrases and commonest_phrases(visit.journey, question, filters.interviews),
        **status,
    )


@journey_page("view_interview", READS_AND_POSTS)
def show_one(visit: Visit, name: str, theme_id: int) -> HttpResponse:
    (question, analysis), problem = find_question(visit, name), ""
    if visit.is_post:
        visit.require("change_interview")
    filters = Filters(visit.request.GET, visit.journey)
    counts = counts_under(filters, analysis)
    themes = {one.label.pk: one for one in counts.by_analysis()[analysis.pk]}
    if (theme := themes.pop(theme_id, None)) is None:
        messages.info(visit.request, _("That theme has been merged, split or deleted."))
        return visit.go_to("themes", name)
    if visit.is_post:
        try:
            return _change(visit, question, analysis, theme.label)
        except Refusal as refusal:
            problem = str(refusal)
    model, theirs = (
        model_of(visit.journey),
        visit.journey.interviews.filter(findings__evidence__label=theme_id),
    )
    usual = {"name": theme.label.name, "description": theme.label.description, "parts": ""}
    visit.log_once(Action.VIEWED, _("The themes of “%(name)s”.") % {"name": question.label})
    return visit.render(
        "findings/theme",
        status=422 if problem else 200,
        problem=problem or filters.problem,
        question=question,
        analysis=analysis,
        view=filters.query,
        theme=theme,
        others=themes.values(),
        page=Paginator(counts.quotes_for(theme.label), QUOTES_A_PAGE).get_page(visit.request.GET.get("page")),
        entered={field: storable(visit.request.POST.get(field, text)) for field, text in usual.items()},
        estimate=model and analysis.is_on and estimate(analysis, theirs, model),
    )


def _change(visit: Visit, question: OpenQuestion, analysis: Analysis, theme: Label) -> HttpResponse:
    """Renames, merges or splits it. The log leaves out its name, which may be made of people's words."""
    data, here = visit.request.POST, visit.url("theme", question.name, theme.pk)
    match data.get("do"):
        case "rename":
            labels.rename(
                analysis, theme.pk, name=data.get("name", ""), description=data.get("description", "")
            )
            what, done = _("Renamed a theme of “%(name)s”."), _("The theme is saved.")
        case "merge":
            others = analysis.labels.exclude(pk=theme.pk)
            if (target := others.filter(pk=whole_number(data.get("into", "")) or 0).first()) is None:
                raise Refusal(_("Choose another theme to merge it into."))
            asked = _("Merge “%(name)s” into “%(other)s”?") % {"name": theme.name, "other": target.name}
            explanation = _("Its answers move there, and it is deleted. This cannot be undone.")
            if asking := visit.ask_first(asked, explanation, button=_("Merge"), back=here):
                return asking
            labels.merge(analysis, theme.pk, into=target.pk)
            what, done = _("Merged two themes of “%(name)s”."), _("The themes are merged.")
        case "split":
            asked = _("Split “%(name)s”?") % {"name": theme.name}
            explanation = _("The AI moves its answers to the new themes. Any that fit none of them stay.")
            if asking := visit.ask_first(asked, explanation, button=_("Split"), back=here):
                return asking
            labels.split(analysis, theme.pk, names=[*filter(str.strip, data.get("parts", "").splitlines())])
            what, done = _("Split a theme of “%(name)s”."), _("Its answers will move to the new themes.")
        case _:
            raise Refusal(_("Choose what to do."))
    visit.log(Action.CHANGED, what % {"name": question.label})
    messages.success(visit.request, done)
    return visit.go_to("themes", question.name)
