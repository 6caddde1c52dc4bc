"""Reads a question's stored themes into a box, with their counts and quotes."""

from typing import Any

from django.db.models import F
from django.template.defaultfilters import floatformat
from django.urls import reverse
from django.utils.translation import gettext as _

from chat.agents import ToolError
from chat.interview.analysis.backlog import progress_of
from chat.interview.analysis.control import analysis_of
from chat.interview.analysis.questions import open_questions
from chat.interview.answers.copies import hold_against_erasure
from chat.interview.models import Analysis
from chat.interview.workspace.asking.arguments import ReadThemes
from chat.interview.workspace.asking.boxes import Box, Quote, inbox_url
from chat.interview.workspace.asking.reading import MAX_QUOTES, log_reading
from chat.interview.workspace.asking.scope import Scope
from chat.interview.workspace.findings.charts import Bar
from chat.interview.workspace.findings.theme_counts import CountedTheme, ThemeCounts
from chat.interview.workspace.inbox.filters import Filters

_QUOTES_A_THEME = 3


def read_themes(scope: Scope, request: ReadThemes, user: Any) -> Box:
    field, filters = scope.field(request.question), scope.filters(request)
    if field.name not in open_questions(scope.journey):
        raise ToolError("Only a question with free text or follow-ups has themes. Use break_down.")
    analysis = analysis_of(scope.journey, field.name)
    box = Box.about(field.heading, filters)
    path = reverse("interview:manage:themes", args=[scope.journey.slug, field.name])
    box.has_themes, box.url = True, f"{path}?{filters.query.urlencode()}".removesuffix("?")
    counts = ThemeCounts([analysis], filters.interviews if filters.is_narrowed else None)
    if not counts.labels.exists():
        box.notes.append(_("This question has no themes yet. They are made on its page of themes."))
        return box
    themes = [theme for theme in counts.by_analysis()[analysis.pk] if theme.count]
    page = themes[request.skip : request.skip + MAX_QUOTES]
    box.figures = [
        (_("People read"), floatformat(counts.findings.count(), "g")),
        (_("With no theme"), floatformat(counts.findings.filter(evidence=None).count(), "g")),
    ]
    _add_themes(box, filters, counts, page, user)
    box.notes += _caveats(analysis)
    if len(page) < len(themes):
        shown = {"count": len(page), "total": len(themes)}
        box.notes.append(_("%(count)d of %(total)d themes are shown.") % shown)
    return box


def _add_themes(box: Box, filters: Filters, counts: ThemeCounts, page: list[CountedTheme], user: Any) -> None:
    """Adds no theme without a quote. Its name may be one person's words, and erasure goes by the quotes."""
    for theme in page:
        quotes = counts.quotes_for(theme.label).annotate(started_at=F("finding__interview__started_at"))
        theme.quotes = list(quotes[: min(_QUOTES_A_THEME, MAX_QUOTES // len(page))])
    held = hold_against_erasure({one.finding.interview_id for theme in page for one in theme.quotes})
    for theme in page:
        if kept := [one for one in theme.quotes if one.finding.interview_id in held]:
            query = filters.query.copy()
            query["theme"] = str(theme.label.pk)
            box.add_bar(Bar(theme.label.name, theme.count, theme.of), inbox_url(filters.journey, query))
            box.quotes += [_quote(filters, theme, one) for one in kept]
    log_reading(user, filters.journey, held)


def _quote(filters: Filters, theme: CountedTheme, one: Any) -> Quote:
    return Quote.of(filters.journey, one.finding.interview_id, theme.label.name, one.quote, one.started_at)


def _caveats(analysis: Analysis) -> list[str]:
    notes, progress = (
        [_("Shares are of the people read. One person can have several themes.")],
        progress_of(analysis),
    )
    if missing := progress.unread + progress.failed:
        notes.append(_("Not yet read for themes, among all who answered: %(count)d.") % {"count": missing})
    return notes
